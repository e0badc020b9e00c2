//! `x^y = e^(y ln x)` in pairs, and the cube root by one step of Newton's method.

use super::bits::{
    Basics, abs, copysign, exponent_and_mantissa, is_whole, nan_unless, nearest, power_of_two,
};
use super::choice::select;
use super::coefficients::{Constants, cbrt_estimate};
use super::device;
use super::exponential::exp_of_pair;
use super::logarithm::{or_special, precise_ln};
use super::pair::{product, times};
use crate::Float;

/// `x` to the power `y`. It is 1 if `x` is 1 or `y` is zero, even if the other is a NaN.
#[device]
#[inline(always)]
pub fn powf<T: Float>(x: T, y: T) -> T {
    let size = abs(x);
    let logarithm = precise_ln(size);
    let (high, low) = product(y, or_special(size, logarithm.0));
    let power = select(size == T::ONE, size, exp_of_pair((high, low + y * logarithm.1)));

    let is_odd = is_whole(y) & !is_whole(T::HALF * y);
    let is_real = (x >= T::ZERO) | (x == T::NEG_INFINITY) | is_whole(y);
    let signed = select(is_odd, copysign(power, x), power);
    let is_one = (x == T::ONE) | (y == T::ZERO);
    select(is_one, T::ONE, nan_unless(is_real & (x == x) & (y == y), signed))
}

/// The cube root. It is exact for a cube.
#[device]
#[inline(always)]
pub fn cbrt<T: Float>(x: T) -> T {
    let (exponent, mantissa) = exponent_and_mantissa(abs(x));
    let (third, n) = nearest(exponent * (T::HALF * T::TWO_THIRDS.0));
    let three = T::TWO + T::ONE;
    let left_over = exponent - three * third;
    let unless_none = select(left_over > T::ZERO, (T::TWO, T::CBRT_2), (T::HALF, T::CBRT_HALF));
    let (factor, its_root) = select(left_over == T::ZERO, (T::ONE, T::ONE), unless_none);

    let estimate = cbrt_estimate(mantissa) * its_root;
    let square = product(estimate, estimate);
    let cube = times(square, (estimate, T::ZERO));
    let excess = cube.0 - mantissa * factor + cube.1;
    let root = (estimate - excess / (three * square.0)) * power_of_two::<T>(n);
    nan_unless(x == x, select((x == T::ZERO) | (abs(x) == T::INFINITY), x, copysign(root, x)))
}
