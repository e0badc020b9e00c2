//! Sharing streams and memory with a program that uses cudarc 0.19, with no copy. `cudarc_0_19::cudarc` is that crate.
//!
//! ```no_run
//! # use impel_cuda::{CudaPar, cudarc_0_19};
//! # use impel_core::prelude::*;
//! use cudarc_0_19::{cudarc::driver::CudaContext, input, output};
//!
//! let theirs = CudaContext::new(0)?.new_stream()?;
//! let (items, mut sums) = (theirs.clone_htod(&[3, 1, 4])?, theirs.alloc_zeros::<i32>(3)?);
//!
//! let gpu = CudaPar::from(cudarc_0_19::stream(&theirs)?);
//! gpu.inclusive_scan(input(&gpu, &items)?, output(&gpu, &mut sums)?, Plus)?;
//! assert_eq!(theirs.clone_dtoh(&sums)?, [3, 4, 8]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::mem::{self, ManuallyDrop};
use std::ptr::with_exposed_provenance_mut;
use std::sync::Arc;

// Shown, its thousand items would be copied into impel's reference.
#[doc(hidden)]
pub use cudarc;
use cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut};
use impel_core::backend::{Access, Backend, DeviceId, Span};
use impel_core::view::{Slice, SliceMut};
use impel_core::{Contiguous, ContiguousMut, Element, Error, Result};

use crate::runtime::{Context, Device, DeviceMemory, DriverError, During, Queue, RawStream};
use crate::{Cuda, CudaPar, Stream};

mod sealed {
    /// One of cudarc's own types. Safe code could implement its traits to give any address.
    pub trait Genuine {}
    impl<T> Genuine for super::CudaSlice<T> {}
    impl<T> Genuine for super::CudaView<'_, T> {}
    impl<T> Genuine for super::CudaViewMut<'_, T> {}
}
use sealed::Genuine;

/// Your stream, in your context, as one that a policy can run on. This pins a little memory, so
/// keep the result. On the per-thread stream, each call is in order with the calling thread's work,
/// at the cost of two events.
///
/// # Errors
/// As for [`CudaPar::new`].
///
/// ```no_run
/// # use impel_core::{self as impel, prelude::*};
/// # use impel_cuda::{CudaPar, cudarc_0_19};
/// let theirs = cudarc_0_19::cudarc::driver::CudaContext::new(0)?.new_stream()?;
/// let gpu = CudaPar::from(cudarc_0_19::stream(&theirs)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn stream(stream: &Arc<CudaStream>) -> Result<Stream> {
    let device = Device::open(stream.context().ordinal())?;
    Queue::borrow(device, raw(stream), Arc::clone(stream) as _).map(Stream::of)
}

/// A `CudaSlice` or `CudaView` as an input. A call that uses it comes after the work that cudarc
/// has queued to write it, and waits for its own.
pub fn input<'a, T: Element>(
    gpu: &'a CudaPar,
    items: &'a (impl DevicePtr<T> + Genuine),
) -> Result<Slice<'a, T, Cuda>> {
    let theirs = items.stream();
    admit(theirs, gpu.device())?;
    let (address, record) = items.device_ptr(theirs);
    // There is nothing to record, since our calls on it are over when the borrow ends.
    mem::forget(record);
    follow(gpu, theirs)?;
    let address = with_exposed_provenance_mut(address as usize);
    // SAFETY: cudarc vouches for the items, which are borrowed, and the stream follows their writers.
    Ok(unsafe { gpu.stream().slice_from_raw_parts(address, items.len()) })
}

/// A `CudaSlice` or `CudaViewMut` as an output, or as data to change in place. A call that uses it
/// comes after the work that cudarc has queued on it, and waits for its own.
///
/// ```no_run
/// # use impel_core::{self as impel, prelude::*};
/// # use impel_cuda::{CudaPar, cudarc_0_19};
/// # let (gpu, theirs) = (CudaPar::new(0)?, cudarc_0_19::cudarc::driver::CudaContext::new(0)?.default_stream());
/// let mut items = theirs.clone_htod(&[3, 1, 4])?;
/// gpu.sort(cudarc_0_19::output(&gpu, &mut items)?)?;
/// assert_eq!(theirs.clone_dtoh(&items)?, [1, 3, 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn output<'a, T: Element>(
    gpu: &'a CudaPar,
    items: &'a mut (impl DevicePtrMut<T> + Genuine),
) -> Result<SliceMut<'a, T, Cuda>> {
    let (theirs, len) = (Arc::clone(items.stream()), items.len());
    admit(&theirs, gpu.device())?;
    let (address, record) = items.device_ptr_mut(&theirs);
    mem::forget(record);
    follow(gpu, &theirs)?;
    let address = with_exposed_provenance_mut(address as usize);
    // SAFETY: as in `input`, and the borrow is exclusive.
    Ok(unsafe { gpu.stream().slice_from_raw_parts_mut(address, len) })
}

