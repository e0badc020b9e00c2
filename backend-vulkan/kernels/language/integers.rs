// The methods of Rust's integers, and those that floats share. What would make one panic has been checked.

fn least<T>(ty: T) -> T {
    if is_signed(T) { (1 as T) << (bits(T) - 1) } else { 0 }
}

fn greatest<T>(ty: T) -> T {
    !least(T)
}

// Vulkan leaves a negative remainder undefined, so both of these go by way of the magnitudes.
fn signed_div<T>(a: T, b: T) -> T {
    let size = (a.unsigned_abs() / b.unsigned_abs()) as T;
    if (a < 0) != (b < 0) { -size } else { size }
}

fn signed_rem<T>(a: T, b: T) -> T {
    let size = (a.unsigned_abs() % b.unsigned_abs()) as T;
    if a < 0 { -size } else { size }
}

fn checked(outcome: (_, bool)) -> (bool, _) {
    let (value, overflowed) = outcome;
    (!overflowed, if overflowed { 0 as value } else { value })
}

fn saturated(outcome: (_, bool), is_too_low: bool) -> _ {
    let value = outcome.0;
    if !outcome.1 {
        value
    } else if is_too_low {
        least(value)
    } else {
        greatest(value)
    }
}

fn overflowing_add<T>(a: T, b: T) -> (T, bool) {
    (a + b, (a + b < a) != (b < 0))
}

fn overflowing_sub<T>(a: T, b: T) -> (T, bool) {
    (a - b, (a - b > a) != (b < 0))
}

// The widths settle all but one case, where half the product still fits. See Warren's "Hacker's Delight".
fn overflowing_mul<T>(a: T, b: T) -> (T, bool) {
    let (x, y) = (a.unsigned_abs(), b.unsigned_abs());
    let (half, size) = ((x >> 1) * y, x * y);
    let is_wide =
        (width(x) + width(y) > bits(T) + 1) | (half >> (bits(T) - 1) != 0) | (size < half << 1);
    let limit = greatest(T).to_bits() + ((a < 0) != (b < 0)) as x;
    (a * b, is_wide | (size > limit))
}

fn overflowing_pow<T>(base: T, exponent: u32) -> (T, bool) {
    let (mut power, mut overflowed, mut bits_left) = (1 as T, false, 2 * width(exponent));
    // From the exponent's highest bit down, it squares and then may multiply.
    while bits_left > 0 {
        bits_left -= 1;
        let factor = if bits_left % 2 == 1 {
            power
        } else if (exponent >> (bits_left / 2)) & 1 == 1 {
            base
        } else {
            1
        };
        let product = power.overflowing_mul(factor);
        (power, overflowed) = (product.0, overflowed | product.1);
    }
    (power, overflowed)
}

fn cannot_divide<T>(a: T, b: T) -> bool {
    (b == 0) | (is_signed(T) && (a == least(T)) & (b == -1))
}

fn wrapping_add<T>(a: T, b: T) -> T {
    a + b
}

fn wrapping_sub<T>(a: T, b: T) -> T {
    a - b
}

fn wrapping_mul<T>(a: T, b: T) -> T {
    a * b
}

fn wrapping_div<T>(a: T, b: T) -> T {
    a / b
}

fn wrapping_rem<T>(a: T, b: T) -> T {
    a % b
}

fn wrapping_neg<T>(x: T) -> T {
    -x
}

fn wrapping_abs<T>(x: T) -> T {
    x.abs()
}

fn wrapping_shl<T>(x: T, by: u32) -> T {
    x << by
}

fn wrapping_shr<T>(x: T, by: u32) -> T {
    x >> by
}

fn wrapping_pow<T>(base: T, exponent: u32) -> T {
    base.overflowing_pow(exponent).0
}

fn pow<T>(base: T, exponent: u32) -> T {
    base.wrapping_pow(exponent)
}

fn checked_add<T>(a: T, b: T) -> (bool, T) {
    checked(a.overflowing_add(b))
}

fn checked_sub<T>(a: T, b: T) -> (bool, T) {
    checked(a.overflowing_sub(b))
}

fn checked_mul<T>(a: T, b: T) -> (bool, T) {
    checked(a.overflowing_mul(b))
}

fn checked_div<T>(a: T, b: T) -> (bool, T) {
    if cannot_divide(a, b) { (false, 0) } else { (true, a / b) }
}

fn checked_rem<T>(a: T, b: T) -> (bool, T) {
    if cannot_divide(a, b) { (false, 0) } else { (true, a % b) }
}

fn checked_neg<T>(x: T) -> (bool, T) {
    checked_sub(0, x)
}

fn checked_abs<T>(x: T) -> (bool, T) {
    checked((x.abs(), x == least(T)))
}

fn checked_shl<T>(x: T, by: u32) -> (bool, T) {
    checked((x << by, by >= bits(T)))
}

fn checked_shr<T>(x: T, by: u32) -> (bool, T) {
    checked((x >> by, by >= bits(T)))
}

fn checked_pow<T>(base: T, exponent: u32) -> (bool, T) {
    checked(base.overflowing_pow(exponent))
}

fn saturating_add<T>(a: T, b: T) -> T {
    saturated(a.overflowing_add(b), b < 0)
}

