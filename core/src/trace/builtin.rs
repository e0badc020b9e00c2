//! The types that each of the standard library's methods is traced for. The macros name these as
//! bounds, so a user's own trait method of the same name is an error, not a different meaning.
//! A bound lies on the receiver, which errors should name, and asks about what that refers to.

use super::{Builder, Callee, Sym};
use crate::element::local::{
    AnyAtomicFloat, AnyAtomicInt, AnyOption, AnyRange, AnyResult, AnySharedMut,
};
use crate::{Element, Integer, Scalar};

macro_rules! classes {
    ($($Class:ident: $($member:ty),*;)+) => {$(
        #[diagnostic::on_unimplemented(
            message = "device code has no such method or function for `{Self}`",
            label = "not a device function",
            note = "mark a type's own `impl` block with `#[device]`; impel's docs/operators.md lists the built-in methods"
        )]
        pub trait $Class<Peeled = Self> {}
        $(#[diagnostic::do_not_recommend] impl<R> $Class<$member> for R {})*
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
    Number: f32, f64;
    Bool: bool;
    Optional: AnyOption;
    Fallible: AnyResult;
    Wrapper: AnyOption, AnyResult;
    Ranged: AnyRange;
    Items: ;
    Counted: AnySharedMut;
    Unguarded: AnySharedMut;
    Atomic: AnyAtomicInt, AnyAtomicFloat;
    AtomicInt: AnyAtomicInt;
    Primitive: ;
    Nothing: ;
}

#[diagnostic::do_not_recommend]
impl<T: Integer, R> Number<T> for R {}
#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize, R> Items<[T; N]> for R {}
#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize, R> Counted<[T; N]> for R {}
#[diagnostic::do_not_recommend]
impl<T: Scalar, R> Primitive<T> for R {}

#[cfg(feature = "half")]
mod halves {
    use half::{bf16, f16};

    use super::{AnyFloat, Half, Number};

    impl<R> AnyFloat<f16> for R {}
    impl<R> AnyFloat<bf16> for R {}
    impl<R> Half<f16> for R {}
    impl<R> Half<bf16> for R {}
    impl<R> Number<f16> for R {}
    impl<R> Number<bf16> for R {}
}

/// Keeps users' own `impl From` out.
#[diagnostic::on_unimplemented(
    message = "device code has `from` between numbers only",
    note = "write the conversion as a `#[device] fn`"
)]
pub trait FromPrimitive<Arguments> {
    fn callee() -> Callee;
}
#[diagnostic::do_not_recommend]
impl<T: Scalar, R: From<T>> FromPrimitive<(T,)> for R {
    fn callee() -> Callee {
        Callee::of(&<R as From<T>>::from)
    }
}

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