/// Lends a vector, or part of one, to work that `lend` queues through cudarc, such as a kernel of
/// your own. That work comes after impel's earlier calls on the vector, and before its later ones
/// and its drop. The host does not wait.
///
/// ```no_run
/// # use impel_cuda::{CudaPar, cudarc_0_19};
/// # use impel_core::prelude::*;
/// # let theirs = cudarc_0_19::cudarc::driver::CudaContext::new(0)?.default_stream();
/// let vector = CudaPar::new(0)?.collect(counting(0..3u32))?;
/// let items = cudarc_0_19::with_view(&vector, &theirs, |view| theirs.clone_dtoh(view))??;
/// assert_eq!(items, [0, 1, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn with_view<T: Element, R>(
    items: &impl Contiguous<Item = T, System = Cuda>,
    stream: &Arc<CudaStream>,
    lend: impl FnOnce(&CudaView<T>) -> R,
) -> Result<R> {
    let mut loan = Loan::new(items.span()?, Access::Read, stream)?;
    let result = lend(&loan.slice().as_view());
    loan.end().map(|()| result)
}

/// [`with_view`], for work that writes.
pub fn with_view_mut<T: Element, R>(
    items: &mut impl ContiguousMut<Item = T, System = Cuda>,
    stream: &Arc<CudaStream>,
    lend: impl FnOnce(&mut CudaViewMut<T>) -> R,
) -> Result<R> {
    let mut loan = Loan::new(items.span_mut()?, Access::ReadWrite, stream)?;
    let result = lend(&mut loan.slice().as_view_mut());
    loan.end().map(|()| result)
}

/// Our memory in the guise of a `CudaSlice`, which must never free it.
struct Loan<'a, T> {
    slice: Option<ManuallyDrop<CudaSlice<T>>>,
    memory: &'a DeviceMemory,
    access: Access,
    theirs: RawStream,
}

impl<'a, T> Loan<'a, T> {
    fn new(span: Span<'a>, access: Access, stream: &Arc<CudaStream>) -> Result<Self> {
        let expected = Device::id_of(stream.context().ordinal());
        if span.device() != expected {
            return Err(Error::WrongDevice { expected, found: span.device() });
        }
        admit(stream, expected)?;
        let memory = DeviceMemory::behind(span).expect("only this backend makes `Cuda` memory");
        let theirs = raw(stream);
        memory.queue().take_turn().submit(&[(memory, access)], |ours| {
            theirs.follow(ours).during("ordering two streams")
        })?;
        // cudarc would panic below on an error that it has saved up.
        stream.context().bind_to_thread().during("lending a vector")?;
        // SAFETY: the items are valid and borrowed, and the slice is leaked when the loan ends.
        let mut slice = ManuallyDrop::new(unsafe {
            stream.upgrade_device_ptr(span.address().addr() as u64, span.bytes() / size_of::<T>())
        });
        // This records a write, so that cudarc's other streams wait for ours too.
        drop(slice.device_ptr_mut(stream));
        Ok(Self { slice: Some(slice), memory, access, theirs })
    }

    fn slice(&mut self) -> &mut CudaSlice<T> {
        self.slice.as_mut().expect("the loan has not ended")
    }

    fn end(&mut self) -> Result<()> {
        let Some(slice) = self.slice.take() else { return Ok(()) };
        // This makes their stream follow every use of the slice that cudarc has seen.
        ManuallyDrop::into_inner(slice).leak();
        self.memory.queue().take_turn().submit(&[(self.memory, self.access)], |ours| {
            ours.follow(self.theirs).during("ordering two streams")
        })?;
        if self.memory.is_lent() { self.memory.settle(self.access) } else { Ok(()) }
    }
}

/// Ends a loan that a panic has cut short.
impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

impl From<cudarc::driver::DriverError> for DriverError {
    fn from(error: cudarc::driver::DriverError) -> Self {
        Self(error.0 as u32)
    }
}

fn raw(stream: &CudaStream) -> RawStream {
    let (context, handle) = (Context(stream.context().cu_ctx().cast()), stream.cu_stream().cast());
    RawStream { context, handle, is_lent: true }
}

/// Refuses a stream that we cannot work with, before cudarc queues anything on it for us.
fn admit(theirs: &CudaStream, expected: DeviceId) -> Result<()> {
    let ordinal = theirs.context().ordinal();
    if Device::id_of(ordinal) != expected {
        return Err(Error::WrongDevice { expected, found: Device::id_of(ordinal) });
    }
    Device::open(ordinal)?.admit(raw(theirs).context)?;
    raw(theirs).run(|_| Ok(())).during("querying a stream")
}

fn follow(gpu: &CudaPar, theirs: &CudaStream) -> Result<()> {
    theirs.context().check_err().during("ordering two streams")?;
    gpu.queue().callers_stream().follow(raw(theirs)).during("ordering two streams")
}
