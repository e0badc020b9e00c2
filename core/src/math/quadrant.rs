//! Writes an angle as `n π/2 + r`, with `r` within about π/4.

use super::bits::nearest;
use super::coefficients::Constants;
use super::device;
use super::pair::{Pair, normalised, ordered_sum, times};
use super::width::by_width;
use crate::Float;

/// The last two bits of `n`, under any others, and `r`. The angle has no sign.
#[device]
#[inline(always)]
pub fn quadrant<T: Float>(angle: T) -> (i32, Pair<T>) {
    // This stays a branch, since a loop that is not vectorised would otherwise take twice as long.
    if angle < T::LARGE_ANGLE {
        // Cody and Waite's method. Only the last product and the last sum round.
        let (whole, n) = nearest(angle * T::TWO_OVER_PI);
        let (a, b, c, d) = T::HALF_PI_PARTS;
        let (high, low) = ordered_sum(angle - whole * a - whole * b, whole * -c);
        (n, (high, low - whole * d))
    } else {
        let (n, [first, second, third]) = quarter_turns(angle);
        let (high, low) = ordered_sum(first, second);
        (n, normalised(times((high, low + third), T::HALF_PI)))
    }
}

by_width! {
    /// `n`, and `r / (π/2)` in three parts, by Payne and Hanek's "Radian reduction for trigonometric
    /// functions". The mantissa is multiplied by only three words of 2/π: earlier digits give whole
    /// turns, and later ones are too small for even the float that lies nearest to a multiple of π/2.
    fn quarter_turns(angle: T) -> (i32, [T; 3]);
}

macro_rules! of_width {
    ($width:ident, $t:ident, $Word:ident, $Signed:ty, $Wide:ty, $DIGITS:ident, $inline:ident) => {
        mod $width {
            use super::super::choice::select;
            use super::super::coefficients::$DIGITS;
            use super::super::device;

            const BITS: u32 = $Word::BITS;
            const PRECISION: u32 = $t::MANTISSA_DIGITS;
            const SPARE: u32 = BITS - PRECISION;
            /// The exponent field at which the first digit that counts is the table's first.
            const FIRST_EXPONENT: u32 = $t::MAX_EXP as u32 - SPARE;
            const STEP: $t = $t::EPSILON / 2.0;

            #[device]
            #[inline($inline)]
            pub fn quarter_turns(angle: $t) -> (i32, [$t; 3]) {
                const UNIT: $Word = 1 << (PRECISION - 1);
                let bits = angle.to_bits();
                let mantissa = (bits & const { UNIT - 1 } | UNIT) as $Wide;
                let exponent = (bits >> const { PRECISION - 1 }) as u32;
                let skipped = exponent.saturating_sub(FIRST_EXPONENT);

                // Four words, from the one that holds the first digit that counts.
                let (mut a, mut b, mut c, mut d): ($Word, $Word, $Word, $Word) = (0, 0, 0, 0);
                let mut passed = 0;
                for word in $DIGITS {
                    let is_needed = passed <= skipped + const { 3 * BITS };
                    (a, b) = select(is_needed, (b, c), (a, b));
                    (c, d) = select(is_needed, (d, word), (c, d));
                    passed += BITS;
                }

                // The product's top two words, of which two bits lie before the point.
                let shift = skipped & const { BITS - 1 };
                let lower =
                    mantissa * window(b, c, shift) + (mantissa * window(c, d, shift) >> BITS);
                let upper = (mantissa * window(a, b, shift) + (lower >> BITS)) as $Word;
                let (high, low) =
                    (upper << 2 | lower as $Word >> const { BITS - 2 }, (lower as $Word) << 2);

                // Read with a sign, the fraction is the distance from the nearest quarter turn.
                let n = (upper >> const { BITS - 2 }) + (high >> const { BITS - 1 });
                let second = (high << PRECISION | low >> SPARE) >> SPARE;
                let third = low << const { PRECISION - SPARE } >> SPARE;
                let parts = [
                    (high as $Signed >> SPARE) as $t * STEP,
                    second as $Signed as $t * const { STEP * STEP },
                    third as $Signed as $t * const { STEP * STEP * STEP },
                ];
                (n as i32, parts)
            }

            /// The word that starts `shift` bits into these two.
            #[device]
            #[inline(always)]
            fn window(high: $Word, low: $Word, shift: u32) -> $Wide {
                (high << shift | low >> 1 >> (const { BITS - 1 } - shift)) as $Wide
            }
        }
    };
}

// No host can vectorise the wide products of `f64`.
of_width!(single, f32, u32, i32, u64, TWO_OVER_PI_SINGLE, always);
of_width!(double, f64, u64, i64, u128, TWO_OVER_PI_DOUBLE, never);
