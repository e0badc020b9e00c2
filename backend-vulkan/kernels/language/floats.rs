// The methods of Rust's floats. Those that only look at bits serve the 16-bit floats too.

const PI: _ = 3.141592653589793;

fn fraction_bits(ty: _) -> _ {
    if bits(ty) == 64 {
        52
    } else if bits(ty) == 32 {
        23
    } else if is_bf16(ty) {
        7
    } else {
        10
    }
}

fn bias(ty: _) -> _ {
    low_bits(bits(ty) - fraction_bits(ty) - 2)
}

fn sign_bit(ty: _) -> _ {
    1 << (bits(ty) - 1)
}

fn infinity_bits(ty: _) -> _ {
    (2 * bias(ty) + 1) << fraction_bits(ty)
}

fn magnitude(x: _) -> _ {
    x.to_bits() & low_bits(bits(x) - 1)
}

fn exponent_field(x: _) -> i32 {
    (magnitude(x) >> fraction_bits(x)) as i32
}

fn with_sign<T>(ty: T, size: _, is_negative: bool) -> T {
    transmute(size | ((is_negative as unsigned(T)) << (bits(T) - 1)), T)
}

fn float_neg<T>(x: T) -> T {
    transmute(x.to_bits() ^ sign_bit(T), T)
}

fn copysign<T>(x: T, sign: T) -> T {
    transmute(magnitude(x) | sign.to_bits() & sign_bit(T), T)
}

fn is_sign_negative(x: _) -> bool {
    x.to_bits() >= sign_bit(x)
}

fn is_sign_positive(x: _) -> bool {
    !x.is_sign_negative()
}

fn is_nan(x: _) -> bool {
    magnitude(x) > infinity_bits(x)
}

fn is_infinite(x: _) -> bool {
    magnitude(x) == infinity_bits(x)
}

fn is_finite(x: _) -> bool {
    magnitude(x) < infinity_bits(x)
}

fn is_normal(x: _) -> bool {
    x.is_finite() & (exponent_field(x) > 0)
}

fn is_subnormal(x: _) -> bool {
    (magnitude(x) > 0) & (exponent_field(x) == 0)
}

fn trunc<T>(x: T) -> T {
    let exponent = exponent_field(x) - bias(T);
    let dropped = if exponent < 0 { bits(T) - 1 } else { max(fraction_bits(T) - exponent, 0) };
    transmute(x.to_bits() >> dropped << dropped, T)
}

fn floor<T>(x: T) -> T {
    let whole = x.trunc();
    if x < whole { whole - 1 } else { whole }
}

fn ceil<T>(x: T) -> T {
    -floor(-x)
}

fn fract<T>(x: T) -> T {
    x - x.trunc()
}

fn round<T>(x: T) -> T {
    if x.fract().abs() >= 0.5 { x.trunc() + copysign(1, x) } else { x.trunc() }
}

fn round_ties_even<T>(x: T) -> T {
    let whole_from = 1 << fraction_bits(T);
    if x.abs() < whole_from { copysign(x.abs() + whole_from - whole_from, x) } else { x }
}

fn recip<T>(x: T) -> T {
    1 / x
}

fn to_degrees<T>(x: T) -> T {
    x * (180 / PI)
}

fn to_radians<T>(x: T) -> T {
    x * (PI / 180)
}

fn powi<T>(base: T, exponent: i32) -> T {
    let (mut power, mut square, mut rest) = (1 as T, base, exponent.unsigned_abs());
    while rest > 0 {
        if rest % 2 == 1 {
            power *= square;
        }
        (square, rest) = (square * square, rest / 2);
    }
    if exponent < 0 { 1 / power } else { power }
}

// `as` to an integer: NaN gives zero, and what does not fit gives the nearest bound.
fn saturate<I>(x: _, ty: I) -> I {
    let past_greatest = (1 << (bits(I) - 2)) * if is_signed(I) { 2.0 } else { 4.0 };
    let lowest = past_greatest * if is_signed(I) { -1 } else { 0 };
    if x >= past_greatest {
        greatest(I)
    } else if x <= lowest {
        least(I)
    } else if !(x.abs() >= 1) {
        0
    } else if bits(I) <= 32 {
        truncate(x, I)
    } else {
        // NVIDIA's driver 580 gets the low half of its own conversion from `f32` to `u64` wrong.
        let (mantissa, exponent) = split(x);
        let size =
            if exponent < 0 { (mantissa >> -exponent) as I } else { (mantissa as I) << exponent };
        if x < 0 { -size } else { size }
    }
}

// Between floats of any two sizes, in integers. A driver may fuse its own conversion with a product.
fn convert<T>(x: _, ty: T) -> T {
    let (mantissa, exponent) = split(x);
    if x.is_finite() {
        compose(T, x.is_sign_negative(), mantissa as u32, exponent)
    } else {
        let quiet = (x.is_nan() as unsigned(T)) << (fraction_bits(T) - 1);
        with_sign(T, infinity_bits(T) | quiet, x.is_sign_negative())
    }
}

fn from_half<T>(x: _, ty: T) -> T {
    (if is_bf16(x) { transmute((x.to_bits() as u32) << 16, f32) } else { convert(x, f32) }) as T
}

fn to_half<T>(x: _, ty: T) -> T {
    convert(x as f32, T)
}

fn to_f32(x: _) -> f32 {
    x as f32
}

fn to_f64(x: _) -> f64 {
    x as f64
}
