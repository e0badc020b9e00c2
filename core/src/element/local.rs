//! What device code can hold but memory cannot.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::Ordering;

use impel_ir::Ty;

use super::DeviceValue;
use crate::{Element, Integer, Scalar};

/// Each stands in for a family of locals where methods are looked up.
macro_rules! stand_ins {
    ($($Name:ident)+) => {$(
        #[derive(Clone, Copy, Element)]
        pub struct $Name(u8);
    )+};
}
stand_ins!(AnyOption AnyResult AnyRange AnyOrdering AnyAtomicInt AnyAtomicFloat AnySharedMut);

macro_rules! local {
    ([$($generics:tt)*] $Local:ty => $Peeled:ty, $ty:expr) => {
        // SAFETY: no local is laid out in memory that the host reads, but for a captured slice.
        unsafe impl<$($generics)*> DeviceValue for $Local {
            type Peeled = $Peeled;

            fn ty() -> Ty {
                $ty
            }
        }
    };
}
local!([] () => (bool,), Ty::Unit);
local!([T: DeviceValue] &T => T::Peeled, Ty::Ref(Box::new(T::ty())));
local!([T: DeviceValue] &mut T => T::Peeled, Ty::Ref(Box::new(T::ty())));
local!([T: DeviceValue] &[T] => [T::Peeled; 1], Ty::Slice(Box::new(T::ty())));
local!([T: DeviceValue] &mut [T] => [T::Peeled; 1], Ty::Slice(Box::new(T::ty())));
local!([T: DeviceValue] Option<T> => AnyOption, Ty::local(vec![("is_some", bool::ty()), ("0", T::ty())]));
local!([T: DeviceValue, E: DeviceValue] Result<T, E> => AnyResult, Ty::local(vec![("is_ok", bool::ty()), ("ok", T::ty()), ("err", E::ty())]));
local!([] Ordering => AnyOrdering, u8::ty());
local!([T: Scalar] Range<T> => AnyRange, Ty::local(vec![("start", T::ty()), ("end", T::ty())]));
local!([T: Scalar] RangeInclusive<T> => AnyRange, Ty::local(vec![("start", T::ty()), ("last", T::ty())]));

#[diagnostic::on_unimplemented(
    message = "device code can dereference `&T` and `&mut T`, not `{Self}`"
)]
pub trait Reference {
    type Target: ?Sized;
}
impl<T: ?Sized> Reference for &T {
    type Target = T;
}
impl<T: ?Sized> Reference for &mut T {
    type Target = T;
}

#[diagnostic::on_unimplemented(message = "device code can index arrays and slices, not `{Self}`")]
pub trait Indexable {
    type Item: DeviceValue;
}
impl<T: DeviceValue, const N: usize> Indexable for [T; N] {
    type Item = T;
}
impl<T: DeviceValue> Indexable for [T] {
    type Item = T;
}
impl<T: Indexable + ?Sized> Indexable for &T {
    type Item = T::Item;
}
impl<T: Indexable + ?Sized> Indexable for &mut T {
    type Item = T::Item;
}

#[diagnostic::on_unimplemented(
    message = "device code can loop over ranges of integers, arrays and slices, not `{Self}`"
)]
pub trait Iterable {}
impl<T: Indexable> Iterable for T {}
impl<T: Integer> Iterable for Range<T> {}
impl<T: Integer> Iterable for RangeInclusive<T> {}

/// What `==` and `<` can take.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "device code cannot compare values of `{Self}`",
    note = "it compares numbers, `bool`, tuples, arrays and `Option`s of those, and field-less enums",
    note = "dereference a reference, and compare a struct field by field"
)]
pub trait Comparable: DeviceValue + Copy + 'static {
    /// An enum's variants.
    const VARIANTS: &[Self] = &[];
}
impl<T: crate::Ordered> Comparable for T {}
impl<T: crate::Ordered> Comparable for Option<T> {}

/// What `as` can take.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "device code can cast numbers, `bool` and field-less enums, not `{Self}`"
)]
pub trait Castable {}
impl<T: Scalar> Castable for T {}
