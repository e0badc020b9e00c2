//! Arguments for `impel::math`, the same on every platform. The test `math_accuracy` shares this file.

use impel_core::{Float, Num, math};

use super::mix;

pub trait Real: Float {
    const PRECISION: i32;
    const MAX_EXP: i32;

    /// From as many low bits as it has.
    fn from_word(word: u64) -> Self;
    fn word(self) -> u64;

    /// The float that is so many further from zero.
    fn stepped(self, steps: i64) -> Self {
        Self::from_word(self.word().wrapping_add_signed(steps))
    }
}

macro_rules! real {
    ($($t:ident)+) => {$(
        impl Real for $t {
            const PRECISION: i32 = $t::MANTISSA_DIGITS as i32;
            const MAX_EXP: i32 = $t::MAX_EXP;

            fn from_word(word: u64) -> Self {
                Self::from_bits(word as _)
            }

            fn word(self) -> u64 {
                self.to_bits() as _
            }
        }
    )+};
}
real!(f32 f64);

fn both_signs<T: Real>(x: T) -> [T; 2] {
    [x, T::from_word(x.word() ^ (-T::ZERO).word())]
}

/// Every pair of the values for which some function has a rule of its own.
pub fn special<T: Real>() -> Vec<(T, T)> {
    let last_odd = T::EPSILON.recip() * 2.cast() - T::ONE;
    let nan_with_payload = T::from_word(T::INFINITY.word() | 1 << (T::PRECISION - 2) | 5);
    let limits = [T::ZERO.stepped(1), T::MIN_POSITIVE, last_odd, T::MAX, T::INFINITY];
    let sizes = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0].map(Num::cast).into_iter().chain(limits);
    let values = Vec::from_iter(sizes.chain([nan_with_payload]).flat_map(both_signs));
    values.iter().flat_map(|&x| values.iter().map(move |&y| (x, y))).collect()
}

/// Those within `reach` floats of where a method changes, or a result cancels, overflows or underflows.
pub fn hard<T: Real>(reach: i64) -> Vec<(T, T)> {
    use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4, LN_2, SQRT_2};
    let (greatest, precision) = (f64::from(T::MAX_EXP), f64::from(T::PRECISION));
    let exponents =
        [0.5, 1.5, precision + 1.0, greatest - 2.0, greatest, greatest + precision - 2.0];
    let switches = [0.5, 0.75, 1.0, 2.0, 4.0, 6.0, 2048.0, 1_048_576.0];
    let roots =
        [FRAC_1_SQRT_2, SQRT_2, 1.0 - FRAC_1_SQRT_2, SQRT_2 - 1.0, 0.2f64.sqrt(), 0.8f64.sqrt()];
    let angles = [1.0, 2.0, 3.0, 4.0, 6.0, 58.0, 322.0].map(|eighths| eighths * FRAC_PI_4);
    // The `f32` and the `f64` nearest to a multiple of π/2, from Muller's "Elementary functions".
    let nearest = [16_367_173.0 * math::exp2(72.0), 6_381_956_970_095_103.0 * math::exp2(797.0)];

    let centres =
        [&exponents[..], &exponents.map(|n| n * LN_2), &switches, &roots, &angles, &nearest];
    let centres = centres.concat().into_iter().map(Num::cast).chain([T::MIN_POSITIVE, T::EPSILON]);
    let sizes = centres.flat_map(|centre| (-reach..=reach).map(move |steps| centre.stepped(steps)));
    sizes.flat_map(both_signs).zip(0..).map(|(x, seed)| (x, partner(x, seed))).collect()
}

pub fn random<T: Real>(seed: u64) -> (T, T) {
    let (word, choice) = (mix(seed), mix(!seed));
    let small = math::exp2(-((choice >> 8) as u32 as f64 % f64::from(T::PRECISION + 8)));
    let x = match choice % 8 {
        0 | 1 => T::from_word(word),
        2 => signed_unit(word).cast(),
        3 => (8.0 * signed_unit(word)).cast(),
        4 => (1.1 * f64::from(T::MAX_EXP) * signed_unit(word)).cast(),
        5 => (small * signed_unit(word)).cast(),
        6 => (1.0 + small * signed_unit(word)).cast(),
        _ => {
            let quarter_turns = (signed_unit(word) / small).round();
            (quarter_turns * std::f64::consts::FRAC_PI_2).cast()
        }
    };
    (x, partner(x, choice))
}

/// A second argument: one with which a power is in range, perhaps whole; one as large as `x`; or any.
fn partner<T: Real>(x: T, seed: u64) -> T {
    let (word, x) = (mix(seed), x.cast::<f64>());
    let exponent = f64::from(T::MAX_EXP + T::PRECISION) * signed_unit(word) / math::log2(x.abs());
    match mix(word) % 8 {
        0..3 => exponent.cast(),
        3 => exponent.round().cast(),
        4..7 => (3.0 * signed_unit(word) * x).cast(),
        _ => T::from_word(word),
    }
}

fn signed_unit(word: u64) -> f64 {
    word as i64 as f64 / i64::MAX as f64
}
