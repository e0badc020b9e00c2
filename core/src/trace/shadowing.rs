//! Proves that a method call in device code reaches the method that is traced.
//!
//! Rust tries a list of receiver types in order: the receiver's own, `&` and `&mut` of that, and
//! then the same for what it points to. The traced method has one place in the list. A trait's
//! method of the same name in an earlier place would be the one that the host calls.
//!
//! [`Places`] gives a value of each earlier type. The macros call the name on each, in code that
//! never runs, with a method of that name for every type in scope. Such a trait makes the call ambiguous.
//! Lists are padded with `Clear`, whose own method of that name comes before any trait's.

#![expect(clippy::type_complexity, reason = "the rows are lists of types")]

use std::marker::PhantomData;
use std::ops::Deref;

/// How the traced method takes its receiver. Each type is `Clear` where that method comes first.
pub trait Takes {
    const PASSING: Passing;
    type AtValue<T, Clear>;
    type AtShared<T, Clear>;
}

#[derive(Clone, Copy)]
pub enum Passing {
    ByValue,
    Shared,
    Exclusive,
}

pub struct ByValue;
pub struct Shared<const OF_SLICE: bool = false>;
pub struct Exclusive<const OF_SLICE: bool = false>;

/// The method is a slice's, which an array has after all its own.
pub trait OfSlice: Takes {}

impl OfSlice for Shared<true> {}
impl OfSlice for Exclusive<true> {}

impl Takes for ByValue {
    const PASSING: Passing = Passing::ByValue;
    type AtValue<T, Clear> = Clear;
    type AtShared<T, Clear> = Clear;
}

impl<const S: bool> Takes for Shared<S> {
    const PASSING: Passing = Passing::Shared;
    type AtValue<T, Clear> = T;
    type AtShared<T, Clear> = Clear;
}

impl<const S: bool> Takes for Exclusive<S> {
    const PASSING: Passing = Passing::Exclusive;
    type AtValue<T, Clear> = T;
    type AtShared<T, Clear> = T;
}

/// The places before that of a method which takes a receiver `R` as `P` says. Each rank points to
/// the next, so the row of the lowest rank that fits is the one that is used.
pub struct Places<R, P, const RANK: u8 = 0>(PhantomData<(R, P)>);

impl<R, P> Places<R, P> {
    pub fn of(_: super::Sym<R>) -> Self {
        Self(PhantomData)
    }
}

macro_rules! ranks {
    ($($rank:literal)+) => {$(
        impl<R, P> Deref for Places<R, P, $rank> {
            type Target = Places<R, P, { $rank + 1 }>;

            fn deref(&self) -> &Self::Target {
                &Places(PhantomData)
            }
        }
    )+};
}
ranks!(0 1 2);

macro_rules! rows {
    ($name:ident: $($rank:literal [$($generics:tt)*] $R:ty, $P:ty => $List:ty;)+) => {$(
        impl<'a, $($generics)*> Places<$R, $P, $rank> {
            pub fn $name<C: 'a>(&self) -> $List {
                unreachable!()
            }
        }
    )+};
}

