//! The types that each built-in method is traced for. The macros name these classes as bounds, so a
//! user's own method of the same name is an error, and not a different meaning.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize};

use super::{Builder, Callee, Sym};
use crate::atomic::{AtomicF32, AtomicF64};
use crate::element::DeviceValue;

macro_rules! classes {
    ($($Class:ident: $($member:ty),*;)+) => {$(
        /// `Group` keeps apart the implementations for whole groups of types.
        pub trait $Class<Group> {}
        $(impl $Class<()> for $member {})*
    )+};
}

classes! {
    Unsigned: u8, u16, u32, u64, u128, usize;
    Signed: i8, i16, i32, i64, i128, isize;
    Int: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize;
    SignedOrFloat: i8, i16, i32, i64, i128, isize;
    IntOrFloat: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize;
    Bytes: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64;
    Bits: f32, f64;
    Float: ;
    AnyFloat: ;
    Half: ;
    Number: ;
    Wrapper: ;
    Ranged: ;
    Items: ;
    Counted: ;
    Unguarded: ;
    Atomic: AtomicF32, AtomicF64, AtomicU32, AtomicU64, AtomicUsize, AtomicI32, AtomicI64, AtomicIsize;
    AtomicInt: AtomicU32, AtomicU64, AtomicUsize, AtomicI32, AtomicI64, AtomicIsize;
}

pub struct Integers;
pub struct Floats;

impl<T: crate::Integer> Number<Integers> for T {}
impl<T: crate::Float> Number<Floats> for T {}
impl<T: crate::Float> Float<Floats> for T {}
impl<T: crate::Float> AnyFloat<Floats> for T {}
impl<T: crate::Float> SignedOrFloat<Floats> for T {}
impl<T: crate::Float> IntOrFloat<Floats> for T {}

impl<T> Wrapper<()> for Option<T> {}
impl<T, E> Wrapper<()> for Result<T, E> {}
impl<T> Ranged<()> for Range<T> {}
impl<T> Ranged<()> for RangeInclusive<T> {}
impl<T> Items<()> for [T] {}
impl<T, const N: usize> Items<()> for [T; N] {}
impl<T> Counted<()> for [T] {}
impl<T, const N: usize> Counted<()> for [T; N] {}

#[cfg(feature = "half")]
mod halves {
    use half::{bf16, f16};

    use super::{AnyFloat, Bits, Half, Number};

    impl AnyFloat<()> for f16 {}
    impl AnyFloat<()> for bf16 {}
    impl Bits<()> for f16 {}
    impl Bits<()> for bf16 {}
    impl Half<()> for f16 {}
    impl Half<()> for bf16 {}
    impl Number<()> for f16 {}
    impl Number<()> for bf16 {}
}

/// One of the language's own numbers, or `bool`, and no type parameter.
pub trait Concrete {}

impl<T: Bytes<()>> Concrete for T {}
impl Concrete for bool {}

/// What a search for a method ends at.
pub trait Searched {}

impl<T: DeviceValue> Searched for T {}
impl<T> Searched for [T] {}

#[diagnostic::on_unimplemented(
    message = "device code has no such method for `{Self}`",
    label = "not a device method",
    note = "if the host has it, put `#[device]` on its `impl` block or trait; impel's docs/operators.md lists the built-in methods"
)]
pub trait HasMethod {}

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
