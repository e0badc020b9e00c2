use impel_ir::Node;

use super::{IntoView, Sequence, Sink, SpareBuffers, View};
use crate::element::{DeviceValue, for_each_tuple};
use crate::error::BadIndex;
use crate::memory::Visitor;
use crate::sealed::Sealed;
use crate::system::On;
use crate::trace::Builder;
use crate::{Error, Result};

/// The view of [`zip`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Zip<Parts>(pub(crate) Parts);

/// A tuple of things that become views.
#[diagnostic::on_unimplemented(
    message = "`zip` takes a tuple of up to 12 inputs or outputs, not `{Self}`",
    note = "borrow each vector: `zip((&a, &b))`"
)]
pub trait IntoViews {
    type Views;

    fn into_views(self) -> Self::Views;
}

/// Tuples of the items at each position of up to 12 equally long sequences. It is an output if
/// they all are.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let products = zip((&[1, 2, 3], &[4, 5, 6])).map(op!(|(a, b)| a * b));
/// assert_eq!(Seq.reduce(products, 0, Plus)?, 32);
/// # Ok::<(), impel::Error>(())
/// ```
#[doc(alias = "zip_iterator", alias = "inner_product")]
pub fn zip<Parts: IntoViews>(parts: Parts) -> Zip<Parts::Views> {
    Zip(parts.into_views())
}

macro_rules! zip {
    ($($V:ident $i:tt),+) => {
        impl<$($V: IntoView),+> IntoViews for ($($V,)+) {
            type Views = ($($V::View,)+);

            #[inline]
            fn into_views(self) -> Self::Views {
                ($(self.$i.into_view(),)+)
            }
        }

        impl<$($V: Sequence),+> Sequence for Zip<($($V,)+)> {
            const SEALED: Sealed = Sealed;
            const ANY_LEN: bool = $($V::ANY_LEN)&&+;
            type Item = ($($V::Item,)+);

            #[inline]
            fn len(&self) -> usize {
                $(if !$V::ANY_LEN {
                    return self.0.$i.len();
                })+
                usize::MAX
            }

            fn visit(&self, visitor: &mut impl Visitor) {
                $(self.0.$i.visit(visitor);)+
            }

            fn check(&self) -> Result<()> {
                $(self.0.$i.check()?;)+
                $(if !$V::ANY_LEN {
                    Error::unless_same_len(concat!("part ", $i, " of a zip"), self.len(), self.0.$i.len())?;
                })+
                Ok(())
            }

            #[inline]
            fn prefetch(&self, first: usize, count: usize) {
                $(self.0.$i.prefetch(first, count);)+
            }

            fn trace(&self, builder: &Builder) -> Node {
                Node::Zip { item: <Self::Item as DeviceValue>::ty(), parts: vec![$(self.0.$i.trace(builder)),+] }
            }
        }

        impl<$($V: View),+> View for Zip<($($V,)+)> {
            type Lent<'a> = ($($V::Lent<'a>,)+);

            #[inline(always)]
            unsafe fn lend<'a>(&self, index: usize) -> Result<Self::Lent<'a>, BadIndex> {
                // SAFETY: the caller has the item at this index to itself; the parts are equally long.
                unsafe { Ok(($(self.0.$i.lend(index)?,)+)) }
            }

            fn lent_parts(&self) -> impl Sink<Item = Self::Item> {
                Zip(($(self.0.$i.lent_parts(),)+))
            }

            #[inline(always)]
            unsafe fn read(&self, index: usize) -> Result<Self::Item, BadIndex> {
                // SAFETY: the caller's index is below our length; the parts are equally long.
                unsafe { Ok(($(self.0.$i.read(index)?,)+)) }
            }
        }

        impl<$($V: Sink),+> Sink for Zip<($($V,)+)> {
            const ATOMIC: bool = Self::ANY_LEN;
            const SPARE_BYTES: usize = 0 $(+ $V::SPARE_BYTES)+;
            type Spare = Zip<($($V::Spare,)+)>;

            unsafe fn spare(buffers: &mut SpareBuffers,  len: usize) -> Result<Self::Spare> {
                // SAFETY: the caller writes each spare item, and so each part of it, before it reads it.
                unsafe { Ok(Zip(($($V::spare(buffers, len)?,)+))) }
            }

            #[inline(always)]
            unsafe fn write(&self, index: usize, item: Self::Item) {
                // SAFETY: the caller has the item at this index to itself; the parts are equally long.
                unsafe { $(self.0.$i.write(index, item.$i);)+ }
            }

            #[inline(always)]
            unsafe fn write_atomic(&self, index: usize, item: Self::Item) {
                // SAFETY: the caller's index is in bounds; an atomic zip stores nothing.
                unsafe { self.write(index, item) }
            }
        }

        impl<S, $($V: On<S>),+> On<S> for Zip<($($V,)+)> {}
    };
}
for_each_tuple!(zip);
