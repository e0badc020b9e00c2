//! Each is the angle of a point, which symmetry and a turn by π/4 bring within `atan ½` of zero.

use super::bits::{Basics, abs, copysign, nan_unless, sqrt};
use super::choice::select;
use super::coefficients::{Constants, atan_series};
use super::device;
use super::pair::{Pair, normalised, over, plus, product, rounded};
use super::width::constants;
use crate::Float;

constants! {
    Limits:
    /// Any float but zero, times this, has an exact remainder that does not underflow.
    MAGNIFIER = [(1u128 << 50) as f32, (1u128 << 108) as f64];
    /// Any float, times this, has a normal inverse even when doubled.
    REDUCER = [0.0625, 0.0625];
}

/// The arctangent, from -π/2 to π/2.
#[device]
#[inline(always)]
pub fn atan<T: Float>(x: T) -> T {
    atan2(x, T::ONE)
}

/// The angle of the point `(x, y)`, from -π to π, as `y.atan2(x)`. The signs of zeros count.
#[device]
#[inline(always)]
pub fn atan2<T: Float>(y: T, x: T) -> T {
    let (rise, run) = (abs(y), abs(x));
    let longer = select(rise > run, rise, run);
    let factor = select(longer < T::MAGNIFIER, T::MAGNIFIER, T::REDUCER);
    let if_finite = (rise * factor, select(longer == T::ZERO, T::ONE, run * factor));
    let if_infinite = (one_if(rise == longer), one_if(run == longer));
    let (rise, run) = select(longer == T::INFINITY, if_infinite, if_finite);
    let is_leftward = copysign(T::ONE, x) < T::ZERO;
    nan_unless(
        (x == x) & (y == y),
        copysign(angle((rise, T::ZERO), (run, T::ZERO), is_leftward), y),
    )
}

/// The arcsine, from -π/2 to π/2.
#[device]
#[inline(always)]
pub fn asin<T: Float>(x: T) -> T {
    nan_unless(abs(x) <= T::ONE, copysign(angle((abs(x), T::ZERO), other_leg(x), false), x))
}

/// The arccosine, from 0 to π.
#[device]
#[inline(always)]
pub fn acos<T: Float>(x: T) -> T {
    nan_unless(abs(x) <= T::ONE, angle(other_leg(x), (abs(x), T::ZERO), x < T::ZERO))
}

#[device]
#[inline(always)]
fn one_if<T: Float>(condition: bool) -> T {
    select(condition, T::ONE, T::ZERO)
}

/// `sqrt(1 - x^2)`.
#[device]
#[inline(always)]
fn other_leg<T: Float>(x: T) -> Pair<T> {
    let (high, low) = normalised(plus(T::ONE, product(-x, x)));
    let root = sqrt(high);
    let back = product(root, root);
    (root, select(root == T::ZERO, root, (high - back.0 - back.1 + low) / (root + root)))
}

/// The angle, from 0 to π, of a point whose coordinates are given without their signs.
#[device]
#[inline(always)]
fn angle<T: Float>(rise: Pair<T>, run: Pair<T>, is_leftward: bool) -> T {
    let is_steep = rise.0 > run.0;
    let (short, long) = (select(is_steep, run, rise), select(is_steep, rise, run));
    let is_diagonal = short.0 + short.0 > long.0;
    let above = select(is_diagonal, (short.0 - long.0, short.1 - long.1), short);
    let below = select(is_diagonal, plus(long.0, (short.0, short.1 + long.1)), long);

    // The angle is so many quarter turns, plus or minus the arctangent of the quotient.
    let turns = select(is_diagonal, T::HALF, T::ZERO);
    let (turns, sign) = select(is_steep, (T::ONE - turns, -T::ONE), (turns, T::ONE));
    let (turns, sign) = select(is_leftward, (T::TWO - turns, -sign), (turns, sign));

    let (slope, rest) = over(above, below);
    let square = slope * slope;
    let tail = slope * square * atan_series(square) + (rest - square * rest);
    let start = (turns * T::HALF_PI.0, turns * T::HALF_PI.1);
    rounded(plus(start.0, (sign * slope, sign * tail + start.1)))
}
