use impel_ir::Node;

use super::{Axis, Places, Sequence, View};
use crate::error::BadIndex;
use crate::memory::Visitor;

use crate::sealed::Sealed;
use crate::system::On;
use crate::trace::Builder;
use crate::{Error, Result};

/// The view of [`Axis::broadcast`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Broadcast<V> {
    per_line: V,
    axis: Axis,
    len: usize,
    places: Places,
}

impl<V> Broadcast<V> {
    pub(super) fn new(axis: Axis, per_line: V) -> Self {
        let lines = axis.checked().unwrap_or_default();
        Self { per_line, axis, len: lines.items(), places: lines.into() }
    }
}

impl<V: Sequence> Sequence for Broadcast<V> {
    const SEALED: Sealed = Sealed;
    type Item = V::Item;

    #[inline]
    fn len(&self) -> usize {
        self.len
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.per_line.visit(visitor);
        self.places.stretches(self.len).visit(visitor);
    }

    fn check(&self) -> Result<()> {
        let lines = self.per_line.check().and(self.axis.checked())?;
        Error::unless_same_len("the sequence to broadcast", lines.count(), self.per_line.len())
    }

    fn trace(&self, builder: &Builder) -> Node {
        Node::Repeat {
            inner: Box::new(self.per_line.trace(builder)),
            stretches: Box::new(self.places.stretches(self.len).trace(builder)),
        }
    }
}

impl<V: View> View for Broadcast<V> {
    super::lent_by_value!();

    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<V::Item, BadIndex> {
        // SAFETY: the caller's index is on one of the lines, and `check` has found a value for each.
        unsafe { self.per_line.read(self.places.stretches(self.len).read(index)?.0) }
    }
}

impl<S, V: On<S>> On<S> for Broadcast<V> {}
