use impel_ir::Node;

use super::{IntoView, Sequence, View};
use crate::error::BadIndex;
use crate::system::On;
use crate::trace::Builder;
use crate::{IndexType, Num, Result};

/// The view of [`gather`]. It is no output, since repeated indices would race.
#[derive(Clone, Copy)]
#[must_use]
pub struct Gather<V, I> {
    source: V,
    indices: I,
}

/// `source[indices[i]]` for each `i`. An index outside `source` is an
/// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) error of the call that reads it.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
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

impl<V: Sequence, I: Sequence<Item: IndexType>> Gather<V, I> {
    /// The bound on an index. No negative one is below it, however long the source.
    #[inline(always)]
    fn reach(&self) -> usize {
        let is_signed = I::Item::MIN < I::Item::ZERO;
        self.source.len().min(if is_signed { 1 << 63 } else { usize::MAX })
    }
}

impl<V: Sequence, I: Sequence<Item: IndexType>> Sequence for Gather<V, I> {
    crate::op::holds!(source, indices; |it| it.reach());
    super::in_step_with!(indices);
    type Item = V::Item;

    fn trace(&self, builder: &Builder) -> Node {
        Node::Gather {
            source: Box::new(self.source.trace(builder)),
            indices: Box::new(self.indices.trace(builder)),
            source_len: builder.param::<usize>(),
        }
    }
}

impl<V: View, I: View<Item: IndexType>> View for Gather<V, I> {
    super::lent_by_value!();

    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<V::Item, BadIndex> {
        // SAFETY: the caller's index is below our length, which is that of the indices.
        let index = unsafe { self.indices.read(index)? }.__to_usize();
        BadIndex::check(index, self.reach())?;
        // SAFETY: the caller can address the source, and the index was just checked.
        unsafe { self.source.read(index) }
    }
}

impl<S, V: On<S>, I: On<S>> On<S> for Gather<V, I> {}
