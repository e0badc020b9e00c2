//! Views that pass each item through an operator.

use std::marker::PhantomData;

use impel_ir::Node;

use super::{Sequence, Sink, View};
use crate::error::BadIndex;
use crate::op::trace_function;
use crate::system::On;
use crate::trace::Builder;
use crate::{Element, Op, OpOn, Result};

/// The view of [`ViewExt::map`](super::ViewExt::map).
#[derive(Clone, Copy)]
#[must_use]
pub struct Map<V, F> {
    pub(crate) inner: V,
    pub(crate) op: F,
}

impl<V: Sequence, F: Op<(V::Item,)>> Sequence for Map<V, F> {
    crate::op::holds!(inner, op);
    super::in_step_with!(inner);
    type Item = F::Output;

    fn trace(&self, builder: &Builder) -> Node {
        Node::Map {
            inner: Box::new(self.inner.trace(builder)),
            op: trace_function(builder, &self.op),
        }
    }
}

impl<V: View, F: Op<(V::Item,)>> View for Map<V, F> {
    super::lent_by_value!();

    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<F::Output, BadIndex> {
        // SAFETY: the inner view has our length, and the caller can address it and the captures.
        unsafe { Ok(self.op.apply((self.inner.read(index)?,))) }
    }
}

impl<S, V: Sequence + On<S>, F: OpOn<S, (V::Item,)>> On<S> for Map<V, F> {}

/// The output of [`SinkExt::map_output`](super::SinkExt::map_output), which takes items of `T`.
#[must_use]
pub struct MapOutput<O, F, T> {
    pub(super) inner: O,
    pub(super) op: F,
    pub(super) item: PhantomData<T>,
}

impl<O: Sequence, F: Op<(T,), Output = O::Item>, T: Element> Sequence for MapOutput<O, F, T> {
    crate::op::holds!(inner, op);
    super::in_step_with!(inner);
    const ANY_LEN: bool = O::ANY_LEN;
    type Item = T;

    fn trace(&self, builder: &Builder) -> Node {
        Node::MapOutput {
            inner: Box::new(self.inner.trace(builder)),
            op: trace_function(builder, &self.op),
        }
    }
}

impl<O: Sink, F: Op<(T,), Output = O::Item>, T: Element> Sink for MapOutput<O, F, T> {
    const ATOMIC: bool = O::ATOMIC;
    super::spare_like!(super::SliceMut<'static, T, crate::Host>);

    #[inline(always)]
    unsafe fn write(&self, index: usize, item: T) {
        // SAFETY: the inner view has our length, and the caller can address it and the captures.
        unsafe { self.inner.write(index, self.op.apply((item,))) }
    }

    #[inline(always)]
    unsafe fn write_atomic(&self, index: usize, item: T) {
        // SAFETY: the inner view has our length, and the caller can address it and the captures.
        unsafe { self.inner.write_atomic(index, self.op.apply((item,))) }
    }
}

impl<S, O: On<S>, F: OpOn<S, (T,)>, T> On<S> for MapOutput<O, F, T> {}
