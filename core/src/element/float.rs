//! The bound for code that is generic over `f32` and `f64`.

use std::iter::{Product, Sum};
use std::ops::Neg;

use super::Num;

/// Declares `Float` with these constants and methods, and gives each type its own of the same name.
macro_rules! float {
    (
        $(#[$docs:meta])*
        limits: $($LIMIT:ident)+;
        constants: $($CONSTANT:ident)+;
        $($parameters:tt -> $Result:ty: $($method:ident)+;)+
    ) => {
        $(#[$docs])*
        pub trait Float: Num + Neg<Output = Self> + Sum + Product + for<'a> Sum<&'a Self> + for<'a> Product<&'a Self> {
            $(#[doc = concat!("As [`f32::", stringify!($LIMIT), "`].")] const $LIMIT: Self;)+
            $(#[doc = concat!("As [`std::f32::consts::", stringify!($CONSTANT), "`].")] const $CONSTANT: Self;)+
            $($(method!($method $parameters -> $Result);)+)+
        }

        float!(@f32 [$($LIMIT)+] [$($CONSTANT)+] $($($method $parameters -> $Result;)+)+);
        float!(@f64 [$($LIMIT)+] [$($CONSTANT)+] $($($method $parameters -> $Result;)+)+);
    };
    (@$t:ident [$($LIMIT:ident)+] [$($CONSTANT:ident)+] $($method:ident $parameters:tt -> $Result:ty;)+) => {
        impl Float for $t {
            $(const $LIMIT: Self = $t::$LIMIT;)+
            $(const $CONSTANT: Self = std::$t::consts::$CONSTANT;)+
            $(method!($method $parameters -> $Result, $t);)+
        }
    };
}

macro_rules! method {
    ($method:ident ($($name:ident: $Type:ty),*) -> $Result:ty) => {
        #[doc = concat!("As [`f32::", stringify!($method), "`].")]
        #[must_use]
        fn $method(self, $($name: $Type),*) -> $Result;
    };
    ($method:ident ($($name:ident: $Type:ty),*) -> $Result:ty, $t:ty) => {
        #[inline]
        fn $method(self, $($name: $Type),*) -> $Result {
            <$t>::$method(self, $($name),*)
        }
    };
}

float! {
    /// `f32` or `f64`, with their methods. Sealed.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// #[device]
    /// fn radius<T: Float>(area: T) -> T {
    ///     (area / T::PI).sqrt().max(0.5.cast())
    /// }
    ///
    /// assert_eq!((radius(f32::PI), radius(0.0f64)), (1.0, 0.5));
    /// ```
    limits: EPSILON INFINITY NEG_INFINITY NAN MIN_POSITIVE;
    constants: PI TAU E SQRT_2 LN_2 LN_10;
    () -> Self: abs signum floor ceil round round_ties_even trunc fract sqrt recip to_degrees to_radians
        exp exp2 exp_m1 ln ln_1p log2 log10 cbrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh;
    () -> bool: is_nan is_finite is_infinite is_normal is_subnormal is_sign_positive is_sign_negative;
    () -> (Self, Self): sin_cos;
    (other: Self) -> Self: min max copysign div_euclid rem_euclid powf log hypot atan2;
    (n: i32) -> Self: powi;
    (a: Self, b: Self) -> Self: mul_add clamp;
}
