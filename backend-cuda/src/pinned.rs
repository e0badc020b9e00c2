use std::fmt;
use std::ops::RangeBounds;

use impel_core::backend::{Access, Plain, Span};
use impel_core::view::{IntoView, Slice, SliceMut, ViewExt};
use impel_core::{Contiguous, ContiguousMut, Element, ExecutionPolicy, Result, Vector};

use crate::runtime::{DeviceMemory, PinnedResource};
use crate::{Cuda, CudaPar};

/// An array in page-locked host memory, which a GPU reaches at the full speed of its bus.
///
/// To [`copy`](impel_core::copy) it is a host slice. To its GPU's policies it is an input and an
/// output, so a [`nosync`](CudaPar::nosync) policy can copy it while the host goes on. The host's
/// access to the items then waits for that work.
///
/// Pinning is slow and takes memory from the whole machine, so make a few and reuse them.
///
/// ```no_run
/// # use impel_cuda::{CudaPar, PinnedVector};
/// # use impel_core::{self as impel, prelude::*};
/// let gpu = CudaPar::new(0)?.nosync();
/// let (mut pinned, mut on_gpu) = (PinnedVector::new(&gpu, 3)?, gpu.vector(3)?);
/// pinned.as_mut_slice()?.copy_from_slice(&[3, 1, 4]);
/// gpu.copy(&pinned, &mut on_gpu)?;
/// gpu.inclusive_scan(&on_gpu, &mut pinned, Plus)?;
/// assert_eq!(pinned.as_slice()?, [3, 4, 8]);
/// # Ok::<(), impel::Error>(())
/// ```
#[doc(alias = "universal_host_pinned_vector")]
pub struct PinnedVector<T>(Vector<T, Cuda>);

impl<T: Element> PinnedVector<T> {
    /// Makes `len` items whose bytes are all zero, for the GPU that `gpu` runs on.
    pub fn new(gpu: &CudaPar, len: usize) -> Result<Self> {
        gpu.with_resource(PinnedResource(gpu.queue().device)).vector(len).map(Self)
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The items, once the queued work that writes them is done.
    pub fn as_slice(&self) -> Result<&[T]> {
        // SAFETY: the host can address the items, and no writer starts while we are borrowed.
        Ok(unsafe { std::slice::from_raw_parts(self.settled(Access::Read)?, self.len()) })
    }

    /// The items, once the queued work that reads or writes them is done.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        // SAFETY: as for `as_slice`, and we are borrowed exclusively.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.settled(Access::ReadWrite)?, self.len()) })
    }

    /// Borrows a range as an input of the GPU. A bad range is an error of the call that uses it.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T, Cuda> {
        Vector::slice(&self.0, range)
    }

    /// Borrows a range as an output of the GPU. A bad range is an error of the call that uses it.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T, Cuda> {
        self.0.slice_mut(range)
    }

    fn settled(&self, access: Access) -> Result<*mut T> {
        let span = self.0.span()?;
        let memory = DeviceMemory::behind(span).expect("this backend made it");
        memory.settle(access).and_then(|()| memory.vouch())?;
        Ok(span.address().cast())
    }
}

// SAFETY: the span is that of the slice which `as_slice` lends.
unsafe impl<T: Element> Contiguous for PinnedVector<T> {
    type Item = T;
    type System = Plain;

    fn span(&self) -> Result<Span<'_>> {
        self.as_slice()?.span()
    }
}

// SAFETY: the span is that of the slice which `as_mut_slice` lends.
unsafe impl<T: Element> ContiguousMut for PinnedVector<T> {
    fn span_mut(&mut self) -> Result<Span<'_>> {
        self.as_mut_slice()?.span_mut()
    }
}

impl<'a, T: Element> IntoView for &'a PinnedVector<T> {
    type Item = T;
    type View = Slice<'a, T, Cuda>;

    fn into_view(self) -> Self::View {
        PinnedVector::slice(self, ..)
    }
}

impl<'a, T: Element> IntoView for &'a mut PinnedVector<T> {
    type Item = T;
    type View = SliceMut<'a, T, Cuda>;

    fn into_view(self) -> Self::View {
        self.slice_mut(..)
    }
}

impl<T: Element> ViewExt for &PinnedVector<T> {}
impl<T: Element> ViewExt for &mut PinnedVector<T> {}

impl<T: Element + fmt::Debug> fmt::Debug for PinnedVector<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pinned{:?}", self.0)
    }
}
