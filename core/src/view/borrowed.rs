use impel_ir::Node;

use super::{Borrowed, Sequence, Sink, View, spare_like};
use crate::Result;
use crate::error::BadIndex;
use crate::memory::Span;
use crate::system::On;
use crate::trace::Builder;

/// Lends a view for reading alone, which a shared borrow allows.
#[inline]
pub fn read_only<V: View>(view: &V) -> impl View<Item = V::Item> {
    Borrowed(view)
}

impl<S, V: On<S>> On<S> for Borrowed<'_, V> {}

impl<V: Sequence> Sequence for Borrowed<'_, V> {
    crate::op::holds!(0);
    super::in_step_with!(0);
    const ANY_LEN: bool = V::ANY_LEN;
    type Item = V::Item;

    #[inline]
    fn as_span(&self) -> Option<Span<'_>> {
        self.0.as_span()
    }

    fn trace(&self, builder: &Builder) -> Node {
        self.0.trace(builder)
    }
}

impl<V: View> View for Borrowed<'_, V> {
    type Lent<'a> = V::Lent<'a>;

    #[inline(always)]
    unsafe fn lend<'a>(&self, index: usize) -> Result<Self::Lent<'a>, BadIndex> {
        // SAFETY: the lender has our length and memory, for which the caller answers.
        unsafe { self.0.lend(index) }
    }

    fn lent_parts(&self) -> impl Sink<Item = V::Item> {
        self.0.lent_parts()
    }

    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<V::Item, BadIndex> {
        // SAFETY: the lender has our length and memory, for which the caller answers.
        unsafe { self.0.read(index) }
    }
}

impl<O: Sink> Sink for Borrowed<'_, O> {
    const ATOMIC: bool = O::ATOMIC;
    spare_like!(O);

    #[inline(always)]
    fn place(&self, index: usize) -> Option<*mut O::Item> {
        self.0.place(index)
    }

    #[inline(always)]
    unsafe fn write(&self, index: usize, item: O::Item) {
        // SAFETY: the lender has our length and memory, for which the caller answers.
        unsafe { self.0.write(index, item) }
    }

    #[inline(always)]
    unsafe fn write_atomic(&self, index: usize, item: O::Item) {
        // SAFETY: the lender has our length and memory, for which the caller answers.
        unsafe { self.0.write_atomic(index, item) }
    }
}
