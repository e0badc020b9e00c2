//! `e^x = 2^n e^r`, where `r = x - n ln 2` is found as in Cody and Waite's "Software manual for the
//! elementary functions".

use super::bits::{
    Basics, abs, at_least, at_most, copysign, nan_unless, nearest, power_of_two, scale,
};
use super::choice::{computes, select};
use super::coefficients::{Constants, exp_series, long_exp_series, tanh_series};
use super::device;
use super::pair::{Pair, normalised, plus, product, rounded, sum, times};
use super::width::constants;
use crate::Float;

constants! {
    Limits:
    /// Beyond this, `e^x` rounds to zero or infinity.
    EXP_END = [110.0, 760.0];
    EXP2_END = [160.0, 1100.0];
    /// Beyond this, `e^-x` is lost beside 1.
    NEGLIGIBLE = [20.0, 40.0];
}

/// `e^x`.
#[device]
#[inline(always)]
pub fn exp<T: Float>(x: T) -> T {
    let (n, r) = reduce(within(x, T::EXP_END));
    nan_unless(x == x, scale(rounded(plus(T::ONE, quick_exp_m1(r))), n))
}

/// `2^x`. It is exact for a whole `x`.
#[device]
#[inline(always)]
pub fn exp2<T: Float>(x: T) -> T {
    let held = within(x, T::EXP2_END);
    let (whole, n) = nearest(held);
    let r = times((held - whole, T::ZERO), T::LN_2_PAIR);
    nan_unless(x == x, scale(rounded(plus(T::ONE, quick_exp_m1(r))), n))
}

/// `e^x - 1`, which stays accurate near zero.
#[device]
#[inline(always)]
pub fn exp_m1<T: Float>(x: T) -> T {
    let (n, r) = reduce(at_most(at_least(x, -T::NEGLIGIBLE), T::EXP_END));
    // It is 2^n ((1 - 2^-n) + (e^r - 1)), where a tiny 2^-n need only stay normal.
    let (start, lost) = sum(T::ONE, -power_of_two::<T>(if n < 100 { -n } else { -100 }));
    let (high, low) = plus(start, precise_exp_m1(r));
    nan_unless(x == x, copysign(scale(high + (low + lost), n), x))
}

/// The hyperbolic tangent.
#[device]
#[inline(always)]
pub fn tanh<T: Float>(x: T) -> T {
    let size = at_most(abs(x), T::NEGLIGIBLE);
    let is_small = size < T::ONE;
    let (mut if_small, mut if_large) = (size, size);
    if computes(is_small) {
        let square = size * size;
        let cube = size * square;
        if_small = rounded(plus(size, (cube * (-T::HALF * T::HALF), cube * tanh_series(square))));
    }
    if computes(!is_small) {
        // It is 1 - 1/d, where d = (e^2x + 1) / 2.
        let (n, r) = reduce(size + size);
        let power = power_of_two::<T>(n - 1);
        if_large = T::ONE - T::ONE / (power + T::HALF + power * rounded(quick_exp_m1(r)));
    }
    nan_unless(x == x, copysign(select(is_small, if_small, if_large), x))
}

/// `e^x` of a normalised pair, whose low part may be anything if the result is out of range.
#[device]
#[inline(always)]
pub fn exp_of_pair<T: Float>(x: Pair<T>) -> T {
    let held = within(x.0, T::EXP_END);
    let (n, (high, low)) = reduce(held);
    let r = (high, select(held == x.0, low + x.1, low));
    scale(rounded(plus(T::ONE, precise_exp_m1(r))), n)
}

#[device]
#[inline(always)]
fn within<T: Float>(x: T, limit: T) -> T {
    at_most(at_least(x, -limit), limit)
}

/// `n` and `r`.
#[device]
#[inline(always)]
fn reduce<T: Float>(x: T) -> (i32, Pair<T>) {
    let (whole, n) = nearest(x * T::LOG2_E.0);
    (n, (x - whole * T::LN_2_PAIR.0, whole * -T::LN_2_PAIR.1))
}

/// `e^r - 1`, well enough to be added to 1.
#[device]
#[inline(always)]
fn quick_exp_m1<T: Float>(r: Pair<T>) -> Pair<T> {
    let x = rounded(r);
    (r.0, r.1 + x * x * exp_series(x))
}

/// The same with an exact square term, for a result that cancels or has other errors to bear.
#[device]
#[inline(always)]
fn precise_exp_m1<T: Float>(r: Pair<T>) -> Pair<T> {
    let (x, rest) = normalised(r);
    let square = product(x, x);
    let (high, low) = plus(x, (T::HALF * square.0, T::HALF * square.1));
    (high, x * square.0 * long_exp_series(x) + (low + (rest + rest * high)))
}
