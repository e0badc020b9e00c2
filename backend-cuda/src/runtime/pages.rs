//! Takes a GPU's memory from the driver, in whole pages.

use std::ffi::c_void;

use super::driver::{Gpu, cu};
use super::{Context, DriverError};

pub const PAGE_BYTES: usize = 2 << 20;

const CAN_MAP_MEMORY: u32 = 102;
const PINNED: i32 = 1;
const ON_DEVICE: i32 = 1;
const READ_WRITE: i32 = 3;

/// A `CUmemAllocationProp`, whose fields after the location are all left zero.
#[repr(C, align(8))]
struct Properties([i32; 8]);

pub struct Pages {
    gpu: Gpu,
    context: Context,
    /// Mapped memory serves every context of the GPU. Some virtual GPUs have only the kind that
    /// belongs to one.
    pub are_mapped: bool,
    pub total_bytes: usize,
}

impl Pages {
    pub fn of(gpu: Gpu, context: Context) -> Result<Self, DriverError> {
        let properties = Properties::of(gpu);
        // SAFETY: the driver gave the handle, and each call writes a number.
        context.run(|| unsafe {
            let are_mapped = cu!(cuDeviceGetAttribute(=> CAN_MAP_MEMORY, gpu))? != 0
                && PAGE_BYTES
                    .is_multiple_of(cu!(cuMemGetAllocationGranularity(=> properties.raw(), 0))?);
            Ok(Self { gpu, context, are_mapped, total_bytes: cu!(cuDeviceTotalMem_v2(=> gpu))? })
        })
    }

    /// Gives the address of this many bytes, which are whole pages.
    pub fn take(&self, bytes: usize) -> Result<usize, DriverError> {
        let (properties, access) = (Properties::of(self.gpu), [ON_DEVICE, self.gpu, READ_WRITE]);
        // SAFETY: the arguments are as the driver's header has them, and each step is undone once.
        self.context.run(|| unsafe {
            if !self.are_mapped {
                return cu!(cuMemAlloc_v2(=> bytes));
            }
            let memory = cu!(cuMemCreate(=> bytes, properties.raw(), 0))?;
            let mapped = cu!(cuMemAddressReserve(=> bytes, 0, 0, 0)).and_then(|start| {
                cu!(cuMemMap(start, bytes, 0, memory, 0))
                    .and_then(|()| cu!(cuMemSetAccess(start, bytes, access.as_ptr().cast(), 1)))
                    .inspect_err(|_| self.give_back(start, bytes))
                    .map(|()| start)
            });
            // The mapping keeps the memory alive.
            cu!(cuMemRelease(memory)).and(mapped)
        })
    }

    /// This fails only as the process ends, so errors are dropped.
    ///
    /// # Safety
    /// `take` gave this range, and no work that is queued uses it.
    pub unsafe fn give_back(&self, start: usize, bytes: usize) {
        // SAFETY: the caller got the range from us, and no work still uses it.
        let _ = self.context.run(|| unsafe {
            if self.are_mapped {
                cu!(cuMemUnmap(start, bytes)).and(cu!(cuMemAddressFree(start, bytes)))
            } else {
                cu!(cuMemFree_v2(start))
            }
        });
    }
}

impl Properties {
    fn of(gpu: Gpu) -> Self {
        Self([PINNED, 0, ON_DEVICE, gpu, 0, 0, 0, 0])
    }

    fn raw(&self) -> *const c_void {
        std::ptr::from_ref(self).cast()
    }
}
