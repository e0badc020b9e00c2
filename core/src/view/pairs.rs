use super::{On, Sequence, View};
use crate::Result;
use crate::backend::{BadIndex, Visitor};
use crate::ir::{Builder, Node, Ty};
use crate::sealed::Sealed;

/// The view of [`ViewExt::pairs`](super::ViewExt::pairs).
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let view: impel::view::Pairs<_> = counting(0..3).pairs();
/// assert_eq!(Seq.collect(view)?.as_slice(), [(0, 1), (1, 2)]);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Pairs<V>(pub(super) V);

impl<V: Sequence> Sequence for Pairs<V> {
    const SEALED: Sealed = Sealed;
    type Item = (V::Item, V::Item);

    #[inline]
    fn len(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    #[inline]
    fn prefetch(&self, first: usize, count: usize) {
        self.0.prefetch(first, count);
    }

    fn trace(&self, builder: &Builder) -> Node {
        Node::Pairs { item: Ty::of::<Self::Item>(), inner: Box::new(self.0.trace(builder)) }
    }
}

impl<V: View> View for Pairs<V> {
    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<Self::Item, BadIndex> {
        // SAFETY: the caller's promise; the inner view is one longer.
        unsafe { Ok((self.0.read(index)?, self.0.read(index + 1)?)) }
    }
}

impl<S, V: On<S>> On<S> for Pairs<V> {}
