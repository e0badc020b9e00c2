//! Views of items that lie side by side in memory.

use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

use super::reindex::{BadRange, resolve};
use super::{IntoView, On, SameSystem, Sequence, Sink, View};
use crate::backend::{Access, Backend, BadIndex, Visitor};
use crate::ir::{Builder, Node};
use crate::memory::{Contiguous, ContiguousMut, Span, SpareBuffers};
use crate::sealed::Sealed;
use crate::{Element, Host, Result, System, Vector, host};

/// A shared borrow of adjacent items in the system `S`.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let v = Seq.upload(&[1, 2, 4, 8])?;
/// let tail = v.slice(1..);
/// assert_eq!((Seq.reduce(tail, 0, Plus)?, Seq.reduce(tail.slice(..2), 0, Plus)?), (14, 6));
/// # Ok::<(), impel::Error>(())
/// ```
pub struct Slice<'a, T, S> {
    span: Span<'a>,
    /// Set, with an empty span, when the slice was cut with a bad range.
    flaw: Option<BadRange>,
    items: PhantomData<(&'a [T], S)>,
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
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let v = Seq.upload(&[1, 2, 4, 8])?;
    /// assert_eq!(Seq.reduce(v.slice(1..).slice(..2), 0, Plus)?, 6);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[must_use]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        match resolve(range, self.span.bytes() / size_of::<T>()) {
            Ok(range) => Self { span: self.span.part::<T>(range.start, range.len()), ..self },
            Err(flaw) => {
                Self { span: self.span.part::<T>(0, 0), flaw: self.flaw.or(Some(flaw)), ..self }
            }
        }
    }

    /// # Safety
    /// The host can address the items.
    #[inline]
    pub(crate) unsafe fn on_host(self) -> &'a [T] {
        // SAFETY: the caller's promise, and that of `new`.
        unsafe { std::slice::from_raw_parts(self.at(0), self.span.bytes() / size_of::<T>()) }
    }

    #[inline(always)]
    fn at(&self, index: usize) -> *mut T {
        self.span.address().cast::<T>().wrapping_add(index)
    }

    fn checked_span(&self) -> Result<Span<'a>> {
        self.flaw.map_or(Ok(self.span), |flaw| Err(flaw.into()))
    }
}

impl<'a, T: Element, S> SliceMut<'a, T, S> {
    /// # Safety
    /// The span is writable items in `S` that nothing else uses during `'a`.
    #[inline]
    pub(crate) unsafe fn new(span: Span<'a>) -> Self {
        // SAFETY: the caller's promise.
        Self::over(unsafe { Slice::new(span) })
    }

    /// Narrows the borrow to a range. A bad range is an error of the call that uses it.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.vector::<u8>(4)?;
    /// Seq.fill(v.slice_mut(1..).slice(..2), 7)?;
    /// assert_eq!(v.to_vec()?, [0, 7, 7, 0]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[must_use]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        Self::over(self.shared.slice(range))
    }

    /// Borrows a range again, so that this slice can be used afterwards.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.upload(&[9, 3, 2, 1])?;
    /// let mut tail = v.slice_mut(1..);
    /// Seq.fill(tail.slice_mut(..1), 0)?;
    /// Seq.sort(tail)?;
    /// assert_eq!(v.to_vec()?, [9, 0, 1, 2]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T, S> {
        SliceMut::over(self.shared.slice(range))
    }

    /// The items before `mid`, and the rest.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.upload(&[1, 2, 0, 0])?;
    /// let (front, back) = v.slice_mut(..).split_at_mut(2);
    /// Seq.copy(front, back)?;
    /// assert_eq!(v.to_vec()?, [1, 2, 1, 2]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn split_at_mut(self, mid: usize) -> (Self, Self) {
        (Self::over(self.shared.slice(..mid)), Self::over(self.shared.slice(mid..)))
    }

    #[inline]
    fn over(shared: Slice<'a, T, S>) -> Self {
        Self { shared, exclusive: PhantomData }
    }
}

