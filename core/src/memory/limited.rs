use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{MemoryResource, Usage};
use crate::system::DeviceId;
use crate::{Error, Result};

/// Passes allocations on to another resource, and refuses those past a limit with
/// [`Error::OutOfMemory`].
///
/// ```
/// # use impel_core as impel;
/// use impel::{Error, LimitedResource, prelude::*};
///
/// let exec = Seq.with_resource(LimitedResource::bytes(Seq.resource(), 1000));
/// let _held = exec.vector::<u8>(600)?;
/// assert!(matches!(exec.vector::<u8>(500), Err(Error::OutOfMemory { bytes: 500, .. })));
/// assert_eq!(exec.resource().usage().unwrap().in_use, 600);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Debug)]
pub struct LimitedResource<R> {
    upstream: R,
    max_bytes: usize,
    in_use: AtomicUsize,
    allocations_left: AtomicUsize,
}

impl<R> LimitedResource<R> {
    /// Has at most this many bytes out at a time.
    pub fn bytes(upstream: R, max_bytes: usize) -> Self {
        Self { upstream, max_bytes, in_use: 0.into(), allocations_left: usize::MAX.into() }
    }

    /// Allows this many allocations and no more, to test how a program runs out of memory.
    pub fn allocations(upstream: R, count: usize) -> Self {
        Self { allocations_left: count.into(), ..Self::bytes(upstream, usize::MAX) }
    }
}

// SAFETY: all its memory is the upstream resource's.
unsafe impl<S, R: MemoryResource<S>> MemoryResource<S> for LimitedResource<R> {
    fn device(&self) -> DeviceId {
        self.upstream.device()
    }

    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        let grown = |in_use: usize| {
            in_use.checked_add(layout.size()).filter(|&total| total <= self.max_bytes)
        };
        self.allocations_left
            .try_update(Relaxed, Relaxed, |left| left.checked_sub(1))
            .and_then(|_| self.in_use.try_update(Relaxed, Relaxed, grown))
            .map_err(|_| Error::out_of_memory(layout, self.device()))?;
        self.upstream
            .allocate(layout)
            .inspect_err(|_| _ = self.in_use.fetch_sub(layout.size(), Relaxed))
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller got the block from us, and we from upstream, with this layout.
        unsafe { self.upstream.deallocate(address, layout) };
        self.in_use.fetch_sub(layout.size(), Relaxed);
    }

    /// It keeps nothing for later, so both figures are what it has out.
    fn usage(&self) -> Option<Usage> {
        let in_use = self.in_use.load(Relaxed);
        Some(Usage { in_use, reserved: in_use })
    }

    fn trim(&self) -> Result<()> {
        self.upstream.trim()
    }
}