fn saturating_sub<T>(a: T, b: T) -> T {
    if is_signed(T) { saturated(a.overflowing_sub(b), b > 0) } else { max(a, b) - b }
}

fn saturating_mul<T>(a: T, b: T) -> T {
    saturated(a.overflowing_mul(b), (a < 0) != (b < 0))
}

fn saturating_pow<T>(base: T, exponent: u32) -> T {
    saturated(base.overflowing_pow(exponent), (base < 0) & (exponent % 2 == 1))
}

fn saturating_neg<T>(x: T) -> T {
    -max(x, -greatest(T))
}

fn saturating_abs<T>(x: T) -> T {
    max(x, x.saturating_neg())
}

fn abs<T>(x: T) -> T {
    if is_float(T) {
        transmute(magnitude(x), T)
    } else if is_signed(T) && x < 0 {
        -x
    } else {
        x
    }
}

fn unsigned_abs(x: _) -> _ {
    x.abs().to_bits()
}

fn abs_diff<T>(a: T, b: T) -> _ {
    (if a < b { b - a } else { a - b }).to_bits()
}

fn signum<T>(x: T) -> T {
    if !is_float(T) {
        (x > 0) as T - (x < 0) as T
    } else if x.is_nan() {
        x
    } else {
        copysign(1, x)
    }
}

fn is_positive(x: _) -> bool {
    x > 0
}

fn is_negative(x: _) -> bool {
    x < 0
}

fn div_euclid<T>(a: T, b: T) -> T {
    let quotient = if is_float(T) { (a / b).trunc() } else { a / b };
    if !(a % b < 0) {
        quotient
    } else if b > 0 {
        quotient - 1
    } else {
        quotient + 1
    }
}

fn rem_euclid<T>(a: T, b: T) -> T {
    let rest = a % b;
    if rest < 0 { rest + b.abs() } else { rest }
}

fn div_ceil<T>(a: T, b: T) -> T {
    let quotient = a / b;
    quotient + (quotient * b != a) as T
}

fn is_multiple_of<T>(a: T, b: T) -> bool {
    if b == 0 { a == 0 } else { a % b == 0 }
}

fn words(x: _) -> [u32; _] {
    transmute(x, [u32; words_of(x)])
}

// How many bits it takes to write.
fn width(x: _) -> u32 {
    let mut found = highest_one(words(x)[0]) + 1;
    for k in 1..words_of(x) {
        if words(x)[k] != 0 {
            found = 32 * k + highest_one(words(x)[k]) + 1;
        }
    }
    found
}

fn count_ones(x: _) -> u32 {
    let mut count: u32 = 0;
    for k in 0..words_of(x) {
        count += ones(words(x)[k]);
    }
    count
}

fn count_zeros(x: _) -> u32 {
    count_ones(!x)
}

fn leading_zeros(x: _) -> u32 {
    bits(x) - width(x)
}

fn leading_ones(x: _) -> u32 {
    leading_zeros(!x)
}

fn trailing_zeros(x: _) -> u32 {
    count_ones(!x & (x - 1))
}

fn trailing_ones(x: _) -> u32 {
    trailing_zeros(!x)
}

fn ilog2(x: _) -> u32 {
    width(x) - 1
}

fn is_power_of_two(x: _) -> bool {
    count_ones(x) == 1
}

// Past the greatest power it gives zero, as a release build does.
fn next_power_of_two<T>(x: T) -> T {
    if x <= 1 { 1 } else { (2 as T) << (width(x - 1) - 1) }
}

fn rotate_left<T>(x: T, by: u32) -> T {
    (x.to_bits() << by | x.to_bits() >> -by) as T
}

fn rotate_right<T>(x: T, by: u32) -> T {
    x.rotate_left(-by)
}

fn reverse_bits<T>(x: T) -> T {
    let unused = room(T) * 8 - bits(T);
    transmute(from_fn(words_of(T), |k| mirrored(words(x)[words_of(T) - 1 - k]) >> unused), T)
}

fn swap_bytes<T>(x: T) -> T {
    let mut swapped = x.to_bits();
    for k in 0..size_of(T) {
        swapped = ((swapped << 8) & !0xFF) | ((x.to_bits() >> (8 * k)) & 0xFF);
    }
    transmute(swapped, T)
}

fn isqrt<T>(x: T) -> T {
    let (mut root, mut bit) = (0 as unsigned(T), (1 as unsigned(T)) << (bits(T) / 2 - 1));
    while bit > 0 {
        if (root | bit) * (root | bit) <= x.to_bits() {
            root |= bit;
        }
        bit >>= 1;
    }
    root as T
}

fn to_bits(x: _) -> _ {
    transmute(x, unsigned(x))
}

// Bits and bytes come and go as the number that they spell.
fn from_bits<T>(x: T) -> T {
    x
}

fn to_le_bytes<T>(x: T) -> T {
    x
}

fn to_ne_bytes<T>(x: T) -> T {
    x
}

fn from_le_bytes<T>(x: T) -> T {
    x
}

fn from_ne_bytes<T>(x: T) -> T {
    x
}

fn to_be_bytes<T>(x: T) -> T {
    x.swap_bytes()
}

fn from_be_bytes<T>(x: T) -> T {
    x.swap_bytes()
}
