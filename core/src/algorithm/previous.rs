use super::compose::{Then, Unless, not};
use crate::backend::{BadIndex, Sequence, View, Visitor};
use crate::ir::{Builder, Node, Ty};
use crate::sealed::Sealed;
use crate::view::ViewExt;
use crate::{Element, Op, Result, op};

/// `(is_first, previous, item)` for each item. The first stands in for its own previous. Unlike
/// `pairs`, it stays in step with the view under it, and so keeps its alignment.
pub struct WithPrevious<V>(pub V);

impl<V: Sequence> Sequence for WithPrevious<V> {
    const SEALED: Sealed = Sealed;
    type Item = (bool, V::Item, V::Item);

    #[inline]
    fn len(&self) -> usize {
        self.0.len()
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
        Node::WithPrevious { item: Ty::of::<Self::Item>(), inner: Box::new(self.0.trace(builder)) }
    }
}

impl<V: View> View for WithPrevious<V> {
    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<Self::Item, BadIndex> {
        // SAFETY: the caller's promise, which for this view covers the item before.
        unsafe {
            let item = self.0.read(index)?;
            Ok(if index == 0 { (true, item, item) } else { (false, self.0.read(index - 1)?, item) })
        }
    }
}

/// Whether an item of `WithPrevious` starts a run of equal ones.
pub fn starts_run<T: Element>(
    equal: impl Op<(T, T), Output = bool>,
) -> impl Op<((bool, T, T),), Output = bool> {
    let guard = op!(|(is_first, previous, item): (bool, T, T)| (is_first, false, (previous, item)));
    Then(Then(guard, Unless(equal)), not())
}

/// Whether each key starts a run of equal ones.
pub fn heads<K: View>(
    keys: K,
    equal: impl Op<(K::Item, K::Item), Output = bool>,
) -> impl View<Item = bool> {
    WithPrevious(keys).map(starts_run(equal))
}
