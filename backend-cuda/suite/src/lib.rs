//! The conformance suite on `CudaPar`. It takes minutes to compile, so the GPU's test and the
//! emulator's share this copy.

use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::Arc;

use impel_core::backend::DeviceId;
use impel_core::{Error, ExecutionPolicy, MemoryResource, Result, SharedResource};
use impel_cuda::cudarc_0_19::cudarc::driver::{CudaContext, result};
use impel_cuda::{Cuda, CudaPar};

/// Runs it as `conformance!` would.
pub fn run(start: fn() -> Result<CudaPar>) -> std::process::ExitCode {
    impel_backend_tests::main(start)
}

/// The same policy, with an allocation of the driver's for each block. Only so can the emulator or
/// a sanitizer see a kernel leave one.
pub fn unpooled(gpu: CudaPar) -> CudaPar {
    let context = CudaContext::new(0).expect("impel has opened this GPU");
    gpu.with_resource(Unpooled { context, pool: gpu.resource() })
}

struct Unpooled {
    context: Arc<CudaContext>,
    /// Serves the layouts that need more alignment than the driver gives.
    pool: SharedResource<Cuda>,
}

const DRIVER_ALIGN: usize = 256;

// SAFETY: the driver and the pool each give distinct blocks.
unsafe impl MemoryResource<Cuda> for Unpooled {
    fn device(&self) -> DeviceId {
        self.pool.device()
    }

    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        if layout.align() > DRIVER_ALIGN {
            return self.pool.allocate(layout);
        }
        // SAFETY: the memory is not read before it is written.
        let allocate = |()| unsafe { result::malloc_sync(layout.size()) };
        let address = self.context.bind_to_thread().and_then(allocate).unwrap_or(0);
        NonNull::new(std::ptr::with_exposed_provenance_mut(address as usize))
            .ok_or(Error::OutOfMemory { bytes: layout.size() as u128, device: self.device() })
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe {
            if layout.align() > DRIVER_ALIGN {
                return self.pool.deallocate(address, layout);
            }
            let free = |()| result::free_sync(address.addr().get() as u64);
            self.context.bind_to_thread().and_then(free).expect("the driver gave it");
        }
    }
}
