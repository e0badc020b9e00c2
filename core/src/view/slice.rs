//! Views of items that lie side by side in memory.

use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use impel_ir::Node;

use super::reindex::{BadRange, resolve};
use super::{Borrowed, IntoView, Sequence, Sink, SpareBuffers, View};
use crate::error::BadIndex;
use crate::memory::{Access, Contiguous, ContiguousMut, Span, Visitor, prefetch};
use crate::sealed::Sealed;
use crate::system::{On, SameSystem};
use crate::trace::Builder;
use crate::{Element, Host, Result, System};

/// A shared borrow of adjacent items in the system `S`.
pub struct Slice<'a, T, S> {
    span: Span<'a>,
    /// The span is then empty.
    flaw: Option<Flaw>,
    items: PhantomData<(&'a [T], S)>,
}

#[derive(Clone, Copy)]
enum Flaw {
    CutBadly(BadRange),
    #[cfg(feature = "ndarray")]
    NotRowMajor,
}

/// An exclusive borrow of adjacent items in the system `S`.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let mut v = Seq.vector(5)?;
/// let (mut front, back) = v.slice_mut(1..).split_at_mut(2);
/// Seq.fill(front.slice_mut(1..), 7)?;
/// Seq.copy(front, back)?;
/// assert_eq!(v.to_vec()?, [0, 0, 7, 0, 7]);
/// # Ok::<(), impel::Error>(())
/// ```
pub struct SliceMut<'a, T, S> {
    shared: Slice<'a, T, S>,
    exclusive: PhantomData<&'a mut [T]>,
}

impl<T, S> Clone for Slice<'_, T, S> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T, S> Copy for Slice<'_, T, S> {}

impl<'a, T: Element, S> Slice<'a, T, S> {
    /// # Safety
    /// The span is valid items in `S` that nothing writes during `'a`.
    #[inline]
    pub(crate) unsafe fn new(span: Span<'a>) -> Self {
        crate::element::assert_sized::<T>();
        Self { span, flaw: None, items: PhantomData }
    }

    /// A range of the slice. A bad range is an error of the call that uses it.
    #[must_use]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        match resolve(range, self.span.bytes() / size_of::<T>()) {
            Ok(range) => Self { span: self.span.part::<T>(range.start, range.len()), ..self },
            Err(flaw) => Self {
                span: self.span.part::<T>(0, 0),
                flaw: self.flaw.or(Some(Flaw::CutBadly(flaw))),
                ..self
            },
        }
    }

    /// # Safety
    /// The host can address the items.
    #[inline]
    pub(crate) unsafe fn on_host(self) -> &'a [T] {
        // SAFETY: the caller can address the items, which `new` was told are valid.
        unsafe { std::slice::from_raw_parts(self.at(0), self.span.bytes() / size_of::<T>()) }
    }

    #[inline(always)]
    pub(super) fn at(&self, index: usize) -> *mut T {
        self.span.address().cast::<T>().wrapping_add(index)
    }

    /// # Safety
    /// The host can address the items.
    #[inline(always)]
    pub(super) unsafe fn in_host_system(self) -> Slice<'a, T, Host> {
        Slice { span: self.span, flaw: self.flaw, items: PhantomData }
    }

    fn checked_span(&self) -> Result<Span<'a>> {
        match self.flaw {
            None => Ok(self.span),
            Some(Flaw::CutBadly(range)) => Err(range.into()),
            #[cfg(feature = "ndarray")]
            Some(Flaw::NotRowMajor) => Err(crate::Error::NotRowMajor),
        }
    }
}

#[cfg(feature = "ndarray")]
impl<T: Element> SliceMut<'_, T, Host> {
    /// Stands for an array whose items are no slice.
    pub(super) fn not_row_major() -> Self {
        Self::over(Slice { flaw: Some(Flaw::NotRowMajor), ..<&[T]>::default().into_view() })
    }
}

impl<'a, T: Element, S> SliceMut<'a, T, S> {
    /// # Safety
    /// The span is writable items in `S` that nothing else uses during `'a`.
    #[inline]
    pub(crate) unsafe fn new(span: Span<'a>) -> Self {
        // SAFETY: the caller vouches that the span holds valid items, and lends it to us alone.
        Self::over(unsafe { Slice::new(span) })
    }

    /// Narrows the borrow to a range. A bad range is an error of the call that uses it.
    #[must_use]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        Self::over(self.shared.slice(range))
    }

    /// Borrows a range again, so that this slice can be used afterwards.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T, S> {
        SliceMut::over(self.shared.slice(range))
    }

    /// The items before `mid`, and the rest.
    pub fn split_at_mut(self, mid: usize) -> (Self, Self) {
        (Self::over(self.shared.slice(..mid)), Self::over(self.shared.slice(mid..)))
    }

    /// For a handle that writes through it.
    pub(super) fn into_shared(self) -> Slice<'a, T, S> {
        self.shared
    }

    pub(crate) fn into_span(self) -> Span<'a> {
        self.shared.span
    }

    #[inline]
    fn over(shared: Slice<'a, T, S>) -> Self {
        Self { shared, exclusive: PhantomData }
    }
}

