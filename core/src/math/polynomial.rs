//! Horner's rule, unrolled as it is traced.

use super::device;
use crate::Float;
use crate::trace::{Builder, Callee, Member, Sym};

/// Device functions, each from its coefficients for `f32` and for `f64`, the highest power's first.
macro_rules! polynomials {
    ($($(#[$docs:meta])* $name:ident: $single:tt $double:tt)+) => {$(
        $(#[$docs])*
        #[inline(always)]
        pub fn $name<T: crate::Float>(x: T) -> T {
            if const { super::width::is_single::<T>() } {
                super::polynomial::evaluate::<T, f32, _>(x, $single)
            } else {
                super::polynomial::evaluate::<T, f64, _>(x, $double)
            }
        }

        #[allow(non_camel_case_types)]
        pub enum $name {}

        impl $name {
            pub fn __trace<T: crate::Float>(
                builder: &crate::trace::Builder,
                _: crate::trace::Callee,
                arguments: crate::trace::Sym<(T,)>,
            ) -> crate::trace::Sym<T> {
                if const { super::width::is_single::<T>() } {
                    super::polynomial::trace::<f32>(builder, arguments.retype(), &$single).retype()
                } else {
                    super::polynomial::trace::<f64>(builder, arguments.retype(), &$double).retype()
                }
            }
        }
    )+};
}

pub(super) use polynomials;

#[inline(always)]
pub fn evaluate<T: Float, C: Float, const N: usize>(x: T, coefficients: [C; N]) -> T {
    let mut sum = coefficients[0].cast();
    for coefficient in &coefficients[1..] {
        sum = step(sum, x, coefficient.cast());
    }
    sum
}

pub fn trace<T: Float>(builder: &Builder, arguments: Sym<(T,)>, coefficients: &[T]) -> Sym<T> {
    let x: Sym<T> = builder.member(arguments, Member::Nth(0));
    coefficients[1..].iter().fold(builder.constant(coefficients[0]), |sum, &coefficient| {
        let arguments = [sum, x, builder.constant(coefficient)].map(Sym::erase);
        step::__trace(builder, Callee::of(&step::<T>), builder.tuple(&arguments))
    })
}

#[device]
#[inline(always)]
fn step<T: Float>(sum: T, x: T, coefficient: T) -> T {
    sum * x + coefficient
}
