//! Device memory, from a pool that keeps what is freed.

use std::alloc::Layout;
use std::sync::Arc;

use cudarc::driver::result::{self, mem_pool};
use cudarc::driver::sys::{self, CUdeviceptr, CUresult};
use impel_core::backend::{Contents, DeviceId, Memory, Span};
use impel_core::{Error, Result};

use super::During;
use super::stream::Stream;

/// What the driver aligns every allocation to.
const DRIVER_ALIGN: usize = 256;

pub(super) fn create_pool(device: sys::CUdevice) -> Result<sys::CUmemoryPool> {
    // SAFETY: zero is valid for every field, and means the default. A location is two 32-bit
    // fields under every version of the bindings, which name them differently.
    unsafe {
        let properties = sys::CUmemPoolProps {
            allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            location: std::mem::transmute::<[i32; 2], sys::CUmemLocation>([
                sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE as i32,
                device,
            ]),
            ..std::mem::zeroed()
        };
        let pool = mem_pool::create(&properties).during("creating a memory pool")?;
        // By default a pool hands its free memory back at every wait.
        let (threshold, mut keep_all) =
            (sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64::MAX);
        mem_pool::set_attribute(pool, threshold, (&raw mut keep_all).cast())
            .during("configuring the memory pool")?;
        Ok(pool)
    }
}

/// Every call waits for its work, so none is pending on the memory when it is dropped.
pub struct DeviceMemory {
    stream: Arc<Stream>,
    /// What the pool gave, unless the size is zero.
    block: Option<CUdeviceptr>,
    address: CUdeviceptr,
}

impl DeviceMemory {
    pub fn allocate(
        stream: &Arc<Stream>,
        layout: Layout,
        contents: Contents,
    ) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Self::new(stream, layout, contents)?))
    }

    pub(super) fn new(stream: &Arc<Stream>, layout: Layout, contents: Contents) -> Result<Self> {
        let (bytes, align, device) = (layout.size(), layout.align() as u64, stream.device);
        if bytes == 0 {
            return Ok(Self { stream: Arc::clone(stream), block: None, address: align });
        }
        let _bound = device.bind()?;
        let padded = bytes + layout.align().saturating_sub(DRIVER_ALIGN);
        // SAFETY: the pool and the stream are live.
        let block = match unsafe { mem_pool::alloc_async(device.pool, padded, stream.handle) } {
            // The driver calls a size past its address space invalid.
            Err(error)
                if matches!(
                    error.0,
                    CUresult::CUDA_ERROR_OUT_OF_MEMORY | CUresult::CUDA_ERROR_INVALID_VALUE
                ) =>
            {
                return Err(Error::OutOfMemory { bytes: bytes as u128, device: device.id });
            }
            block => block.during("allocating memory")?,
        };
        let memory = Self {
            stream: Arc::clone(stream),
            block: Some(block),
            address: block.next_multiple_of(align),
        };
        // Waiting makes the memory safe to use on any stream.
        stream.run("allocating memory", |stream| match contents {
            // SAFETY: the range was just allocated.
            Contents::Zeroed => unsafe {
                result::memset_d8_async(memory.address, 0, bytes, stream)
            },
            Contents::Any => Ok(()),
        })?;
        Ok(memory)
    }

    pub(super) fn at(&self, offset: usize) -> CUdeviceptr {
        self.address + offset as u64
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        if let Some(block) = self.block {
            // SAFETY: the pool gave the block, and no work that uses it is pending.
            self.stream.release(|stream| unsafe { result::free_async(block, stream) });
        }
    }
}

// SAFETY: each copy is waited for.
unsafe impl Memory for DeviceMemory {
    fn address(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.address as usize)
    }

    fn device(&self) -> DeviceId {
        self.stream.device.id
    }

    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Self::allocate(&self.stream, layout, contents)
    }

    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.stream.run("copying to the GPU", |stream| unsafe {
            sys::cuMemcpyHtoDAsync_v2(self.at(offset), from.cast(), bytes, stream).result()
        })
    }

    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.stream.run("copying from the GPU", |stream| unsafe {
            sys::cuMemcpyDtoHAsync_v2(to.cast(), self.at(offset), bytes, stream).result()
        })
    }

    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()> {
        let source = from.address().addr() as CUdeviceptr;
        // SAFETY: the caller's promise.
        self.stream.run("copying within the GPU", |stream| unsafe {
            result::memcpy_dtod_async(self.at(offset), source, from.bytes(), stream)
        })
    }
}