macro_rules! buffer {
    ($Slice:ident, $access:ident, $($shared:ident)?; $($lending:tt)+) => {
        impl<T: Element, S: System> Sequence for $Slice<'_, T, S> {
            const SEALED: Sealed = Sealed;
            type Item = T;

            #[inline]
            fn len(&self) -> usize {
                self$(.$shared)?.span.bytes() / size_of::<T>()
            }

            #[inline]
            fn visit(&self, visitor: &mut impl Visitor) {
                visitor.buffer(self$(.$shared)?.span, self.len(), Access::$access);
            }

            #[inline]
            fn check(&self) -> Result<()> {
                self.span().map(drop)
            }

            #[inline]
            fn as_span(&self) -> Option<Span<'_>> {
                Some(self$(.$shared)?.span)
            }

            #[inline]
            fn prefetch(&self, first: usize, count: usize) {
                prefetch(self$(.$shared)?.at(first).cast(), count * size_of::<T>());
            }

            fn trace(&self, builder: &Builder) -> Node {
                Node::Buffer(builder.param::<&[T]>())
            }
        }

        impl<T: Element, S: System> View for $Slice<'_, T, S> {
            $($lending)+

            #[inline(always)]
            unsafe fn read(&self, index: usize) -> Result<T, BadIndex> {
                // SAFETY: the caller can address the items, and its index is below our length.
                Ok(unsafe { self$(.$shared)?.at(0).add(index).read() })
            }
        }

        impl<T, Own: SameSystem<S>, S> On<S> for $Slice<'_, T, Own> {}

        // SAFETY: `new` was promised as much of the span.
        unsafe impl<T: Element, S> Contiguous for $Slice<'_, T, S> {
            type Item = T;
            type System = S;

            #[inline]
            fn span(&self) -> Result<Span<'_>> {
                self$(.$shared)?.checked_span()
            }
        }
    };
}
buffer!(Slice, Read,; super::lent_by_value!(););
buffer! { SliceMut, ReadWrite, shared;
    type Lent<'a> = &'a mut T;

    #[inline(always)]
    unsafe fn lend<'a>(&self, index: usize) -> Result<Self::Lent<'a>, BadIndex> {
        // SAFETY: the caller's index is below our length, and it has that item to itself.
        Ok(unsafe { &mut *self.shared.at(0).add(index) })
    }

    fn lent_parts(&self) -> impl Sink<Item = T> {
        Borrowed(self)
    }
}

// SAFETY: `SliceMut::new` was promised as much of the span.
unsafe impl<T: Element, S> ContiguousMut for SliceMut<'_, T, S> {
    fn span_mut(&mut self) -> Result<Span<'_>> {
        self.span()
    }
}

impl<T: Element, S: System> Sink for SliceMut<'_, T, S> {
    const ATOMIC: bool = T::ONE_WORD;
    const SPARE_BYTES: usize = size_of::<T>();
    type Spare = Self;

    unsafe fn spare(buffers: &mut SpareBuffers, len: usize) -> Result<Self::Spare> {
        // SAFETY: the caller writes each spare item before it reads it.
        unsafe { buffers.add(len) }
    }

    #[inline(always)]
    unsafe fn write(&self, index: usize, item: T) {
        // SAFETY: the caller's index is in bounds, and no other thread uses that item.
        unsafe { self.shared.at(0).add(index).write(item) }
    }

    #[inline(always)]
    unsafe fn write_atomic(&self, index: usize, item: T) {
        let place = self.shared.at(index);
        macro_rules! store {
            ($Atomic:ident) => {
                $Atomic::from_ptr(place.cast()).store(std::mem::transmute_copy(&item), Relaxed)
            };
        }
        // SAFETY: the caller's index is in bounds; a one-word element is aligned to its size and unpadded.
        unsafe {
            match size_of::<T>() {
                _ if !T::ONE_WORD => place.write(item),
                1 => store!(AtomicU8),
                2 => store!(AtomicU16),
                4 => store!(AtomicU32),
                _ => store!(AtomicU64),
            }
        }
    }
}

macro_rules! into_slice {
    ([$($generics:tt)*] $Borrow:ty => $View:ty, |$it:ident| $view:expr) => {
        impl<'a, T: Element, $($generics)*> IntoView for $Borrow {
            type Item = T;
            type View = $View;

            #[inline]
            fn into_view(self) -> Self::View {
                let $it = self;
                $view
            }
        }
    };
}
pub(crate) use into_slice;

into_slice!([] &'a [T] => Slice<'a, T, Host>, |items| {
    // SAFETY: a slice is valid host items under a shared borrow.
    unsafe { Slice::new(Span::of_slice(items)) }
});
into_slice!([] &'a mut [T] => SliceMut<'a, T, Host>, |items| {
    // SAFETY: a mutable slice is valid host items under an exclusive borrow.
    unsafe { SliceMut::new(Span::of_mut_slice(items)) }
});
into_slice!([] &'a Vec<T> => Slice<'a, T, Host>, |vec| vec.as_slice().into_view());
into_slice!([] &'a mut Vec<T> => SliceMut<'a, T, Host>, |vec| vec.as_mut_slice().into_view());
into_slice!([const N: usize] &'a [T; N] => Slice<'a, T, Host>, |array| array.as_slice().into_view());
into_slice!([const N: usize] &'a mut [T; N] => SliceMut<'a, T, Host>, |array| array.as_mut_slice().into_view());
into_slice!([S: System] &Slice<'a, T, S> => Slice<'a, T, S>, |slice| *slice);
into_slice!([S: System] &'a SliceMut<'_, T, S> => Slice<'a, T, S>, |slice| slice.shared);
into_slice!([S: System] &'a mut SliceMut<'_, T, S> => SliceMut<'a, T, S>, |slice| slice.slice_mut(..));
