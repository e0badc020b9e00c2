use std::fmt;
use std::sync::Arc;

use impel_core::view::{Slice, SliceMut};
use impel_core::{Element, Ptr, Result};
use parking_lot::Mutex;

use crate::Cuda;
use crate::runtime::{Device, DeviceMemory, Queue, SharedWorkspace};

/// A CUDA stream, for [`CudaPar::on`](crate::CudaPar::on). Clones are the same stream.
///
/// Work on one stream runs in order, and work on different streams may overlap. Where two use the
/// same vector and one writes it, impel makes the later call's stream wait for the other.
/// Dropping the last clone of a stream, and its last policy, waits for its work.
///
/// To use a stream of your own, see [`cudarc_0_19::stream`](crate::cudarc_0_19::stream).
///
/// ```no_run
/// # use impel_core::{self as impel, prelude::*};
/// # use impel_cuda::{CudaPar, Stream};
/// let first = CudaPar::new(0)?.nosync();
/// let second = first.on(Stream::new(0)?);
/// let (mut a, mut b) = (first.upload(&[2, 1])?, first.upload(&[4, 3])?);
/// first.sort(&mut a)?;
/// second.sort(&mut b)?; // it may overlap the first
/// assert!(first.is_sorted(a.chain(&b))?); // it follows both
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "cudaStream_t")]
pub struct Stream(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub queue: Arc<Queue>,
    /// Serves every policy on this stream that has no resource of its own.
    pub workspace: SharedWorkspace,
    /// Those of the batches that have ended on it.
    pub batch_streams: Mutex<Vec<Stream>>,
    lent: DeviceMemory,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.queue.retire();
    }
}

impl Stream {
    /// Makes a stream on the GPU with this number.
    ///
    /// # Errors
    /// As for [`CudaPar::new`](crate::CudaPar::new).
    pub fn new(ordinal: usize) -> Result<Self> {
        Queue::create(Device::open(ordinal)?).map(Self::of)
    }

    pub(crate) fn of(queue: Arc<Queue>) -> Self {
        let lent = DeviceMemory::lent(&queue);
        Self(Arc::new(Shared {
            workspace: queue.device.workspaces.add(),
            queue,
            batch_streams: Mutex::default(),
            lent,
        }))
    }

    /// Wraps `len` items at a raw device address, as an input. A call that uses them comes after
    /// all the work then queued on this stream, and waits for its own.
    ///
    /// # Safety
    /// The items are on this stream's GPU and aligned, and are valid once that work is done.
    /// Nothing else frees or writes them during `'a`.
    ///
    /// ```no_run
    /// # use impel_core::{self as impel, prelude::*};
    /// # let gpu = impel_cuda::CudaPar::new(0)?;
    /// let owner = gpu.upload(&[1, 2, 3])?;
    /// // SAFETY: the items are valid, and outlive the slice.
    /// let items = unsafe { gpu.stream().slice_from_raw_parts(owner.ptr().raw(), 3) };
    /// assert_eq!(gpu.reduce(items, 0, Plus)?, 6);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "device_pointer_cast")]
    pub unsafe fn slice_from_raw_parts<'a, T: Element>(
        &'a self,
        address: *const T,
        len: usize,
    ) -> Slice<'a, T, Cuda> {
        // SAFETY: the caller vouches for `len` items on this GPU, unwritten for the borrow.
        unsafe { self.wrap(address.cast_mut(), len).as_slice(len) }
    }

    /// The same, as an output.
    ///
    /// # Safety
    /// As for [`slice_from_raw_parts`](Self::slice_from_raw_parts), and nothing else reads the
    /// items either.
    pub unsafe fn slice_from_raw_parts_mut<'a, T: Element>(
        &'a self,
        address: *mut T,
        len: usize,
    ) -> SliceMut<'a, T, Cuda> {
        // SAFETY: the caller vouches for `len` items on this GPU, which the borrow alone uses.
        unsafe { self.wrap(address, len).as_mut_slice(len) }
    }

    /// CUDA gives an empty buffer the null address.
    fn wrap<T: Element>(&self, address: *mut T, len: usize) -> Ptr<T, Cuda> {
        Ptr::within(&self.0.lent, if len == 0 { std::ptr::dangling_mut() } else { address })
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let queue = &self.0.queue;
        write!(f, "Stream({:?} on {})", queue.callers_stream().handle, queue.device.id)
    }
}
