//! The primitive elements.

use std::convert::identity;
use std::fmt::Debug;
use std::iter::{Product, Sum};
use std::num::Wrapping;
use std::ops::{
    Add, AddAssign, BitAnd, BitOr, BitXor, Div, DivAssign, Mul, MulAssign, Not, Rem, RemAssign,
    Sub, SubAssign,
};

use impel_ir::{ScalarTy, Ty};

use super::layout::record;
use super::relation::{Compare, which};
use super::{DeviceValue, Element, Ordered, Spread};

/// `bool`, an integer or a float. Sealed.
pub trait Scalar: Ordered + Debug + Default + Spread<Arguments = (Self,)> {}

/// An integer or a float. Sealed.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// fn sum_of_squares<T: Num>(items: &[T]) -> impel::Result<T> {
///     Seq.reduce(items.map(op!(|x: T| x * x)), T::ZERO, Plus)
/// }
///
/// assert_eq!((sum_of_squares(&[3, 4])?, sum_of_squares(&[0.5])?), (25, 0.25));
/// # Ok::<(), impel::Error>(())
/// ```
pub trait Num:
    Scalar
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    #[doc(hidden)]
    fn __plus(self, other: Self) -> Self;
    #[doc(hidden)]
    fn __minus(self, other: Self) -> Self;
    #[doc(hidden)]
    fn __times(self, other: Self) -> Self;
    #[doc(hidden)]
    fn __negate(self) -> Self;
    /// `self as U`. A 16-bit float converts to and from other types through `f32`.
    fn cast<U: Num>(self) -> U;

    // Every number widens exactly to one of these.
    #[doc(hidden)]
    fn __from_u128(value: u128) -> Self;
    #[doc(hidden)]
    fn __from_i128(value: i128) -> Self;
    #[doc(hidden)]
    fn __from_f64(value: f64) -> Self;
}

/// A signed or unsigned integer. Sealed.
pub trait Integer:
    Num
    + Ord
    + Compare<which::Ord>
    + Sum
    + Product
    + for<'a> Sum<&'a Self>
    + for<'a> Product<&'a Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    #[doc(hidden)]
    fn __shift_left(self, by: u32) -> Self;
    #[doc(hidden)]
    fn __shift_right(self, by: u32) -> Self;
}

/// The type of an index, offset or count: an integer of up to 64 bits. A negative one is an
/// error of the call that uses it. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot serve as an index",
    note = "indices are integers of up to 64 bits; convert others with `.map(op!(|i| i as usize))`"
)]
pub trait IndexType: Integer {
    /// A negative one becomes 2^63 or more.
    #[doc(hidden)]
    #[inline]
    fn __to_usize(self) -> usize {
        self.cast()
    }
}

macro_rules! primitive {
    ($t:ty, $ty:expr, |$it:ident| $order_bits:expr) => {
        // SAFETY: `$ty` names this type, which has no padding.
        unsafe impl DeviceValue for $t {
            type Peeled = Self;
            type Itself = Self;

            const ONE_WORD: bool = size_of::<$t>() <= 8;

            fn ty() -> Ty {
                Ty::Scalar($ty)
            }
        }
        // SAFETY: zero bytes are zero, or `false`.
        unsafe impl Element for $t {}
        impl<W> Compare<W> for $t {}
        impl Spread for $t {
            type Arguments = (Self,);

            #[inline]
            fn spread(self) -> (Self,) {
                (self,)
            }
        }
        impl Ordered for $t {
            const SEALED: crate::sealed::Sealed = crate::sealed::Sealed;
            const __IS_INTEGER: bool = !$ty.is_float();
            const __ORDER_BYTES: usize = size_of::<$t>();

            #[inline(always)]
            fn __order_bits(self) -> u128 {
                let $it = self;
                $order_bits
            }

            #[inline]
            #[allow(
                clippy::eq_op,
                clippy::bool_comparison,
                reason = "one body serves every scalar"
            )]
            fn __precedes<const NANS_LAST: bool>(self, other: Self) -> bool {
                let (nan, other_nan) = (self != self, other != other);
                (self < other) | if NANS_LAST { other_nan & !nan } else { nan & !other_nan }
            }
        }
    };
}

