//! Launches kernels, with the small memory that they share from one launch to the next.

use std::alloc::Layout;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::result;
use cudarc::driver::sys::CUdeviceptr;
use impel_core::backend::Contents;
use impel_core::{Error, Result};

use super::stream::Stream;
use super::{Arguments, Device, DeviceMemory, During, Kernel};
use crate::codegen::MOST_VALUE_BYTES;

const MOST_BLOCKS: usize = i32::MAX as usize;

// These mirror kernels/context.cuh.
const BAD_INDEX: u64 = 1;
const FIRST_OPERATOR_SITE: u64 = 2;

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Report {
    site: u64,
    index: usize,
    len: usize,
}

#[repr(C)]
struct Launch {
    len: usize,
    totals: CUdeviceptr,
    claims: CUdeviceptr,
    ticket: CUdeviceptr,
    faulted_epoch: CUdeviceptr,
    report: *mut Report,
    epoch: u32,
    seeded: bool,
    exclusive: bool,
}

/// Host memory that kernels write to directly, which spares a call a second trip to the GPU.
#[repr(C)]
struct Mailbox {
    result: [MaybeUninit<u8>; MOST_VALUE_BYTES],
    report: Report,
}

/// What a kernel needs beyond its arguments.
#[derive(Default)]
pub struct Call<'a> {
    pub len: usize,
    pub seeded: bool,
    pub exclusive: bool,
    /// The size of the table in which tiles publish their totals.
    pub totals_bytes: usize,
    /// How many zeroed bits a scatter needs.
    pub claims: usize,
    /// Receives what the kernel wrote at [`Queue::result_address`].
    pub result: &'a mut [MaybeUninit<u8>],
}

/// A stream, and the memory that only its kernels write.
pub struct Queue {
    pub device: &'static Device,
    pub stream: Arc<Stream>,
    mailbox: *mut Mailbox,
    /// Held for the whole of a launch, which also guards the mailbox.
    workspace: Mutex<Workspace>,
}

// SAFETY: the mailbox is used only under the lock.
unsafe impl Send for Queue {}
// SAFETY: as for `Send`.
unsafe impl Sync for Queue {}

/// The ticket counter and the epoch of the last fault, and then the table of totals. Every word
/// in it is zero or bears the epoch of an earlier launch.
#[derive(Default)]
struct Workspace {
    memory: Option<DeviceMemory>,
    totals_bytes: usize,
    epoch: u32,
}

/// Keeps the busy counter off the cache lines that tiles poll.
const TOTALS_OFFSET: usize = 256;

impl Workspace {
    /// The memory for a new launch, and that launch's epoch.
    fn prepare(
        &mut self,
        stream: &Arc<Stream>,
        totals_bytes: usize,
    ) -> Result<(&DeviceMemory, u32)> {
        // When the epochs run out, old words could pass for new, so the memory is replaced.
        if self.memory.is_none() || totals_bytes > self.totals_bytes || self.epoch == u32::MAX {
            let memory = zeroed(stream, TOTALS_OFFSET + totals_bytes)?;
            *self = Self { memory: Some(memory), totals_bytes, epoch: 0 };
        }
        self.epoch += 1;
        Ok((self.memory.as_ref().expect("set above"), self.epoch))
    }
}

fn zeroed(stream: &Arc<Stream>, bytes: usize) -> Result<DeviceMemory> {
    let layout =
        Layout::from_size_align(bytes, 8).expect("scratch is far smaller than the address space");
    DeviceMemory::new(stream, layout, Contents::Zeroed)
}

impl Queue {
    pub fn new(device: &'static Device) -> Result<Self> {
        let stream = Arc::new(Stream::new(device)?);
        let _bound = device.bind()?;
        // SAFETY: under unified addressing, the GPU reaches pinned memory at its host address.
        let mailbox = unsafe { result::malloc_host(size_of::<Mailbox>(), 0) }
            .during("allocating pinned memory")?;
        Ok(Self { device, stream, mailbox: mailbox.cast(), workspace: Mutex::default() })
    }

    /// Where a kernel may write one value for [`Call::result`].
    pub fn result_address(&self) -> *mut u8 {
        self.mailbox.cast()
    }

    /// Runs a kernel over `call.len` items, and waits for it.
    ///
    /// # Safety
    /// The arguments and the call are what the kernel was generated for, and its buffers are valid
    /// on this GPU.
    pub unsafe fn launch(&self, kernel: &Kernel, arguments: &Arguments, call: Call) -> Result<()> {
        let blocks = call.len.div_ceil(kernel.tile_len);
        if blocks > MOST_BLOCKS {
            let limit = MOST_BLOCKS * kernel.tile_len;
            return Err(Error::LimitExceeded {
                what: "the number of items in one GPU call",
                found: call.len,
                limit,
            });
        }
        let claims = (call.claims > 0)
            .then(|| zeroed(&self.stream, call.claims.div_ceil(32) * 4))
            .transpose()?;
        let mut workspace = self.workspace.lock().unwrap_or_else(PoisonError::into_inner);
        let (memory, epoch) = workspace.prepare(&self.stream, call.totals_bytes)?;

        // SAFETY: the lock gives us the mailbox, and no kernel runs outside `Stream::run`. The rest
        // is the caller's promise.
        let report = unsafe {
            let report = &raw mut (*self.mailbox).report;
            report.write(Report::default());
            let launch = Launch {
                len: call.len,
                totals: memory.at(TOTALS_OFFSET),
                claims: claims.as_ref().map_or(0, |claims| claims.at(0)),
                ticket: memory.at(0),
                faulted_epoch: memory.at(128),
                report,
                epoch,
                seeded: call.seeded,
                exclusive: call.exclusive,
            };
            let mut parameters: [*mut c_void; 2] =
                [arguments.as_ptr().cast_mut().cast(), (&raw const launch).cast_mut().cast()];
            let (grid, block) = ((blocks as u32, 1, 1), (kernel.threads as u32, 1, 1));
            self.stream.run("running a kernel", |stream| {
                result::launch_kernel(kernel.function, grid, block, 0, stream, &mut parameters)
            })?;
            call.result.copy_from_slice(&(&(*self.mailbox).result)[..call.result.len()]);
            report.read()
        };
        match report.site {
            0 => Ok(()),
            BAD_INDEX => Err(Error::IndexOutOfRange { index: report.index, len: report.len }),
            site => {
                let site = kernel.faults[(site - FIRST_OPERATOR_SITE) as usize];
                Err(Error::Fault { cause: site.cause, file: site.file, line: site.line })
            }
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: no kernel is running, and the mailbox is not used again.
        self.stream.release(|_| unsafe { result::free_host(self.mailbox.cast()) });
    }
}
