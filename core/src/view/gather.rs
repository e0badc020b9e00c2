use super::{IntoView, On, Sequence, View};
use crate::backend::{BadIndex, Visitor};
use crate::ir::{Builder, Node};
use crate::sealed::Sealed;
use crate::{IndexType, Result};

/// The view of [`gather`]. It is no output, since repeated indices would race.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let view: impel::view::Gather<_, _> = gather(&[5, 6], &[1u8, 1, 0]);
/// assert_eq!(Seq.collect(view)?.as_slice(), [6, 6, 5]);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Gather<V, I> {
    source: V,
    indices: I,
}

/// `source[indices[i]]` for each `i`. An index past the end of `source` is an
/// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) error of the call that reads it.
///
/// ```
/// # use impel_core as impel;
/// use impel::prelude::*;
///
/// let picked = Seq.collect(gather(&[10, 20, 30], &[2u8, 0, 2]))?;
/// assert_eq!(picked.to_vec()?, [30, 10, 30]);
/// # Ok::<(), impel::Error>(())
/// ```
#[doc(alias = "permutation_iterator")]
pub fn gather<V, I>(source: V, indices: I) -> Gather<V::View, I::View>
where
    V: IntoView,
    I: IntoView<Item: IndexType>,
{
    Gather { source: source.into_view(), indices: indices.into_view() }
}

impl<V: Sequence, I: Sequence<Item: IndexType>> Sequence for Gather<V, I> {
    const SEALED: Sealed = Sealed;
    type Item = V::Item;

    #[inline]
    fn len(&self) -> usize {
        self.indices.len()
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.source.visit(visitor);
        self.indices.visit(visitor);
        visitor.value(&self.source.len());
    }

    fn check(&self) -> Result<()> {
        self.source.check().and(self.indices.check())
    }

    #[inline]
    fn prefetch(&self, first: usize, count: usize) {
        self.indices.prefetch(first, count);
    }

    fn trace(&self, builder: &Builder) -> Node {
        Node::Gather {
            source: Box::new(self.source.trace(builder)),
            indices: Box::new(self.indices.trace(builder)),
            source_len: builder.param::<usize>(),
        }
    }
}

impl<V: View, I: View<Item: IndexType>> View for Gather<V, I> {
    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<V::Item, BadIndex> {
        // SAFETY: the caller's promise.
        let index = unsafe { self.indices.read(index)? }.__to_usize();
        BadIndex::check(index, self.source.len())?;
        // SAFETY: the caller's promise, and the check above.
        unsafe { self.source.read(index) }
    }
}

impl<S, V: On<S>, I: On<S>> On<S> for Gather<V, I> {}
