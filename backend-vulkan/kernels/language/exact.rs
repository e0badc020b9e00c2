// Division, remainder, square root and `mul_add`, rounded as IEEE 754 has it. Vulkan lets its own be off by
// a few units, so here they only give estimates, which exact remainders in integers then correct.

fn is_ordinary(x: _) -> bool {
    magnitude(x) - 1 < infinity_bits(x) - 1
}

// The size of a finite number as `mantissa * 2^exponent`. The mantissa's highest one is just above the
// fraction's bits, but zero has none.
fn split(x: _) -> (_, i32) {
    let (size, field, places) = (magnitude(x), exponent_field(x), fraction_bits(x));
    let shift = if field == 0 { places + 1 - width(size) as i32 } else { 0 };
    let fraction = size & low_bits(places);
    let mantissa = if field == 0 { fraction << shift } else { fraction | (1 << places) };
    (mantissa, max(field, 1) - shift - bias(x) - places)
}

// The lowest bit of the result also says whether any one was shifted out.
fn shift_with_sticky<U>(x: U, by: i32) -> U {
    let by = min(by, bits(U) - 1);
    x >> by | (x >> by << by != x) as U
}

// The float nearest to `mantissa * 2^exponent`. The mantissa is at least as wide as the float. If its
// lowest bit is sticky, it has two more bits than the float keeps.
fn compose<T>(ty: T, is_negative: bool, mantissa: _, exponent: i32) -> T {
    let (Bits, places, used) = (unsigned(T), fraction_bits(T), width(mantissa) as i32);
    let normalised = mantissa << (bits(mantissa) - used);
    let top = shift_with_sticky(normalised, bits(mantissa) - bits(T)) as Bits;
    let field = exponent + used - 1 + bias(T);
    let guarded = shift_with_sticky(top, bits(T) - 3 - places + max(1 - field, 0));
    let is_odd = (guarded >> 2) & 1;
    let nearest_even = (guarded + 1 + is_odd) >> 2;
    // The mantissa's leading one, and any carry out of it, add to the exponent.
    let rounded = (((max(field, 1) - 1) as Bits) << places) + nearest_even;
    let size = if used == 0 {
        0
    } else if field > 2 * bias(T) {
        infinity_bits(T)
    } else {
        rounded
    };
    with_sign(T, size, is_negative)
}

fn not_a_number<T>(ty: T) -> T {
    transmute((infinity_bits(T) | (1 << (fraction_bits(T) - 1))) as unsigned(T), T)
}

// Long division in digits of 14 bits, each of which may be off by one and is made good by the next.
fn float_div<T>(a: T, b: T) -> T {
    let (Signed, digits) = if bits(T) == 32 { (i32, 2) } else { (i64, 4) };
    let (above, below) = (split(a), split(b));
    let divisor = below.0 as Signed;
    let scale = rough_quotient((1 << 14) as f32, divisor as f32);
    let (mut quotient, mut rest) = (0 as Signed, above.0 as Signed);
    let is_negative = a.is_sign_negative() != b.is_sign_negative();
    if is_ordinary(a) & is_ordinary(b) {
        for _ in 0..digits {
            let digit = truncate(rest as f32 * scale, i32) as Signed;
            (quotient, rest) = ((quotient << 14) + digit, (rest << 14) - digit * divisor);
        }
        let error =
            (rest >= divisor) as Signed - (rest < 0) as Signed - (rest < -divisor) as Signed;
        let mantissa = (quotient + error) | (rest != error * divisor) as Signed;
        compose(T, is_negative, mantissa.to_bits(), above.1 - below.1 - 14 * digits)
    } else if a.is_nan() | b.is_nan() | (magnitude(a) == magnitude(b)) {
        not_a_number(T)
    } else {
        let size = if magnitude(a) > magnitude(b) { infinity_bits(T) as unsigned(T) } else { 0 };
        with_sign(T, size, is_negative)
    }
}

fn float_rem<T>(a: T, b: T) -> T {
    if !a.is_finite() | b.is_nan() | (magnitude(b) == 0) {
        not_a_number(T)
    } else if magnitude(a) < magnitude(b) {
        a
    } else {
        let (above, below) = (split(a), split(b));
        let (mut rest, mut gap) = (above.0 as u64, above.1 - below.1);
        loop {
            let step = min(gap, 63 - fraction_bits(T));
            (rest, gap) = ((rest << step) % below.0 as u64, gap - step);
            if gap == 0 {
                break;
            }
        }
        compose(T, a.is_sign_negative(), rest as unsigned(T), below.1)
    }
}

fn sqrt<T>(x: T) -> T {
    if is_ordinary(x) & x.is_sign_positive() {
        // Scale by a power of four into 1..4, and take Newton's steps to within a few units.
        let ((mantissa, exponent), places) = (split(x), fraction_bits(T));
        let odd = (exponent + places) & 1;
        let scaled = transmute(mantissa + (((bias(T) - 1 + odd) as mantissa) << places), T);
        let inverse = rough_inverse_root(scaled as f32);
        let mut estimate = scaled * inverse as T;
        for _ in 0..bits(T) / 32 {
            estimate += (scaled - estimate * estimate) * (0.5 * inverse) as T;
        }

        // Take one more in integers, with two bits to spare. The squares overflow, but their difference fits.
        let square = (mantissa as i64) << (odd + places + 4);
        let near = truncate(estimate * (4 << places), i64);
        let step = (square - near * near) as f32 * inverse * (0.125 / (1 << places));
        let root = near + truncate(step, i32) as i64;
        let rest = square - root * root;
        let root =
            root + (rest > 2 * root) as i64 - (rest < 0) as i64 - (rest < 1 - 2 * root) as i64;
        let sticky = (square != root * root) as i64;
        compose(T, false, (2 * root + sticky) as mantissa, ((exponent + places) >> 1) - places - 3)
    } else if x < 0 {
        not_a_number(T)
    } else {
        x
    }
}

fn mul_add<T>(a: T, b: T, c: T) -> T {
    if is_ordinary(a) & is_ordinary(b) & is_ordinary(c) {
        // Line the whole product and the addend up near the top of an integer of twice the size.
        let (Wide, places) = (if bits(T) == 32 { u64 } else { u128 }, fraction_bits(T));
        let (x, y, z) = (split(a), split(b), split(c));
        let (product_shift, addend_shift) = (bits(Wide) - 2 * places - 4, bits(Wide) - places - 3);
        let (product_exponent, addend_exponent) = (x.1 + y.1 - product_shift, z.1 - addend_shift);
        let exponent = max(product_exponent, addend_exponent);
        let product = (x.0 as Wide * y.0 as Wide) << product_shift;
        let product = shift_with_sticky(product, exponent - product_exponent);
        let addend = shift_with_sticky((z.0 as Wide) << addend_shift, exponent - addend_exponent);

        let product_is_negative = a.is_sign_negative() != b.is_sign_negative();
        let cancels = product_is_negative != c.is_sign_negative();
        let size = if cancels { product.abs_diff(addend) } else { product + addend };
        let is_negative = if product > addend { product_is_negative } else { c.is_sign_negative() };
        compose(T, is_negative & (size != 0), size, exponent)
    } else if is_ordinary(a) & is_ordinary(b) {
        // Rounding the product first could lose the sign of a zero, or give an infinity that cancels.
        if c == 0 { a * b } else { c }
    } else {
        a * b + c
    }
}
