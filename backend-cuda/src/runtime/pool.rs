//! A GPU's memory pool, which reuses what is freed without waiting and without the driver.
//!
//! The driver's own pools are missing on some GPUs, and let a small block pin any amount of memory.

use std::alloc::Layout;
use std::ptr::NonNull;

use impel_core::backend::{Access, DeviceId};
use impel_core::{Error, MemoryResource, Result, Usage};
use parking_lot::Mutex;

use super::pages::{PAGE_BYTES, Pages};
use super::slabs::{GRAIN, Slabs, slab_bytes};
use super::uses::Uses;
use super::{Device, DriverError, During, Queue};
use crate::Cuda;

/// Before the pool grows, it hands back what lies idle beyond one part in this many of the GPU.
const IDLE_PARTS: usize = 8;
/// While other streams still use the slabs that fit, a new one is made, up to this many. So streams
/// overlap, and one that runs ahead of another takes no more and more memory.
const MAX_BUSY_SLABS: usize = 16;

pub struct Pool {
    id: DeviceId,
    pub(super) pages: Pages,
    /// With the work that may still be using each one's freed blocks.
    slabs: Mutex<Slabs<Uses>>,
}

fn block_bytes(layout: Layout) -> usize {
    layout.size().max(1).next_multiple_of(GRAIN)
}

impl Pool {
    pub(super) fn new(id: DeviceId, pages: Pages) -> Self {
        Self { id, pages, slabs: Mutex::default() }
    }

    /// Gives a block for `queue`, and the work that its first use must follow.
    pub(super) fn allocate(
        &self,
        queue: Option<&Queue>,
        layout: Layout,
    ) -> Result<(NonNull<u8>, Uses)> {
        let (bytes, align) = (block_bytes(layout), layout.align().max(GRAIN));
        let (padded, mut slabs) = (bytes + align - GRAIN, self.slabs.lock());
        if padded > self.pages.total_bytes {
            return Err(Error::out_of_memory(layout, self.id));
        }
        let is_ready = |&(at, (_, uses)): &(usize, (usize, &Uses))| {
            at + 1 == MAX_BUSY_SLABS || uses.are_done_for(queue)
        };
        let ready = slabs.fitting(padded).enumerate().find(is_ready).map(|(_, (slab, _))| slab);
        let slab = match ready.map_or_else(|| self.grow(&mut slabs, padded), Ok) {
            Err(DriverError::OUT_OF_MEMORY) => {
                slabs.fitting(padded).next().ok_or(Error::out_of_memory(layout, self.id))?.0
            }
            slab => slab.during("allocating memory")?,
        };
        let address = std::ptr::with_exposed_provenance_mut(slabs.take(slab, bytes, align));
        Ok((NonNull::new(address).expect("it lies in a slab"), slabs.note(slab).unfinished()))
    }

    /// # Safety
    /// `allocate` gave `address` for `layout`, and `uses` is all the work that may still use it.
    pub(super) unsafe fn free(&self, address: NonNull<u8>, layout: Layout, uses: &Uses) {
        self.slabs.lock().free(address.addr().get(), block_bytes(layout)).add_unfinished(uses);
    }

    /// Makes a driver call that needs memory of its own. If there is none, it is tried again
    /// without what lies idle here.
    pub(super) fn making_room<T>(
        &self,
        call: impl Fn() -> Result<T, DriverError>,
    ) -> Result<T, DriverError> {
        match call() {
            Err(DriverError::OUT_OF_MEMORY) => {
                self.shrink(&mut self.slabs.lock(), 0).and_then(|()| call())
            }
            result => result,
        }
    }

    /// Lets go of the queues whose work is done, which may keep a caller's stream alive.
    pub(super) fn forget_finished_work(&self) {
        self.slabs.lock().notes().for_each(|uses| *uses = uses.unfinished());
    }

    fn grow(&self, slabs: &mut Slabs<Uses>, block: usize) -> Result<usize, DriverError> {
        self.shrink(slabs, self.pages.total_bytes / IDLE_PARTS)?;
        let take = |bytes| self.pages.take(bytes).map(|start| (start, bytes));
        let (start, bytes) = match take(slab_bytes(block)) {
            Err(DriverError::OUT_OF_MEMORY) => {
                self.shrink(slabs, 0).and_then(|()| take(block.next_multiple_of(PAGE_BYTES)))
            }
            taken => taken,
        }?;
        slabs.add(start, bytes, block);
        Ok(start)
    }

    /// Hands back vacant slabs until no more than `idle` bytes lie unused, or none is left.
    fn shrink(&self, slabs: &mut Slabs<Uses>, idle: usize) -> Result<(), DriverError> {
        let is_over = |slabs: &Slabs<Uses>| slabs.reserved - slabs.in_use > idle;
        let mut vacant = if is_over(slabs) { slabs.vacant() } else { Vec::new() }.into_iter();
        while let Some(slab) = vacant.next().filter(|_| is_over(slabs)) {
            slabs.note(slab).wait(Access::ReadWrite)?;
            // SAFETY: the slab holds no block, and the work on its old ones is done.
            unsafe { self.pages.give_back(slab, slabs.remove(slab)) };
        }
        Ok(())
    }
}

// SAFETY: the pool gives distinct blocks, and each is ready once its earlier work is waited for.
unsafe impl MemoryResource<Cuda> for &'static Device {
    fn device(&self) -> DeviceId {
        self.id
    }

    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        let (address, uses) = self.pool.allocate(None, layout)?;
        // SAFETY: it has not been given out.
        let undo = |_: &_| unsafe { self.pool.free(address, layout, &uses) };
        uses.wait(Access::ReadWrite).inspect_err(undo).during("allocating memory").map(|()| address)
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller got the block from this pool, and no work still uses it.
        unsafe { self.pool.free(address, layout, &Uses::default()) }
    }

    fn usage(&self) -> Option<Usage> {
        let slabs = self.pool.slabs.lock();
        Some(Usage { in_use: slabs.in_use, reserved: slabs.reserved })
    }

    fn trim(&self) -> Result<()> {
        self.workspaces.empty_all();
        self.staging.release();
        self.spare_mailboxes.lock().clear();
        self.pool.shrink(&mut self.pool.slabs.lock(), 0).during("trimming the memory pool")
    }
}
