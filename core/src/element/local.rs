//! What device code can hold but memory cannot.

use std::cmp;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic;

use impel_ir::Ty;

use super::DeviceValue;
use super::layout::{Contents, local_enum};
use crate::{Integer, Scalar};

macro_rules! local {
    ([$($generics:tt)*] $Local:ty => $Peeled:ty, $ty:expr, |$it:pat_param| $contents:expr) => {
        // SAFETY: no local is laid out in memory that the host reads, but for a captured slice.
        unsafe impl<$($generics)*> DeviceValue for $Local {
            type Peeled = $Peeled;
            type Itself = Self;

            fn ty() -> Ty {
                $ty
            }

            fn contents(&self) -> Contents {
                let $it = self;
                $contents
            }
        }
    };
}

local!([] () => Self, Ty::Unit, |_| Contents::Parts(Vec::new()));
local!([T: DeviceValue] &T => T::Peeled, Ty::Ref(Box::new(T::ty())), |it| Contents::Parts(vec![T::contents(it)]));
local!([T: DeviceValue] &mut T => T::Peeled, Ty::Ref(Box::new(T::ty())), |_| Contents::Shared);
local!([T: DeviceValue] &[T] => [T], Ty::Slice(Box::new(T::ty())), |it| Contents::of_items(it));
local!([T: DeviceValue] &mut [T] => [T], Ty::Slice(Box::new(T::ty())), |_| Contents::Shared);
local!([T: DeviceValue] Option<T> => Self,
    local_enum(Ty::BOOL, &[("None", 0, &[]), ("Some", 1, &[("0", T::ty)])]),
    |it| Contents::Variant(if it.is_some() { "Some" } else { "None" }, it.iter().map(T::contents).collect()));
local!([T: DeviceValue, E: DeviceValue] Result<T, E> => Self,
    local_enum(Ty::BOOL, &[("Ok", 1, &[("0", T::ty)]), ("Err", 0, &[("0", E::ty)])]),
    |it| Contents::Variant(if it.is_ok() { "Ok" } else { "Err" }, vec![it.as_ref().map_or_else(E::contents, T::contents)]));
local!([] atomic::Ordering => Self, u8::ty(), |&it| (it as u8).contents());
local!([] cmp::Ordering => Self, i8::ty(), |&it| (it as i8).contents());
local!([T: Primitive] Range<T> => Self,
    Ty::local(vec![("start", T::ty()), ("end", T::ty())]), |it| (it.start, it.end).contents());
local!([T: Primitive] RangeInclusive<T> => Self,
    Ty::local(vec![("start", T::ty()), ("last", T::ty())]), |it| (*it.start(), *it.end()).contents());

#[diagnostic::on_unimplemented(
    message = "device code can dereference `&T` and `&mut T`, not `{Self}`"
)]
pub trait Reference {
    type Target: ?Sized;
}

/// The type of a place. Device code has no unsized values, so a reference stands for a slice.
pub trait Place {
    type Held;
}

impl<T> Place for T {
    type Held = T;
}

impl<T: 'static> Place for [T] {
    type Held = &'static [T];
}

impl<T: ?Sized> Reference for &T {
    type Target = T;
}

impl<T: ?Sized> Reference for &mut T {
    type Target = T;
}

#[diagnostic::on_unimplemented(
    message = "device code can do this with arrays and slices, not `{Self}`"
)]
pub trait Indexable {}

impl<T: DeviceValue, const N: usize> Indexable for [T; N] {}
impl<T: DeviceValue> Indexable for [T] {}
impl<T: Indexable + ?Sized> Indexable for &T {}
impl<T: Indexable + ?Sized> Indexable for &mut T {}

#[diagnostic::on_unimplemented(
    message = "device code can loop over ranges of integers, arrays and slices, not `{Self}`"
)]
pub trait Iterable {}

impl<T: Indexable> Iterable for T {}
impl<T: Integer> Iterable for Range<T> {}
impl<T: Integer> Iterable for RangeInclusive<T> {}

/// What `as` can give, and a range can hold.
#[diagnostic::on_unimplemented(
    message = "device code has this for numbers, `bool` and `char`, not for `{Self}`"
)]
pub trait Primitive: crate::Element {}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Primitive for T {}
impl Primitive for char {}

/// What `as` can take.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "device code can cast numbers, `bool`, `char` and field-less enums that are elements, not `{Self}`"
)]
pub trait Castable {}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Castable for T {}
impl Castable for char {}
impl Castable for cmp::Ordering {}
