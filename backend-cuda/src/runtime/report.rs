//! What kernels write straight to the host, which spares a call a second trip to the GPU.

use std::alloc::Layout;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::atomic::AtomicU32;

use impel_core::Result;
use impel_core::backend::Block;
use impel_core::kernel::FaultReport;

use super::{Device, Kernel, PinnedResource};
use crate::Cuda;
use crate::codegen::MAX_VALUE_BYTES;

/// The first fault on a stream since the host last looked.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Report {
    fault: FaultReport,
    kernel: Option<&'static Kernel>,
}

/// Aligned for any value that fits.
#[repr(C, align(4096))]
struct Contents {
    result: [MaybeUninit<u8>; MAX_VALUE_BYTES],
    report: Report,
    is_done: AtomicU32,
}

/// A stream's report, and room for one value, in pinned memory.
pub struct Mailbox {
    block: ManuallyDrop<Block<Cuda>>,
    device: &'static Device,
}

impl Mailbox {
    pub fn new(device: &'static Device) -> Result<Self> {
        let spare = device.spare_mailboxes.lock().pop();
        let block =
            spare.map_or_else(|| PinnedResource::block(device, Layout::new::<Contents>()), Ok)?;
        let mailbox = Self { block: ManuallyDrop::new(block), device };
        // SAFETY: the block has room for it, and no kernel has seen it yet.
        unsafe { mailbox.report().write(Report::default()) };
        Ok(mailbox)
    }

    pub fn result(&self) -> *mut u8 {
        self.block.address()
    }

    pub fn report(&self) -> *mut Report {
        self.block.address().wrapping_add(std::mem::offset_of!(Contents, report)).cast()
    }

    /// The word that a kernel sets at its end, if it is asked to.
    pub fn is_done(&self) -> &AtomicU32 {
        let address = self.block.address().wrapping_add(std::mem::offset_of!(Contents, is_done));
        // SAFETY: the word lies in our block, and the host uses it in no other way.
        unsafe { AtomicU32::from_ptr(address.cast()) }
    }

    /// # Safety
    /// As for [`take_fault`](Self::take_fault).
    pub unsafe fn has_fault(&self) -> bool {
        // SAFETY: the caller has waited for every kernel that writes the report.
        unsafe { self.report().read() }.fault != FaultReport::default()
    }

    /// Gives the fault, if there is one, and forgets it.
    ///
    /// # Safety
    /// No kernel or other thread is using the mailbox.
    pub unsafe fn take_fault(&self) -> Result<()> {
        // SAFETY: the caller has waited for every kernel that writes the report; a kernel writes back the
        // reference that it was given.
        let report = unsafe { self.report().replace(Report::default()) };
        report.fault.into_result(report.kernel.map_or(&[], |kernel| &kernel.faults))
    }
}

/// Freeing pinned memory would wait for every stream of the GPU, so it is kept for the next one.
impl Drop for Mailbox {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        self.device.spare_mailboxes.lock().push(unsafe { ManuallyDrop::take(&mut self.block) });
    }
}
