//! The driver's two sources of memory: a pool on each GPU, and pinned host memory.

use std::alloc::Layout;
use std::collections::HashMap;
use std::ptr::NonNull;

use cudarc::driver::DriverError;
use cudarc::driver::result::{self, mem_pool};
use cudarc::driver::sys::{self, CUdeviceptr, CUmemPool_attribute as Attribute, CUresult};
use impel_core::backend::{Block, DeviceId};
use impel_core::{Error, MemoryResource, Result, SharedResource, Usage};
use parking_lot::Mutex;

use super::{Context, Device, During, RawStream};
use crate::Cuda;

/// What the driver aligns every allocation to.
pub const DRIVER_ALIGN: usize = 256;

/// A pool of the driver's, which keeps what is freed and reuses it in stream order.
pub struct Pool {
    id: DeviceId,
    handle: sys::CUmemoryPool,
    /// Serves those who take it for a plain resource. No work is ever queued on it.
    idle: RawStream,
    starts: Starts,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Pool {}
// SAFETY: as for `Send`.
unsafe impl Sync for Pool {}

impl Pool {
    pub(super) fn create(
        id: DeviceId,
        device: sys::CUdevice,
        context: Context,
    ) -> Result<Self, DriverError> {
        // SAFETY: zero is valid for every field, and means the default. A location is two 32-bit
        // fields under every version of the bindings, which name them differently.
        let handle = context.run(|| unsafe {
            let pool = mem_pool::create(&sys::CUmemPoolProps {
                allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
                location: std::mem::transmute::<[i32; 2], sys::CUmemLocation>([
                    sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE as i32,
                    device,
                ]),
                ..std::mem::zeroed()
            })?;
            // By default a pool hands its free memory back at every wait.
            let (threshold, mut keep_all) =
                (Attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64::MAX);
            mem_pool::set_attribute(pool, threshold, (&raw mut keep_all).cast()).map(|()| pool)
        })?;
        Ok(Self { id, handle, idle: RawStream::create(context)?, starts: Starts::default() })
    }

    /// The memory is ready for work queued on `stream` from now on. The size is not zero.
    pub(super) fn allocate_on(&self, stream: RawStream, layout: Layout) -> Result<NonNull<u8>> {
        self.starts.allocate(layout, self.id, |bytes| {
            // SAFETY: the pool and the stream are live.
            stream.run(|stream| unsafe { mem_pool::alloc_async(self.handle, bytes, stream) })
        })
    }

    /// This fails only as the process ends, so errors are dropped.
    ///
    /// # Safety
    /// `allocate_on` gave `address` for `layout`, and `stream` follows all work that uses it.
    pub(super) unsafe fn free_on(&self, stream: RawStream, address: NonNull<u8>, layout: Layout) {
        let start = self.starts.take(address, layout);
        // SAFETY: the caller's promise.
        let _ = stream.run(|stream| unsafe { result::free_async(start, stream) });
    }

    fn read(&self, attribute: Attribute) -> Option<usize> {
        let mut bytes = 0usize;
        // SAFETY: the pool is live, and the attributes asked for are 64-bit numbers.
        let read =
            || unsafe { mem_pool::get_attribute(self.handle, attribute, (&raw mut bytes).cast()) };
        self.idle.context.run(read).ok().map(|()| bytes)
    }
}

// SAFETY: the driver gives distinct blocks, and each is ready once the idle stream is waited for.
unsafe impl MemoryResource<Cuda> for &'static Pool {
    fn device(&self) -> DeviceId {
        self.id
    }

    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        let address = self.allocate_on(self.idle, layout)?;
        self.idle.synchronize().during("allocating memory").map(|()| address)
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { self.free_on(self.idle, address, layout) }
    }

    fn usage(&self) -> Option<Usage> {
        Some(Usage {
            in_use: self.read(Attribute::CU_MEMPOOL_ATTR_USED_MEM_CURRENT)?,
            reserved: self.read(Attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT)?,
        })
    }

    /// Waits for the GPU first, since the driver gives up only blocks that it has seen fall idle.
    fn trim(&self) -> Result<()> {
        let trim = || {
            result::ctx::synchronize()?;
            // SAFETY: the pool is live.
            unsafe { mem_pool::trim_to(self.handle, 0) }
        };
        self.idle.context.run(trim).during("trimming the memory pool")
    }
}

/// Page-locked host memory, which a GPU reaches at its host address and so counts as its own.
pub struct PinnedResource {
    device: &'static Device,
    starts: Starts,
}

impl PinnedResource {
    pub fn new(device: &'static Device) -> Self {
        Self { device, starts: Starts::default() }
    }

    pub(super) fn block(device: &'static Device, layout: Layout) -> Result<Block<Cuda>> {
        Block::new(&SharedResource::new(Self::new(device)), device.id, layout)
    }
}

// SAFETY: the driver gives distinct blocks, which every context of the GPU can address.
unsafe impl MemoryResource<Cuda> for PinnedResource {
    fn device(&self) -> DeviceId {
        self.device.id
    }

    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        self.starts.allocate(layout, DeviceId::HOST, |bytes| {
            // SAFETY: the memory is not read before it is written.
            let allocate = || unsafe { result::malloc_host(bytes, sys::CU_MEMHOSTALLOC_PORTABLE) };
            self.device.context.run(allocate).map(|start| start.expose_provenance() as CUdeviceptr)
        })
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        let start =
            std::ptr::with_exposed_provenance_mut(self.starts.take(address, layout) as usize);
        // SAFETY: the caller's promise. It fails only as the process ends.
        let _ = self.device.context.run(|| unsafe { result::free_host(start) });
    }
}

/// Where the driver's blocks start, for the rare layouts that need more alignment than it gives.
#[derive(Default)]
struct Starts(Mutex<HashMap<usize, CUdeviceptr>>);

impl Starts {
    fn allocate(
        &self,
        layout: Layout,
        device: DeviceId,
        allocate: impl FnOnce(usize) -> Result<CUdeviceptr, DriverError>,
    ) -> Result<NonNull<u8>> {
        let padding = layout.align().saturating_sub(DRIVER_ALIGN);
        // Atomics on short items reach their whole aligned word.
        let start = match allocate((layout.size() + padding).max(1).next_multiple_of(4)) {
            // The driver calls a size past its address space invalid.
            Err(DriverError(
                CUresult::CUDA_ERROR_OUT_OF_MEMORY | CUresult::CUDA_ERROR_INVALID_VALUE,
            )) => {
                return Err(Error::out_of_memory(layout, device));
            }
            start => start.during("allocating memory")?,
        };
        let address = (start as usize).next_multiple_of(layout.align());
        if padding > 0 {
            self.0.lock().insert(address, start);
        }
        Ok(NonNull::new(std::ptr::with_exposed_provenance_mut(address)).expect("it was allocated"))
    }

    fn take(&self, address: NonNull<u8>, layout: Layout) -> CUdeviceptr {
        let address = address.addr().get();
        let padded = (layout.align() > DRIVER_ALIGN).then(|| self.0.lock().remove(&address));
        padded.flatten().unwrap_or(address as CUdeviceptr)
    }
}
