//! What kernels write straight to the host, which spares a call a second trip to the GPU.

use std::alloc::Layout;
use std::mem::{ManuallyDrop, MaybeUninit};

use impel_core::backend::Block;
use impel_core::{Error, Result};

use super::{Device, Kernel, PinnedResource};
use crate::Cuda;
use crate::codegen::MOST_VALUE_BYTES;

// These mirror kernels/context.cuh.
const NO_FAULT: u64 = 0;
const BAD_INDEX: u64 = 1;
const UNSORTED_OFFSET: u64 = 2;
const OFFSET_PAST_END: u64 = 3;
const SHORT_OUTPUT: u64 = 4;
const FIRST_OPERATOR_SITE: u64 = 5;

/// The first fault on a stream since the host last looked.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Report {
    site: u64,
    index: usize,
    len: usize,
    kernel: Option<&'static Kernel>,
}

/// Aligned for any value that fits.
#[repr(C, align(4096))]
struct Contents {
    result: [MaybeUninit<u8>; MOST_VALUE_BYTES],
    report: Report,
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

    /// # Safety
    /// As for [`take_fault`](Self::take_fault).
    pub unsafe fn has_fault(&self) -> bool {
        // SAFETY: the caller's promise.
        unsafe { self.report().read() }.site != NO_FAULT
    }

    /// Gives the fault, if there is one, and forgets it.
    ///
    /// # Safety
    /// No kernel or other thread is using the mailbox.
    pub unsafe fn take_fault(&self) -> Result<()> {
        // SAFETY: the caller's promise; a kernel writes back the reference that it was given.
        let report = unsafe { self.report().replace(Report::default()) };
        match report.site {
            NO_FAULT => Ok(()),
            BAD_INDEX => Err(Error::IndexOutOfRange { index: report.index, len: report.len }),
            UNSORTED_OFFSET => Err(Error::Unsorted { what: "offset", index: report.index }),
            OFFSET_PAST_END => Err(Error::offset_past_end(report.index, report.len)),
            SHORT_OUTPUT => Err(Error::short_output(report.index, report.len)),
            site => {
                let faults = &report.kernel.expect("a report names its kernel").faults;
                let site = faults[(site - FIRST_OPERATOR_SITE) as usize];
                Err(Error::Fault { cause: site.cause, file: site.file, line: site.line })
            }
        }
    }
}

/// Freeing pinned memory would wait for every stream of the GPU, so it is kept for the next one.
impl Drop for Mailbox {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        self.device.spare_mailboxes.lock().push(unsafe { ManuallyDrop::take(&mut self.block) });
    }
}
