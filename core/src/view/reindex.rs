//! Views that pick the items of another by a one-to-one rule, and so serve as outputs too.

use std::ops::{Bound, Range, RangeBounds};

use impel_ir::Node;

use super::{Sequence, Sink, View};
use crate::error::BadIndex;
use crate::memory::{Span, Visitor};
use crate::sealed::Sealed;
use crate::system::On;
use crate::trace::Builder;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct BadRange {
    start: usize,
    end: usize,
    len: usize,
}

impl From<BadRange> for Error {
    fn from(BadRange { start, end, len }: BadRange) -> Self {
        Self::BadRange { start, end, len }
    }
}

/// The positions that `range` names among `len` items.
#[inline]
pub(super) fn resolve(
    range: impl RangeBounds<usize>,
    len: usize,
) -> Result<Range<usize>, BadRange> {
    let start = match range.start_bound() {
        Bound::Included(&start) => Some(start),
        Bound::Excluded(&before) => before.checked_add(1),
        Bound::Unbounded => Some(0),
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last.checked_add(1),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => Some(len),
    };
    match (start, end) {
        (Some(start), Some(end)) if start <= end && end <= len => Ok(start..end),
        _ => Err(BadRange {
            start: start.unwrap_or(usize::MAX),
            end: end.unwrap_or(usize::MAX),
            len,
        }),
    }
}

/// The view of [`ViewExt::slice`](super::ViewExt::slice).
#[derive(Clone, Copy)]
#[must_use]
pub struct Window<V> {
    inner: V,
    offset: usize,
    len: usize,
    flaw: Option<BadRange>,
}

impl<V: Sequence> Window<V> {
    pub(super) fn new(inner: V, range: impl RangeBounds<usize>) -> Self {
        let range = resolve(range, inner.len());
        let (flaw, range) = (range.clone().err(), range.unwrap_or(0..0));
        Self { inner, offset: range.start, len: range.len(), flaw }
    }
}

/// The view of [`ViewExt::rev`](super::ViewExt::rev).
#[derive(Clone, Copy)]
#[must_use]
pub struct Rev<V> {
    inner: V,
    len: usize,
}

impl<V: Sequence> Rev<V> {
    pub(super) fn new(inner: V) -> Self {
        Self { len: inner.len(), inner }
    }
}

/// The view of [`ViewExt::step_by`](super::ViewExt::step_by).
#[derive(Clone, Copy)]
#[must_use]
pub struct StepBy<V> {
    inner: V,
    step: usize,
    len: usize,
}

impl<V: Sequence> StepBy<V> {
    pub(super) fn new(inner: V, step: usize) -> Self {
        Self { len: inner.len().div_ceil(step.max(1)), inner, step }
    }
}

macro_rules! reindex {
    ($View:ident { $($field:ident),+ } by $param:ident, |$it:ident, $index:ident| $position:expr, adjacent: $adjacent:literal, in order: $in_order:literal, unless $flaw:expr) => {
        impl<V> $View<V> {
            /// Wraps, because a prefetch or a discarded item may lie past the end.
            #[inline(always)]
            fn position(&self, $index: usize) -> usize {
                let $it = self;
                $position
            }
        }

        impl<V: Sequence> Sequence for $View<V> {
            const SEALED: Sealed = Sealed;
            const ANY_LEN: bool = V::ANY_LEN;
            type Item = V::Item;

            #[inline]
            fn len(&self) -> usize {
                self.len
            }

            fn visit(&self, visitor: &mut impl Visitor) {
                self.inner.visit(visitor);
                visitor.value(&self.$param);
            }

            fn check(&self) -> Result<()> {
                let $it = self;
                $it.inner.check().and($flaw.map_or(Ok(()), Err))
            }

            #[inline]
            fn as_span(&self) -> Option<Span<'_>> {
                let whole = self.inner.as_span().filter(|_| $in_order)?;
                Some(whole.part::<V::Item>(self.position(0), self.len))
            }

            #[inline]
            fn prefetch(&self, first: usize, count: usize) {
                if $adjacent {
                    let ends =
                        [first, (first + count).wrapping_sub(1)].map(|index| self.position(index));
                    self.inner.prefetch(ends[0].min(ends[1]), count);
                }
            }

            fn trace(&self, builder: &Builder) -> Node {
                Node::$View {
                    inner: Box::new(self.inner.trace(builder)),
                    $param: builder.param::<usize>(),
                }
            }
        }

        impl<V: View> View for $View<V> {
            type Lent<'a> = V::Lent<'a>;

            #[inline(always)]
            unsafe fn lend<'a>(&self, index: usize) -> Result<Self::Lent<'a>, BadIndex> {
                // SAFETY: the caller has this item to itself; our indices map one to one within the inner view.
                unsafe { self.inner.lend(self.position(index)) }
            }

            fn lent_parts(&self) -> impl Sink<Item = V::Item> {
                $View { inner: self.inner.lent_parts(), $($field: self.$field),+ }
            }

            #[inline(always)]
            unsafe fn read(&self, index: usize) -> Result<V::Item, BadIndex> {
                // SAFETY: the caller's index is below our length; our indices map within the inner view.
                unsafe { self.inner.read(self.position(index)) }
            }
        }

        impl<V: Sink> Sink for $View<V> {
            const ATOMIC: bool = V::ATOMIC;
            super::spare_like!(V);

            #[inline(always)]
            fn place(&self, index: usize) -> Option<*mut V::Item> {
                self.inner.place(self.position(index))
            }

            #[inline(always)]
            unsafe fn write(&self, index: usize, item: V::Item) {
                // SAFETY: the caller's index is below our length; our indices map one to one within the
                // inner view.
                unsafe { self.inner.write(self.position(index), item) }
            }

            #[inline(always)]
            unsafe fn write_atomic(&self, index: usize, item: V::Item) {
                // SAFETY: as for `write`.
                unsafe { self.inner.write_atomic(self.position(index), item) }
            }
        }

        impl<S, V: On<S>> On<S> for $View<V> {}
    };
}
reindex!(Window { offset, len, flaw } by offset, |it, index| it.offset.wrapping_add(index), adjacent: true, in order: true, unless it.flaw.map(Error::from));
reindex!(Rev { len } by len, |it, index| it.len.wrapping_sub(1).wrapping_sub(index), adjacent: true, in order: false, unless None);
reindex!(StepBy { step, len } by step, |it, index| index.wrapping_mul(it.step), adjacent: false, in order: false, unless (it.step == 0).then_some(Error::ZeroStep));
