//! The sine and cosine of what is left of an angle in its quadrant, swapped and negated to suit.

use super::bits::{Basics, abs, copysign, nan_unless};
use super::choice::select;
use super::coefficients::{cos_series, sin_series};
use super::device;
use super::pair::{Pair, normalised, over, plus, product, rounded, times};
use super::quadrant::quadrant;
use crate::Float;

/// The sine of an angle of any size, in radians.
#[device]
#[inline(always)]
pub fn sin<T: Float>(x: T) -> T {
    sin_cos(x).0
}

/// The cosine of an angle of any size, in radians.
#[device]
#[inline(always)]
pub fn cos<T: Float>(x: T) -> T {
    sin_cos(x).1
}

/// [`sin`](fn@sin) and [`cos`](fn@cos), for about the cost of one.
#[device]
#[inline(always)]
pub fn sin_cos<T: Float>(x: T) -> (T, T) {
    let (n, r) = quadrant(abs(x));
    let square = r.0 * r.0;
    let sine = r.0 + (r.0 * square * sin_series(square) + r.1 * (T::ONE - T::HALF * square));
    let cosine = rounded(plus(T::ONE, (-T::HALF * square, cos_tail(r, square))));

    let (sine, cosine) = select(n & 1 == 0, (sine, cosine), (cosine, -sine));
    let (sine, cosine) = select(n & 2 == 0, (sine, cosine), (-sine, -cosine));
    let is_finite = abs(x) < T::INFINITY;
    (nan_unless(is_finite, sine * copysign(T::ONE, x)), nan_unless(is_finite, cosine))
}

/// The tangent of an angle of any size, in radians.
#[device]
#[inline(always)]
pub fn tan<T: Float>(x: T) -> T {
    // The errors of both add up in the quotient, so more of their terms are pairs.
    let (n, r) = quadrant(abs(x));
    let square = product(r.0, r.0);
    let cosine = plus(T::ONE, (-T::HALF * square.0, cos_tail(r, square.0) - T::HALF * square.1));
    let tail = times(times(square, (r.0, T::ZERO)), (sin_series(square.0), T::ZERO));
    let sine = plus(r.0, (tail.0, tail.1 + r.1 * cosine.0));

    let above = select(n & 1 == 0, sine, cosine);
    let below = select(n & 1 == 0, cosine, (-sine.0, -sine.1));
    let tangent = rounded(over(normalised(above), normalised(below)));
    nan_unless(abs(x) < T::INFINITY, tangent * copysign(T::ONE, x))
}

/// `cos r - (1 - square / 2)`, where `square` is that of the high part.
#[device]
#[inline(always)]
fn cos_tail<T: Float>(r: Pair<T>, square: T) -> T {
    square * square * cos_series(square) - r.0 * r.1
}
