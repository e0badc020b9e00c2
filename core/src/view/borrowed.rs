use super::{On, spare_like};
use crate::backend::{BadIndex, Sequence, Sink, Span, View, Visitor};
use crate::internal::{Exact, Radix};
use crate::ir::{Builder, Node, Sym};
use crate::sealed::Sealed;
use crate::{Op, OpOn, Result};

/// A view or an operator that is lent to a call; see [`Sequence::by_ref`] and [`OpOn::by_ref`].
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let mut items = counting(1..4);
/// let lent: impel::view::Borrowed<_> = items.by_ref();
/// assert_eq!(Seq.reduce(lent, 0, Plus)?, 6);
/// # Ok::<(), impel::Error>(())
/// ```
#[must_use]
pub struct Borrowed<'a, T>(pub(crate) &'a T);

/// Lends a view for reading alone, which a shared borrow allows.
#[inline]
pub fn read_only<V: View>(view: &V) -> impl View<Item = V::Item> {
    Borrowed(view)
}

impl<S, V: On<S>> On<S> for Borrowed<'_, V> {}

impl<S, A, F: OpOn<S, A>> OpOn<S, A> for Borrowed<'_, F> {
    const SEALED: Sealed = Sealed;
}

impl<V: Sequence> Sequence for Borrowed<'_, V> {
    const SEALED: Sealed = Sealed;
    const ANY_LEN: bool = V::ANY_LEN;
    type Item = V::Item;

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
    fn as_span(&self) -> Option<Span<'_>> {
        self.0.as_span()
    }

    #[inline]
    fn prefetch(&self, first: usize, count: usize) {
        self.0.prefetch(first, count);
    }

    fn trace(&self, builder: &Builder) -> Node {
        self.0.trace(builder)
    }
}

impl<V: View> View for Borrowed<'_, V> {
    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<V::Item, BadIndex> {
        // SAFETY: the caller's promise.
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
        // SAFETY: the caller's promise.
        unsafe { self.0.write(index, item) }
    }

    #[inline(always)]
    unsafe fn write_atomic(&self, index: usize, item: O::Item) {
        // SAFETY: the caller's promise.
        unsafe { self.0.write_atomic(index, item) }
    }
}

impl<A, F: Op<A>> Op<A> for Borrowed<'_, F> {
    const SEALED: Sealed = Sealed;
    const EXACT: Option<Exact> = F::EXACT;
    const RADIX: Option<Radix> = F::RADIX;
    type Output = F::Output;

    #[inline(always)]
    fn order_bits(arguments: A) -> u128 {
        F::order_bits(arguments)
    }

    #[inline(always)]
    unsafe fn apply(&self, arguments: A) -> F::Output {
        // SAFETY: the caller's promise.
        unsafe { self.0.apply(arguments) }
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn trace(&self, builder: &Builder, arguments: Sym<A>) -> Sym<F::Output> {
        self.0.trace(builder, arguments)
    }
}
