//! The types that each of the standard library's methods is traced for. The macros name these as
//! bounds, so a user's own trait method of the same name is an error, not a different meaning.

use crate::element::local::{AnyOption, AnyRange};
use crate::ir::{Builder, Callee, Sym};
use crate::{Element, Integer, Scalar};

macro_rules! classes {
    ($($Class:ident: $($member:ty),*;)+) => {$(
        #[diagnostic::on_unimplemented(
            message = "device code has no such method or function for `{Self}`",
            label = "not a device function",
            note = "mark a type's own `impl` block with `#[device]`; impel's docs/operators.md lists the built-in methods"
        )]
        pub trait $Class {}
        $(impl $Class for $member {})*
    )+};
}

classes! {
    Unsigned: u8, u16, u32, u64, u128, usize;
    Signed: i8, i16, i32, i64, i128, isize;
    Int: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize;
    SignedOrFloat: i8, i16, i32, i64, i128, isize, f32, f64;
    IntOrFloat: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64;
    Float: f32, f64;
    AnyFloat: f32, f64;
    Half: ;
    Extremes: f32, f64;
    Bool: bool;
    Optional: AnyOption;
    Ranged: AnyRange;
    Items: ;
    Primitive: ;
    Nothing: ;
}

impl<T: Integer> Extremes for T {}
impl<T: Element, const N: usize> Items for [T; N] {}
impl<T: Scalar> Primitive for T {}

#[cfg(feature = "half")]
mod halves {
    use super::{AnyFloat, Extremes, Half};
    use half::{bf16, f16};

    impl AnyFloat for f16 {}
    impl AnyFloat for bf16 {}
    impl Half for f16 {}
    impl Half for bf16 {}
    impl Extremes for f16 {}
    impl Extremes for bf16 {}
}

/// A type with `#[derive(Element)]`.
pub trait Derived {}

/// Keeps users' own `impl From` out.
#[diagnostic::on_unimplemented(
    message = "device code has `from` between numbers only",
    note = "write the conversion as a `#[device] fn`"
)]
pub trait FromPrimitive<Arguments> {}
#[diagnostic::do_not_recommend]
impl<T: Scalar, R> FromPrimitive<(T,)> for R {}

#[diagnostic::on_unimplemented(
    message = "this function is not marked `#[device]`",
    label = "device code cannot call it",
    note = "put `#[device]` on its definition"
)]
pub trait MarkedAsDevice {}

/// Takes the place of the trace of a function that has none, so that the error can say why.
pub struct Unmarked;

impl Unmarked {
    pub fn __trace<A, R: MarkedAsDevice>(_: &Builder, _: Callee, _: Sym<A>) -> Sym<R> {
        unreachable!()
    }
}

/// Rust evaluates the right side of `+=` first for these, and last for a generic or library type.
#[diagnostic::on_unimplemented(
    message = "the two sides of this assignment might affect each other, which device code does not support for `{Self}`",
    note = "put the index or the right side in a variable first"
)]
pub trait RightSideFirst {}
#[diagnostic::do_not_recommend]
impl<T: IntOrFloat> RightSideFirst for T {}
impl RightSideFirst for bool {}

pub fn right_side_first<T: RightSideFirst>(_: Sym<T>) {}
