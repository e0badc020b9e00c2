use super::relation::{Compare, which};
use super::{Element, for_each_tuple};
use crate::sealed::Sealed;

/// An element with impel's one order: a scalar, a `char`, a tuple or array of ordered elements, or a
/// type with `#[derive(Ordered)]`. Sealed.
///
/// Floats order as NumPy sorts them: the two zeros tie, and NaNs of either sign tie after every
/// number. Tuples, arrays and structs order lexicographically.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// fn median<T: Ordered>(items: &mut [T]) -> impel::Result<T> {
///     Seq.sort(&mut *items).map(|()| items[items.len() / 2])
/// }
///
/// assert_eq!(median(&mut [f32::NAN, 2.0, 1.0])?, 2.0);
/// # Ok::<(), impel::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no built-in order",
    note = "scalars, tuples and arrays have one, and a struct may derive `Ordered`; or compare in an operator of your own"
)]
pub trait Ordered:
    Element + PartialOrd + Compare<which::PartialEq> + Compare<which::PartialOrd>
{
    #[doc(hidden)]
    const SEALED: Sealed;

    /// Whether it is an integer or a `bool`.
    #[doc(hidden)]
    const __IS_INTEGER: bool = false;

    /// The size of its scalars together.
    #[doc(hidden)]
    const __ORDER_BYTES: usize;

    /// A number of that size that ascends as `Less` does, if it fits.
    #[doc(hidden)]
    fn __order_bits(self) -> u128;

    /// A strict weak order, with NaNs after every number or before.
    #[doc(hidden)]
    fn __precedes<const NANS_LAST: bool>(self, other: Self) -> bool;
}

#[doc(hidden)]
#[inline(always)]
pub fn append_order_bits<T: Ordered>(bits: u128, part: T) -> u128 {
    bits.unbounded_shl(8 * T::__ORDER_BYTES.min(16) as u32) | part.__order_bits()
}

macro_rules! return_unless_tied {
    ($a:expr, $b:expr) => {
        if $a.__precedes::<NANS_LAST>($b) {
            return true;
        } else if $b.__precedes::<NANS_LAST>($a) {
            return false;
        }
    };
}

impl<T: Ordered, const N: usize> Ordered for [T; N] {
    const SEALED: Sealed = Sealed;
    const __ORDER_BYTES: usize = N * T::__ORDER_BYTES;

    #[inline(always)]
    fn __order_bits(self) -> u128 {
        if const { size_of::<T>() == 1 && N <= 16 } {
            let mut bytes = [0; 16];
            for (byte, item) in bytes.iter_mut().zip(&self) {
                *byte = item.__order_bits() as u8;
            }
            return u128::from_be_bytes(bytes).unbounded_shr(8 * 16usize.saturating_sub(N) as u32);
        }
        self.into_iter().fold(0, append_order_bits)
    }

    #[inline]
    fn __precedes<const NANS_LAST: bool>(self, other: Self) -> bool {
        for (a, b) in self.into_iter().zip(other) {
            return_unless_tied!(a, b);
        }
        false
    }
}

macro_rules! tuple {
    ($($T:ident $i:tt),+) => {
        impl<$($T: Ordered),+> Ordered for ($($T,)+) {
            const SEALED: Sealed = Sealed;
            const __ORDER_BYTES: usize = 0 $(+ $T::__ORDER_BYTES)+;

            #[inline(always)]
            fn __order_bits(self) -> u128 {
                let bits = 0;
                $(let bits = append_order_bits(bits, self.$i);)+
                bits
            }

            #[inline]
            fn __precedes<const NANS_LAST: bool>(self, other: Self) -> bool {
                $(return_unless_tied!(self.$i, other.$i);)+
                false
            }
        }
    };
}
for_each_tuple!(tuple);
