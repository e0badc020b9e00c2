//! `ln x = n ln 2 + ln(1 + f)`, and `ln(1 + f) = 2 atanh s`, where `s = f / (2 + f)`.

use super::bits::{Basics, exponent_and_mantissa, nan_unless};
use super::choice::select;
use super::coefficients::{Constants, atanh_series, long_atanh_series};
use super::device;
use super::pair::{Pair, normalised, ordered_sum, over, plus, product, rounded, sum, times};
use crate::Float;

/// The natural logarithm.
#[device]
#[inline(always)]
pub fn ln<T: Float>(x: T) -> T {
    or_special(x, rounded(quick_ln(x)))
}

/// The logarithm to base 2. It is exact for a power of two.
#[device]
#[inline(always)]
pub fn log2<T: Float>(x: T) -> T {
    or_special(x, rounded(times(quick_ln(x), T::LOG2_E)))
}

/// The logarithm to base 10. It is exact for a power of ten.
#[device]
#[inline(always)]
pub fn log10<T: Float>(x: T) -> T {
    or_special(x, rounded(times(quick_ln(x), T::LOG10_E)))
}

/// `ln(1 + x)`, which stays accurate near zero.
#[device]
#[inline(always)]
pub fn ln_1p<T: Float>(x: T) -> T {
    let (whole, lost) = sum(T::ONE, x);
    let (n, mantissa) = exponent_and_mantissa(whole);
    let (f, correction) = select(n == T::ZERO, (x, T::ZERO), (mantissa - T::ONE, lost / whole));
    let (high, low) = plus_octaves(n, quick_ln_1p(f));
    select(x == T::ZERO, x, or_special(whole, high + (low + correction)))
}

/// A normalised `ln x` of a positive, finite `x`, with as many more digits as an exponent has.
#[device]
#[inline(always)]
pub fn precise_ln<T: Float>(x: T) -> Pair<T> {
    let (n, mantissa) = exponent_and_mantissa(x);
    let f = mantissa - T::ONE;
    let s = over((f, T::ZERO), ordered_sum(T::TWO, f));
    let square = times(s, s);
    let series = long_atanh_series(square.0);
    let (high, low) = plus(T::TWO_THIRDS.0, product(square.0, series));
    let rest = times(times(square, s), (high, low + square.1 * series + T::TWO_THIRDS.1));
    normalised(plus_octaves(n, plus(s.0 + s.0, (rest.0, s.1 + s.1 + rest.1))))
}

/// The logarithm of `x`, given what it is if `x` is positive and finite.
#[device]
#[inline(always)]
pub fn or_special<T: Float>(x: T, logarithm: T) -> T {
    let unless_zero = select(x < T::INFINITY, logarithm, x);
    nan_unless(x >= T::ZERO, select(x == T::ZERO, T::NEG_INFINITY, unless_zero))
}

#[device]
#[inline(always)]
fn quick_ln<T: Float>(x: T) -> Pair<T> {
    let (n, mantissa) = exponent_and_mantissa(x);
    plus_octaves(n, quick_ln_1p(mantissa - T::ONE))
}

/// As in fdlibm, `2s` is written `f - f^2/2 + s f^2/2`, so that the rounding of `s` matters little.
#[device]
#[inline(always)]
fn quick_ln_1p<T: Float>(f: T) -> Pair<T> {
    let (s, half_square) = (f / (T::TWO + f), T::HALF * f * f);
    plus(f, (-half_square, s * (half_square + s * s * atanh_series(s * s))))
}

/// `n ln 2 + x`.
#[device]
#[inline(always)]
fn plus_octaves<T: Float>(n: T, x: Pair<T>) -> Pair<T> {
    plus(n * T::LN_2_PAIR.0, (x.0, x.1 + n * T::LN_2_PAIR.1))
}
