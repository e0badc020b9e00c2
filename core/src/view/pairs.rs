use std::marker::PhantomData;

use impel_ir::{Neighbour, Node};

use super::{Sequence, View, ViewExt};
use crate::element::DeviceValue;
use crate::error::BadIndex;
use crate::op::compose::{Then, Unless, not};
use crate::system::On;
use crate::trace::Builder;
use crate::{Element, Op, Result, op};

/// The view of [`ViewExt::pairs`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Pairs<V, With = Next>(pub(super) V, pub(super) PhantomData<With>);

/// Which neighbour each item is paired with.
pub trait Direction: Sync {
    const WITH: Neighbour;
    type Pair<T: Element>: Element;
}

#[derive(Clone, Copy)]
pub enum Next {}

impl Direction for Next {
    const WITH: Neighbour = Neighbour::Next;
    type Pair<T: Element> = (T, T);
}

pub enum Previous {}

impl Direction for Previous {
    const WITH: Neighbour = Neighbour::Previous;
    type Pair<T: Element> = (T, T, bool);
}

/// `(previous, item, is_first)` for each item. The first stands in for its own previous. Unlike
/// `pairs`, it stays in step with the view under it, and so keeps its alignment.
pub fn with_previous<V>(view: V) -> Pairs<V, Previous> {
    Pairs(view, PhantomData)
}

impl<V: Sequence, With: Direction> Sequence for Pairs<V, With> {
    crate::op::holds!(0);
    type Item = With::Pair<V::Item>;

    #[inline]
    fn len(&self) -> usize {
        self.0.len().saturating_sub(matches!(With::WITH, Neighbour::Next).into())
    }

    #[inline]
    fn prefetch(&self, first: usize, count: usize) {
        self.0.prefetch(first, count);
    }

    fn trace(&self, builder: &Builder) -> Node {
        let (item, inner) = (<Self::Item as DeviceValue>::ty(), Box::new(self.0.trace(builder)));
        Node::Pairs { item, inner, with: With::WITH }
    }
}

impl<V: View> View for Pairs<V> {
    super::lent_by_value!();

    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<Self::Item, BadIndex> {
        // SAFETY: the inner view is one longer than this one.
        unsafe { Ok((self.0.read(index)?, self.0.read(index + 1)?)) }
    }
}

impl<V: View> View for Pairs<V, Previous> {
    super::lent_by_value!();

    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<Self::Item, BadIndex> {
        // SAFETY: the inner view is as long, and those who read this one leave the item before alone.
        unsafe {
            let item = self.0.read(index)?;
            Ok(if index == 0 { (item, item, true) } else { (self.0.read(index - 1)?, item, false) })
        }
    }
}

impl<S, V: On<S>> On<S> for Pairs<V> {}

/// Whether an item of `with_previous` starts a run of equal ones.
pub fn starts_run<T: Element>(
    equal: impl Op<(T, T), Output = bool>,
) -> impl Op<((T, T, bool),), Output = bool> {
    let guard = op!(|(previous, item, is_first): (T, T, bool)| (is_first, false, (previous, item)));
    Then(Then(guard, Unless(equal)), not())
}

/// Whether each key starts a run of equal ones.
pub fn heads<K: View>(
    keys: K,
    equal: impl Op<(K::Item, K::Item), Output = bool>,
) -> impl View<Item = bool> {
    with_previous(keys).map(starts_run(equal))
}
