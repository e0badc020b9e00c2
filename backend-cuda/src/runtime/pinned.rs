//! Page-locked host memory, which a GPU reaches at its host address and so counts as its own.

use std::alloc::Layout;
use std::ptr::NonNull;

use impel_core::backend::{Block, DeviceId};
use impel_core::{Error, MemoryResource, Result, SharedResource};

use super::driver::cu;
use super::{Device, DriverError, During};
use crate::Cuda;

const DRIVER_ALIGN: usize = 256;
const FOR_EVERY_CONTEXT: u32 = 1;
/// What the driver calls a size past its address space.
const INVALID_VALUE: DriverError = DriverError(1);

pub struct PinnedResource(pub &'static Device);

impl PinnedResource {
    pub(super) fn block(device: &'static Device, layout: Layout) -> Result<Block<Cuda>> {
        Block::new(&SharedResource::new(Self(device)), device.id, layout)
    }
}

// SAFETY: the driver gives distinct blocks, which every context of the GPU can address.
unsafe impl MemoryResource<Cuda> for PinnedResource {
    fn device(&self) -> DeviceId {
        self.0.id
    }

    /// For more alignment than the driver gives, its address is kept just before the aligned one.
    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        let padding = if layout.align() > DRIVER_ALIGN { layout.align() } else { 0 };
        let bytes = layout.size().max(1) + padding;
        // SAFETY: the call writes an address.
        let allocate = || unsafe { cu!(cuMemHostAlloc(=> bytes, FOR_EVERY_CONTEXT)) };
        let start: *mut u8 = match self.0.context.run(allocate) {
            Err(DriverError::OUT_OF_MEMORY | INVALID_VALUE) => {
                return Err(Error::out_of_memory(layout, DeviceId::HOST));
            }
            start => start.during("allocating memory")?,
        };
        let address = start.wrapping_add(padding - start.addr() % layout.align());
        if padding > 0 {
            // SAFETY: the two addresses differ, and by a multiple of the driver's alignment.
            unsafe { address.cast::<*mut u8>().sub(1).write(start) };
        }
        Ok(NonNull::new(address).expect("it was allocated"))
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller got the block from us, with this layout. It fails only as the process ends.
        let _ = self.0.context.run(|| unsafe {
            let is_padded = layout.align() > DRIVER_ALIGN;
            cu!(cuMemFreeHost(if is_padded {
                address.cast().sub(1).read()
            } else {
                address.as_ptr()
            }))
        });
    }
}
