//! The exact operations on a float that the functions are built from.

use super::choice::select;
use super::device;
use super::width::{by_width, constants};
use crate::Float;

constants! {
    Basics:
    HALF = [0.5, 0.5];
    TWO = [2.0, 2.0];
    /// Rust does not promise the bits of its own `NAN`.
    QUIET_NAN = [f32::from_bits(0x7fc << 20), f64::from_bits(0x7ff8 << 48)];
}

by_width! {
    fn abs(x: T) -> T;
    fn copysign(x: T, sign: T) -> T;
    fn sqrt(x: T) -> T;
    fn is_whole(x: T) -> bool;
    /// The first half of the digits.
    fn head(x: T) -> T;
    /// The nearest whole number to an `x` under 2^22, in both types.
    fn nearest(x: T) -> (T, i32);
    /// 2^n, which must be normal.
    fn power_of_two(n: i32) -> T;
    /// The `n` and `m` of a positive, finite `x = 2^n m`, with `m` from √½ to √2.
    fn exponent_and_mantissa(x: T) -> (T, T);
}

macro_rules! of_width {
    ($width:ident, $t:ident, $Bits:ty, $Signed:ty) => {
        mod $width {
            use super::super::device;

            const FRACTION_BITS: u32 = $t::MANTISSA_DIGITS - 1;

            #[device]
            #[inline(always)]
            pub fn head(x: $t) -> $t {
                $t::from_bits(x.to_bits() & const { !0 << $t::MANTISSA_DIGITS.div_ceil(2) })
            }

            #[device]
            #[inline(always)]
            pub fn abs(x: $t) -> $t {
                x.abs()
            }

            #[device]
            #[inline(always)]
            pub fn copysign(x: $t, sign: $t) -> $t {
                x.copysign(sign)
            }

            #[device]
            #[inline(always)]
            pub fn sqrt(x: $t) -> $t {
                x.sqrt()
            }

            #[device]
            #[inline(always)]
            pub fn is_whole(x: $t) -> bool {
                x.trunc() == x
            }

            #[device]
            #[inline(always)]
            pub fn nearest(x: $t) -> ($t, i32) {
                // The last place of a sum with this is 1.
                const SHIFT: $t = 1.5 / $t::EPSILON;
                let shifted = x + SHIFT;
                (shifted - SHIFT, shifted.to_bits().wrapping_sub(const { SHIFT.to_bits() }) as i32)
            }

            #[device]
            #[inline(always)]
            pub fn power_of_two(n: i32) -> $t {
                $t::from_bits(((n + const { $t::MAX_EXP - 1 }) as $Bits) << FRACTION_BITS)
            }

            #[device]
            #[inline(always)]
            pub fn exponent_and_mantissa(x: $t) -> ($t, $t) {
                const LEAST: $Bits = std::$t::consts::FRAC_1_SQRT_2.to_bits();
                let (normal, shift) = if x < $t::MIN_POSITIVE {
                    (x * const { 1.0 / $t::EPSILON }, const { FRACTION_BITS as $t })
                } else {
                    (x, 0.0)
                };
                let above = normal.to_bits().wrapping_sub(LEAST);
                let mantissa = $t::from_bits((above & const { (1 << FRACTION_BITS) - 1 }) + LEAST);
                ((above as $Signed >> FRACTION_BITS) as i32 as $t - shift, mantissa)
            }
        }
    };
}

of_width!(single, f32, u32, i32);
of_width!(double, f64, u64, i64);

/// `x 2^n`, rounded once, for `x` near 1 and `n` up to twice the greatest exponent.
#[device]
#[inline(always)]
pub fn scale<T: Float>(x: T, n: i32) -> T {
    x * power_of_two::<T>(n >> 1) * power_of_two::<T>(n - (n >> 1))
}

/// The lesser of the two, or `limit` for a NaN.
#[device]
#[inline(always)]
pub fn at_most<T: Float>(x: T, limit: T) -> T {
    if x < limit { x } else { limit }
}

/// The greater of the two, or `limit` for a NaN.
#[device]
#[inline(always)]
pub fn at_least<T: Float>(x: T, limit: T) -> T {
    if x > limit { x } else { limit }
}

#[device]
#[inline(always)]
pub fn nan_unless<T: Float>(is_defined: bool, result: T) -> T {
    select(is_defined, result, T::QUIET_NAN)
}
