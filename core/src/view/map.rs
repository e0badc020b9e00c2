//! Views that pass each item through an operator.

use std::marker::PhantomData;

use super::{On, Sequence, Sink, View};
use crate::backend::{BadIndex, Visitor};
use crate::ir::{Builder, Node};
use crate::sealed::Sealed;
use crate::{Element, Op, OpOn, Result};

/// The view of [`ViewExt::map`](super::ViewExt::map).
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let view: impel::view::Map<_, _> = counting(0..3).map(op!(|x| x * 2));
/// assert_eq!(Seq.collect(view)?.as_slice(), [0, 2, 4]);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Map<V, F> {
    pub(crate) inner: V,
    pub(crate) op: F,
}

impl<V: Sequence, F: Op<(V::Item,)>> Sequence for Map<V, F> {
    const SEALED: Sealed = Sealed;
    type Item = F::Output;

    #[inline]
    fn len(&self) -> usize {
        self.inner.len()
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.inner.visit(visitor);
        self.op.visit(visitor);
    }

    fn check(&self) -> Result<()> {
        self.inner.check().and(self.op.check())
    }

    #[inline]
    fn prefetch(&self, first: usize, count: usize) {
        self.inner.prefetch(first, count);
    }

    fn trace(&self, builder: &Builder) -> Node {
        Node::Map { inner: Box::new(self.inner.trace(builder)), op: builder.operator(&self.op) }
    }
}

impl<V: View, F: Op<(V::Item,)>> View for Map<V, F> {
    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<F::Output, BadIndex> {
        // SAFETY: the caller's promise.
        unsafe { Ok(self.op.apply((self.inner.read(index)?,))) }
    }
}

impl<S, V: Sequence + On<S>, F: OpOn<S, (V::Item,)>> On<S> for Map<V, F> {}

/// The output of [`SinkExt::map_output`](super::SinkExt::map_output), which takes items of `T`.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let mut halves = vec![0; 2];
/// let output: impel::view::MapOutput<_, _, i32> = halves.map_output(op!(|x: i32| x / 2));
/// Seq.copy(&[4, 6], output)?;
/// assert_eq!(halves, [2, 3]);
/// # Ok::<(), impel::Error>(())
/// ```
#[must_use]
pub struct MapOutput<O, F, T> {
    pub(super) inner: O,
    pub(super) op: F,
    pub(super) item: PhantomData<T>,
}

impl<O: Sequence, F: Op<(T,), Output = O::Item>, T: Element> Sequence for MapOutput<O, F, T> {
    const SEALED: Sealed = Sealed;
    const ANY_LEN: bool = O::ANY_LEN;
    type Item = T;

    #[inline]
    fn len(&self) -> usize {
        self.inner.len()
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.inner.visit(visitor);
        self.op.visit(visitor);
    }

    fn check(&self) -> Result<()> {
        self.inner.check().and(self.op.check())
    }

    #[inline]
    fn prefetch(&self, first: usize, count: usize) {
        self.inner.prefetch(first, count);
    }

    fn trace(&self, builder: &Builder) -> Node {
        Node::MapOutput {
            inner: Box::new(self.inner.trace(builder)),
            op: builder.operator(&self.op),
        }
    }
}

impl<O: Sink, F: Op<(T,), Output = O::Item>, T: Element> Sink for MapOutput<O, F, T> {
    const ATOMIC: bool = O::ATOMIC;
    super::spare_like!(super::SliceMut<'static, T, crate::Host>);

    #[inline(always)]
    unsafe fn write(&self, index: usize, item: T) {
        // SAFETY: the caller's promise.
        unsafe { self.inner.write(index, self.op.apply((item,))) }
    }

    #[inline(always)]
    unsafe fn write_atomic(&self, index: usize, item: T) {
        // SAFETY: the caller's promise.
        unsafe { self.inner.write_atomic(index, self.op.apply((item,))) }
    }
}

impl<S, O: On<S>, F: OpOn<S, (T,)>, T> On<S> for MapOutput<O, F, T> {}
