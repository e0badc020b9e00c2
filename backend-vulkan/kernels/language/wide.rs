// The 128-bit integers, as pairs of 64-bit ones.

fn halves(x: _) -> (u64, u64) {
    transmute(x, (u64, u64))
}

fn wide_add<T>(a: T, b: T) -> T {
    let (a, b) = (halves(a), halves(b));
    let low = a.0 + b.0;
    transmute((low, a.1 + b.1 + (low < a.0) as u64), T)
}

fn wide_sub<T>(a: T, b: T) -> T {
    let (a, b) = (halves(a), halves(b));
    transmute((a.0 - b.0, a.1 - b.1 - (a.0 < b.0) as u64), T)
}

fn wide_mul<T>(a: T, b: T) -> T {
    let (a, b) = (halves(a), halves(b));
    let (a_low, a_high, b_low, b_high) =
        (a.0 as u32 as u64, a.0 >> 32, b.0 as u32 as u64, b.0 >> 32);
    let middle = a_high * b_low + ((a_low * b_low) >> 32);
    let carried = (middle >> 32) + ((a_low * b_high + middle as u32 as u64) >> 32);
    transmute((a.0 * b.0, a_high * b_high + carried + a.0 * b.1 + a.1 * b.0), T)
}

// A half is shifted by `by % 64`. What crosses to the other goes by 1 and then by `!by`, which is the rest of 64.
fn wide_shl<T>(x: T, by: u32) -> T {
    let (low, high) = halves(x);
    transmute(
        if by < 64 { (low << by, high << by | low >> 1 >> !by) } else { (0 as u64, low << by) },
        T,
    )
}

fn wide_shr<T>(x: T, by: u32) -> T {
    let (low, high) = halves(x);
    let fill = if is_signed(T) { (high as i64 >> 63) as u64 } else { 0 as u64 };
    let top = high >> by | fill << 1 << !by;
    transmute(if by < 64 { (low >> by | high << 1 << !by, top) } else { (top, fill) }, T)
}

fn wide_eq(a: _, b: _) -> bool {
    let difference = halves(a ^ b);
    difference.0 | difference.1 == 0
}

fn wide_lt<T>(a: T, b: T) -> bool {
    let (a, b) = (halves(a ^ least(T)), halves(b ^ least(T)));
    (a.1 < b.1) | (a.1 == b.1) & (a.0 < b.0)
}

fn wide_ne(a: _, b: _) -> bool {
    !(a == b)
}

fn wide_gt(a: _, b: _) -> bool {
    b < a
}

fn wide_le(a: _, b: _) -> bool {
    !(b < a)
}

fn wide_ge(a: _, b: _) -> bool {
    !(a < b)
}

// Long division, a bit at a time.
fn wide_div(a: u128, b: u128) -> u128 {
    let (mut quotient, mut rest) = (0 as u128, a);
    let mut bits_left = (width(a) + 1).saturating_sub(width(b));
    let mut divisor = b << (bits_left - 1);
    while bits_left > 0 {
        quotient <<= 1;
        if rest >= divisor {
            rest -= divisor;
            quotient |= 1;
        }
        divisor >>= 1;
        bits_left -= 1;
    }
    quotient
}

fn wide_rem(a: u128, b: u128) -> u128 {
    a - a / b * b
}

fn wide_to_float<T>(x: _, ty: T) -> T {
    compose(T, x < 0, x.unsigned_abs(), 0)
}
