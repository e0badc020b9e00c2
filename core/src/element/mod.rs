//! The types that vectors store and operators pass around.

mod float;
pub mod layout;
pub mod local;
mod order;
#[doc(hidden)]
pub mod relation;
mod scalar;

pub use float::Float;
use std::any::TypeId;

use impel_ir::Ty;
use layout::{Contents, record};
pub use order::{Ordered, append_order_bits};
pub use scalar::{IndexType, Integer, Num, Scalar};

/// Anything that device code can hold: an element, or a local such as a reference or an `Option`.
///
/// # Safety
/// `ty` describes the type truly.
#[diagnostic::on_unimplemented(
    message = "device code cannot hold a `{Self}`",
    note = "it takes numbers, `bool`, tuples, arrays, `Option`, references, types with `#[derive(Element)]`, and enums with `#[device]`"
)]
#[doc(hidden)]
pub unsafe trait DeviceValue {
    /// What its methods and patterns apply to: itself, or for a reference, that of its target.
    type Peeled: ?Sized;

    /// `Self`. A bound on this waits until a literal's type is settled, and so cannot sway it.
    type Itself;

    /// Whether it, or a part of it, is an enum with fields, whose padding depends on its value.
    const HOLDS_VARIANTS: bool = false;

    /// Whether the value is one machine word, with no padding, that can be stored atomically.
    const ONE_WORD: bool = false;

    fn ty() -> Ty;

    /// The type of the function that makes its tuple variant of this name, if it is an enum.
    fn constructor(_variant: &str) -> Option<TypeId> {
        None
    }

    /// What a constant of this type is made of.
    fn contents(&self) -> Contents {
        Contents::of_element(self)
    }
}

/// A value that is no reference, as a device function's type parameters must be.
#[doc(hidden)]
pub trait Owned: DeviceValue<Peeled = Self, Itself = Self> + Sized {}

impl<T: DeviceValue<Peeled = T, Itself = T>> Owned for T {}

/// A type that a [`Vector`](crate::Vector) can store on any system: `bool`, `char`, the integers
/// and floats, `Wrapping` integers, tuples of up to 12 elements, arrays, and structs and enums with
/// `#[derive(Element)]`, nested freely. `f16` and `bf16` need the feature `half`.
///
/// An element takes at least one byte, holds no pointer, and is valid when all its bytes are zero.
///
/// # Safety
/// Only the derive macro may implement this.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// fn first<P: ExecutionPolicy, T: Element>(exec: &P, items: &[T]) -> impel::Result<T> {
///     exec.upload(items)?.get(0)
/// }
///
/// assert_eq!(first(&Seq, &[(1u8, [2.0, 3.0])])?, (1, [2.0, 3.0]));
/// # Ok::<(), impel::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an impel element",
    note = "elements are numbers, `bool`, tuples, arrays and structs with `#[derive(Element)]`"
)]
pub unsafe trait Element:
    DeviceValue<Peeled = Self, Itself = Self> + Copy + Send + Sync + 'static
{
}

/// The arguments that placeholders stand for when this is the only one: a tuple's fields, or itself.
#[doc(hidden)]
pub trait Spread: Element {
    type Arguments: DeviceValue;
    const IS_TUPLE: bool = false;

    fn spread(self) -> Self::Arguments;
}

/// Fails the build for an element of no size, which C++ cannot lay out.
pub(crate) const fn assert_sized<T>() {
    const { assert!(size_of::<T>() > 0, "an impel element must take at least one byte") }
}

// SAFETY: `Ty::Array` is this type.
unsafe impl<T: DeviceValue, const N: usize> DeviceValue for [T; N] {
    type Peeled = Self;
    type Itself = Self;
    const HOLDS_VARIANTS: bool = T::HOLDS_VARIANTS;

    fn ty() -> Ty {
        assert_sized::<Self>();
        Ty::Array(Box::new(T::ty()), N)
    }

    fn contents(&self) -> Contents {
        Contents::of_items(self)
    }
}
// SAFETY: an array has the properties of its items.
unsafe impl<T: Element, const N: usize> Element for [T; N] {}

impl<T: Element, const N: usize> Spread for [T; N] {
    type Arguments = (Self,);

    #[inline]
    fn spread(self) -> (Self,) {
        (self,)
    }
}

/// Calls a macro with the type parameters and field numbers of each tuple size.
macro_rules! for_each_tuple {
    ($action:ident) => {
        $action!(A 0);
        $action!(A 0, B 1);
        $action!(A 0, B 1, C 2);
        $action!(A 0, B 1, C 2, D 3);
        $action!(A 0, B 1, C 2, D 3, E 4);
        $action!(A 0, B 1, C 2, D 3, E 4, F 5);
        $action!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $action!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
        $action!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8);
        $action!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9);
        $action!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10);
        $action!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11);
    };
}
pub(crate) use for_each_tuple;

macro_rules! tuple {
    ($($T:ident $i:tt),+) => {
        // SAFETY: the compiler supplies the offsets.
        unsafe impl<$($T: DeviceValue),+> DeviceValue for ($($T,)+) {
            type Peeled = Self;
            type Itself = Self;
            const HOLDS_VARIANTS: bool = $($T::HOLDS_VARIANTS)||+;

            fn ty() -> Ty {
                record::<Self>(&[$((stringify!($i), std::mem::offset_of!(Self, $i), $T::ty)),+])
            }

            fn contents(&self) -> Contents {
                Contents::Parts(vec![$(self.$i.contents()),+])
            }
        }
        // SAFETY: a tuple has the properties of its fields.
        unsafe impl<$($T: Element),+> Element for ($($T,)+) {}

        impl<$($T: Element),+> Spread for ($($T,)+) {
            type Arguments = Self;
            const IS_TUPLE: bool = true;

            #[inline]
            fn spread(self) -> Self {
                self
            }
        }
    };
}
for_each_tuple!(tuple);
