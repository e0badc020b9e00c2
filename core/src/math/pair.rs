//! Numbers of up to twice a float's digits, each the sum of a high and a low part. The methods are
//! from Dekker's "A floating-point technique for extending the available precision", and Knuth.

use super::bits::head;
use super::device;
use crate::Float;

pub type Pair<T> = (T, T);

/// The exact sum.
#[device]
#[inline(always)]
pub fn sum<T: Float>(a: T, b: T) -> Pair<T> {
    let high = a + b;
    let of_b = high - a;
    (high, (a - (high - of_b)) + (b - of_b))
}

/// The exact sum, if `a` is a multiple of `b`'s last place: so if it is the larger, or zero.
#[device]
#[inline(always)]
pub fn ordered_sum<T: Float>(a: T, b: T) -> Pair<T> {
    let high = a + b;
    (high, (a - high) + b)
}

/// The product, to twice the digits.
#[device]
#[inline(always)]
pub fn product<T: Float>(a: T, b: T) -> Pair<T> {
    let (high, a_head, b_head) = (a * b, head(a), head(b));
    let (a_tail, b_tail) = (a - a_head, b - b_head);
    (high, a_head * b_head - high + a_head * b_tail + a_tail * b_head + a_tail * b_tail)
}

/// `a + b`, where `a` is as for `ordered_sum`.
#[device]
#[inline(always)]
pub fn plus<T: Float>(a: T, b: Pair<T>) -> Pair<T> {
    let (high, low) = ordered_sum(a, b.0);
    (high, low + b.1)
}

/// The product, but for that of the low parts.
#[device]
#[inline(always)]
pub fn times<T: Float>(a: Pair<T>, b: Pair<T>) -> Pair<T> {
    let (high, low) = product(a.0, b.0);
    (high, low + a.0 * b.1 + a.1 * b.0)
}

/// The quotient, where `b`'s low part is within a few last places of its high part.
#[device]
#[inline(always)]
pub fn over<T: Float>(a: Pair<T>, b: Pair<T>) -> Pair<T> {
    let inverse = T::ONE / b.0;
    let high = a.0 * inverse;
    let back = product(high, b.0);
    (high, (a.0 - back.0 - back.1 + (a.1 - high * b.1)) * inverse)
}

/// The same number, with a low part of at most half a last place.
#[device]
#[inline(always)]
pub fn normalised<T: Float>(x: Pair<T>) -> Pair<T> {
    ordered_sum(x.0, x.1)
}

#[device]
#[inline(always)]
pub fn rounded<T: Float>(x: Pair<T>) -> T {
    x.0 + x.1
}