macro_rules! buffer {
    ($Slice:ident, $access:ident, $($shared:ident)?) => {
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
                host::prefetch(self$(.$shared)?.at(first).cast(), count * size_of::<T>());
            }

            fn trace(&self, builder: &Builder) -> Node {
                Node::Buffer(builder.param::<&[T]>())
            }
        }

        impl<T: Element, S: System> View for $Slice<'_, T, S> {
            #[inline(always)]
            unsafe fn read(&self, index: usize) -> Result<T, BadIndex> {
                // SAFETY: the caller's promise.
                Ok(unsafe { self$(.$shared)?.at(0).add(index).read() })
            }
        }

        impl<T, Own: SameSystem<S>, S> On<S> for $Slice<'_, T, Own> {}

        impl<T: Element, S> Contiguous for $Slice<'_, T, S> {
            const SEALED: Sealed = Sealed;
            type Item = T;
            type System = S;

            #[inline]
            fn span(&self) -> Result<Span<'_>> {
                self$(.$shared)?.checked_span()
            }
        }
    };
}
buffer!(Slice, Read,);
buffer!(SliceMut, ReadWrite, shared);

impl<T: Element, S> ContiguousMut for SliceMut<'_, T, S> {
    fn span_mut(&mut self) -> Result<Span<'_>> {
        self.span()
    }
}

impl<T: Element, S: System> Sink for SliceMut<'_, T, S> {
    const ATOMIC: bool = T::ONE_WORD;
    const SPARE_BYTES: usize = size_of::<T>();
    type Spare = Self;

    unsafe fn spare(
        buffers: &mut SpareBuffers,
        backend: &impl Backend,
        len: usize,
    ) -> Result<Self::Spare> {
        // SAFETY: the caller's promise.
        unsafe { buffers.add(backend, len) }
    }

    #[inline(always)]
    unsafe fn write(&self, index: usize, item: T) {
        // SAFETY: the caller's promise.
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
        // SAFETY: the caller's promise; a one-word element is aligned to its size and unpadded.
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

macro_rules! borrow {
    ([$($generics:tt)*] $Borrow:ty => $View:ty, |$it:ident| $view:expr) => {
        impl<'a, T: Element, $($generics)*> IntoView for $Borrow {
            const SEALED: Sealed = Sealed;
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

borrow!([] &'a [T] => Slice<'a, T, Host>, |items| {
    // SAFETY: a slice is valid host items under a shared borrow.
    unsafe { Slice::new(Span::of_slice(items)) }
});
borrow!([] &'a mut [T] => SliceMut<'a, T, Host>, |items| {
    // SAFETY: a mutable slice is valid host items under an exclusive borrow.
    unsafe { SliceMut::new(Span::of_mut_slice(items)) }
});
borrow!([] &'a Vec<T> => Slice<'a, T, Host>, |vec| vec.as_slice().into_view());
borrow!([] &'a mut Vec<T> => SliceMut<'a, T, Host>, |vec| vec.as_mut_slice().into_view());
borrow!([const N: usize] &'a [T; N] => Slice<'a, T, Host>, |array| array.as_slice().into_view());
borrow!([const N: usize] &'a mut [T; N] => SliceMut<'a, T, Host>, |array| array.as_mut_slice().into_view());
borrow!([S: System] &'a Vector<T, S> => Slice<'a, T, S>, |vector| Vector::slice(vector, ..));
borrow!([S: System] &'a mut Vector<T, S> => SliceMut<'a, T, S>, |vector| vector.slice_mut(..));
borrow!([S: System] &Slice<'a, T, S> => Slice<'a, T, S>, |slice| *slice);
borrow!([S: System] &'a SliceMut<'_, T, S> => Slice<'a, T, S>, |slice| slice.shared);
borrow!([S: System] &'a mut SliceMut<'_, T, S> => SliceMut<'a, T, S>, |slice| slice.slice_mut(..));
