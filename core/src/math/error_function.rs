//! A series near zero, and beyond it `1 - erfc x`, with a polynomial for the logarithm of `erfc`.

use super::bits::{abs, at_most, copysign, nan_unless};
use super::choice::{computes, select};
use super::coefficients::{Constants, erf_series, erfc_series};
use super::device;
use super::exponential::exp_of_pair;
use super::pair::{plus, product, sum};
use crate::Float;

/// The error function: `2/√π` times the integral of `e^(-t^2)` from 0 to `x`.
#[device]
#[inline(always)]
pub fn erf<T: Float>(x: T) -> T {
    let size = at_most(abs(x), T::ERF_END);
    let square = product(size, size);
    let is_small = size < T::ERF_SERIES_END;
    let (mut if_small, mut if_large) = (size, size);
    if computes(is_small) {
        if_small = size + size * erf_series(square.0);
    }
    if computes(!is_small) {
        let past = size - T::ERF_SERIES_END;
        let start = sum(T::ERFC_EXPONENT.0, -square.0);
        let (high, low) = plus(start.0, (past * erfc_series(past), start.1));
        if_large = T::ONE - exp_of_pair((high, low + (T::ERFC_EXPONENT.1 - square.1)));
    }
    nan_unless(x == x, copysign(select(is_small, if_small, if_large), x))
}
