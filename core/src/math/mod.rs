//! Elementary functions that give the same bits on every backend and platform.
//!
//! Each takes `f32` or `f64`, is device code, and errs by less than one unit in the last place.
//! Zeros, infinities and arguments outside the domain give what std's method of the same name
//! gives. Every NaN that they return is the positive quiet one with no payload.
//!
//! ```
//! # use impel_core as impel;
//! use impel::{math, prelude::*};
//!
//! fn softplus<T: Float>(x: &[T], y: &mut [T]) -> impel::Result<()> {
//!     Seq.transform(x, y, op!(|x: T| math::ln_1p(math::exp(x))))
//! }
//!
//! let mut y = [0.0];
//! softplus(&[0.0], &mut y)?;
//! assert_eq!(y, [std::f32::consts::LN_2]);
//! # Ok::<(), impel::Error>(())
//! ```

// They use only operations that IEEE 754 defines to the bit, and only in the argument's own type.
// `mul_add` is left out: x86 code that is not compiled for FMA calls a library for each, and is
// then several times slower than std. All is `#[inline(always)]` and indexes no table, so that a
// host loop can vectorise it, and a GPU has no index to check.

#![allow(clippy::eq_op, reason = "`x == x` tells a number from a NaN")]

mod bits;
mod choice;
mod coefficients;
mod error_function;
mod exponential;
mod inverse_trigonometric;
mod logarithm;
mod pair;
mod polynomial;
mod power;
mod quadrant;
mod trigonometric;
mod width;

pub use error_function::erf;
pub use exponential::{exp, exp_m1, exp2, tanh};
use impel_macros::own_device as device;
pub use inverse_trigonometric::{acos, asin, atan, atan2};
pub use logarithm::{ln, ln_1p, log2, log10};
pub use power::{cbrt, powf};
pub use trigonometric::{cos, sin, sin_cos, tan};