// The outer one of two references.
rows! { outer:
    0 [T: ?Sized, P] &'a &'a T, P => (&'a &'a T, &'a &'a &'a T, &'a mut &'a &'a T, Places<&'a T, P>);
    0 [T: ?Sized, P] &'a mut &'a T, P => (&'a mut &'a T, &'a &'a mut &'a T, &'a mut &'a mut &'a T, Places<&'a T, P>);
    0 [T: ?Sized, P] &'a &'a mut T, P => (&'a &'a mut T, &'a &'a &'a mut T, &'a mut &'a &'a mut T, Places<&'a mut T, P>);
    0 [T: ?Sized, P] &'a mut &'a mut T, P => (&'a mut &'a mut T, &'a &'a mut &'a mut T, &'a mut &'a mut &'a mut T, Places<&'a mut T, P>);
    1 [R, P] R, P => (C, C, C, Places<R, P>);
}

/// What a receiver behind three references gives in place of a list.
pub struct DeviceMethodsTakeAtMostTwoReferences;

rows! { inner:
    0 [T: ?Sized, P] &'a &'a T, P => DeviceMethodsTakeAtMostTwoReferences;
    0 [T: ?Sized, P] &'a mut &'a T, P => DeviceMethodsTakeAtMostTwoReferences;
    0 [T: ?Sized, P] &'a &'a mut T, P => DeviceMethodsTakeAtMostTwoReferences;
    0 [T: ?Sized, P] &'a mut &'a mut T, P => DeviceMethodsTakeAtMostTwoReferences;
    0 [T: 'a, const N: usize, P: OfSlice] [T; N], P => ([T; N], &'a [T; N], &'a mut [T; N], P::AtShared<&'a [T], C>, C, C);
    0 [T, const N: usize, P: OfSlice] &'a [T; N], P => ([T; N], &'a [T; N], &'a mut [T; N], P::AtShared<&'a [T], C>, &'a &'a [T; N], &'a mut &'a [T; N]);
    0 [T, const N: usize, P: OfSlice] &'a mut [T; N], P => ([T; N], &'a [T; N], &'a mut [T; N], P::AtShared<&'a [T], C>, &'a &'a mut [T; N], &'a mut &'a mut [T; N]);
    1 [T: ?Sized, const S: bool] &'a T, Shared<S> => (C, C, C, C, C, C);
    1 [T: ?Sized, const S: bool] &'a mut T, Exclusive<S> => (C, C, C, C, C, C);
    1 [T, const S: bool] &'a [T], Exclusive<S> => (&'a [T], &'a &'a [T], &'a mut &'a [T], C, C, C);
    1 [T, const S: bool] &'a mut [T], Shared<S> => (&'a mut [T], &'a &'a mut [T], &'a mut &'a mut [T], C, C, C);
    2 [T, P: Takes] &'a T, P => (&'a T, &'a &'a T, &'a mut &'a T, P::AtValue<T, C>, C, C);
    2 [T, P: Takes] &'a mut T, P => (&'a mut T, &'a &'a mut T, &'a mut &'a mut T, P::AtValue<T, C>, C, C);
    3 [T: 'a, P: Takes] T, P => (P::AtValue<T, C>, P::AtShared<&'a T, C>, C, C, C, C);
}

/// An iterator has these traits' methods in the first place, where the host refuses any other.
pub fn iterator<I: Iterator>(iterator: I) -> I {
    iterator
}

pub fn into_iterator<I: IntoIterator>(source: I) -> I {
    source
}

/// Only arrays and slices have an `iter` that is traced.
pub fn items<T: crate::element::local::Indexable>(_: super::Sym<T>) {}

/// Two paths have one type only if they name one function.
pub fn same_function<F>(_: &F, _: &F) {}

/// Whose the traced method is. A trait's could be hidden by a private one of the type's own, which only the call can see.
///
/// A call cannot name its receiver's type, so it demands a sign that only the trait's method gives. Where the method is
/// another's, these give the sign in its place.
///
/// | Method | Sign | Given otherwise by |
/// |---|---|---|
/// | A user's trait's | The lint `deprecated_in_future`, which is silent by default | `deprecated` |
/// | `cmp`, `partial_cmp` | The lint `unused_must_use` | `must_use` |
/// | `into` | It turns the first of `convertible` into the second | `()` |
pub mod owner {
    use crate::trace::Sym;

    /// No method of a user's can come before it.
    pub struct Known;
    pub struct UsersTrait;
    pub struct Standard;

    /// The compiler's error shows this name.
    pub struct TheStandardIntoAndNotTheTypesOwn<T>(T);

    impl<T> From<T> for TheStandardIntoAndNotTheTypesOwn<T> {
        fn from(value: T) -> Self {
            Self(value)
        }
    }

    macro_rules! owners {
        ($($Owner:ident [$($deprecated:meta)?] [$($must_use:meta)?] $Receiver:ty;)+) => {$(
            impl $Owner {
                $(#[$deprecated])?
                pub fn deprecated(self) {}

                $(#[$must_use])?
                pub fn must_use(self) -> u8 {
                    0
                }

                pub fn convertible<T>(self, _: Sym<T>) -> ($Receiver, TheStandardIntoAndNotTheTypesOwn<$Receiver>) {
                    unreachable!()
                }
            }
        )+};
    }
    owners! {
        Known [deprecated(since = "TBD")] [must_use] ();
        UsersTrait [] [must_use] ();
        Standard [deprecated(since = "TBD")] [] T;
    }
}
