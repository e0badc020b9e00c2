// The bytes of a key, by which it sorts as `Less` or, with `DESCENDING`, `Greater` has it.

const BINS: _ = 256;

// The zeros tie, and NaNs come after every number.
fn order_bits(x: _) -> _ {
    if !is_float(x) {
        (x ^ least(x)).to_bits()
    } else if x.is_nan() {
        greatest(unsigned(x))
    } else if x.is_sign_negative() {
        sign_bit(x) - magnitude(x)
    } else {
        sign_bit(x) + magnitude(x)
    }
}

// Of the scalars from position `start` on.
fn bits_from(parts: _, start: _) -> _ {
    if start < len(parts) { bits(parts[start]) + bits_from(parts, start + 1) } else { 0 }
}

// A `position` counts from the least significant byte, which is the last scalar's.
fn digit_of(item: _, position: u64) -> u32 {
    let parts = scalars(KEY(item));
    let Whole = if bits_from(parts, 0) <= 32 {
        u32
    } else if bits_from(parts, 0) <= 64 {
        u64
    } else {
        u128
    };
    let mut whole = Whole;
    for k in 0..len(parts) {
        whole |= (order_bits(parts[k]) as Whole) << bits_from(parts, k + 1);
    }
    let digit = (whole >> (8 * position as u32)) as u32 % BINS;
    if DESCENDING { BINS - 1 - digit } else { digit }
}