macro_rules! arithmetic {
    ($t:ty, $zero:expr, $one:expr, $plus:ident, $minus:ident, $times:ident, $negate:expr, $widen:ident, $Via:ty, $narrow:expr) => {
        impl Scalar for $t {}

        impl Num for $t {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const MIN: Self = <$t>::MIN;
            const MAX: Self = <$t>::MAX;

            #[inline]
            fn __plus(self, other: Self) -> Self {
                self.$plus(other)
            }
            #[inline]
            fn __minus(self, other: Self) -> Self {
                self.$minus(other)
            }
            #[inline]
            fn __times(self, other: Self) -> Self {
                self.$times(other)
            }
            #[inline]
            fn __negate(self) -> Self {
                $negate(self)
            }
            #[inline]
            fn cast<U: Num>(self) -> U {
                $widen!(self)
            }

            #[inline]
            fn __from_u128(value: u128) -> Self {
                $narrow(value as $Via)
            }

            #[inline]
            fn __from_i128(value: i128) -> Self {
                $narrow(value as $Via)
            }

            #[inline]
            fn __from_f64(value: f64) -> Self {
                $narrow(value as $Via)
            }
        }
    };
}

macro_rules! widen_integer {
    ($value:expr) => {
        if Self::MIN == 0 { U::__from_u128($value as u128) } else { U::__from_i128($value as i128) }
    };
}

macro_rules! widen_float {
    ($value:expr) => {
        U::__from_f64($value.into())
    };
}

macro_rules! integers {
    ($($t:ty),+) => {$(
        primitive!($t, ScalarTy::Int { bits: <$t>::BITS, signed: <$t>::MIN != 0 },
            |it| (it ^ <$t>::MIN) as u128 & u128::MAX >> (128 - <$t>::BITS));
        arithmetic!($t, 0, 1, wrapping_add, wrapping_sub, wrapping_mul, <$t>::wrapping_neg, widen_integer, $t, identity);

        impl Integer for $t {
            #[inline]
            fn __shift_left(self, by: u32) -> Self {
                self.wrapping_shl(by)
            }
            #[inline]
            fn __shift_right(self, by: u32) -> Self {
                self.wrapping_shr(by)
            }
        }
    )+};
}

macro_rules! float {
    ($t:ty, $ty:ident, $zero:expr, $one:expr, $Via:ty, $narrow:expr) => {
        primitive!($t, ScalarTy::$ty, |it| {
            // Each number lies its magnitude from the middle, where both zeros are.
            let (bits, middle) = (it.to_bits(), 1 << (8 * size_of::<$t>() - 1));
            let number = if bits < middle { bits | middle } else { bits.wrapping_neg() };
            if it.is_nan() { !0 } else { number }.into()
        });
        arithmetic!($t, $zero, $one, add, sub, mul, std::ops::Neg::neg, widen_float, $Via, $narrow);
    };
}

impl Scalar for bool {}

primitive!(bool, ScalarTy::Bool, |it| it.into());
primitive!(char, ScalarTy::unsigned(4), |it| it.into());
integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
float!(f32, F32, 0.0, 1.0, f32, identity);
float!(f64, F64, 0.0, 1.0, f64, identity);
#[cfg(feature = "half")]
float!(half::f16, F16, half::f16::ZERO, half::f16::ONE, f32, half::f16::from_f32);
#[cfg(feature = "half")]
float!(half::bf16, Bf16, half::bf16::ZERO, half::bf16::ONE, f32, half::bf16::from_f32);

impl IndexType for u8 {}
impl IndexType for u16 {}
impl IndexType for u32 {}
impl IndexType for u64 {}
impl IndexType for usize {}
impl IndexType for i8 {}
impl IndexType for i16 {}
impl IndexType for i32 {}
impl IndexType for i64 {}
impl IndexType for isize {}

// SAFETY: it is a transparent struct.
unsafe impl<T: Integer> DeviceValue for Wrapping<T> {
    type Peeled = Self;
    type Itself = Self;

    fn ty() -> Ty {
        record::<Self>(&[("0", 0, T::ty)])
    }
}

// SAFETY: it has the properties of its integer.
unsafe impl<T: Integer> Element for Wrapping<T> {}

impl<T: Integer> Spread for Wrapping<T> {
    type Arguments = (Self,);

    #[inline]
    fn spread(self) -> (Self,) {
        (self,)
    }
}

impl<T: Integer> Ordered for Wrapping<T> {
    const SEALED: crate::sealed::Sealed = crate::sealed::Sealed;
    const __ORDER_BYTES: usize = T::__ORDER_BYTES;

    #[inline(always)]
    fn __order_bits(self) -> u128 {
        self.0.__order_bits()
    }

    #[inline]
    fn __precedes<const NANS_LAST: bool>(self, other: Self) -> bool {
        self < other
    }
}
