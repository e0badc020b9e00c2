//! Launches kernels.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use impel_core::backend::{Access, Memory};
use impel_core::kernel::Packed;
use impel_core::{Error, Result, SharedResource};

use super::driver::cu;
use super::report::Report;
use super::{DeviceMemory, During, Kernel, Queue, SharedWorkspace};
use crate::Cuda;

const MAX_BLOCKS: usize = i32::MAX as usize;

// The head of a workspace's table. The busy counter stays off the cache lines that tiles poll.
const TICKET_OFFSET: usize = 0;
const FAULTED_EPOCH_OFFSET: usize = 128;
const TOTALS_OFFSET: usize = 256;

/// Mirrors kernels/language/context.cuh.
#[repr(C)]
struct Launch {
    len: usize,
    totals: *mut u8,
    counts: *mut u8,
    result: *mut u8,
    zeroes: *mut u8,
    ticket: *mut u8,
    faulted_epoch: *mut u8,
    report: *mut Report,
    kernel: &'static Kernel,
    epoch: u32,
    seeded: bool,
    exclusive: bool,
}

/// What a kernel needs beyond its arguments.
#[derive(Default)]
pub struct Call<'a> {
    pub len: usize,
    pub seeded: bool,
    pub exclusive: bool,
    /// The sizes of the tables in which tiles publish their totals and their counts.
    pub totals_bytes: usize,
    pub counts_bytes: usize,
    /// For a kernel that does not have a block for each tile of `len`.
    pub blocks: Option<usize>,
    /// The size of the scratch that the kernel finds zeroed.
    pub zeroed_bytes: usize,
    /// Receives what the kernel wrote to `launch.result`.
    pub result: &'a mut [MaybeUninit<u8>],
}

impl Kernel {
    pub fn warps(&self) -> usize {
        self.threads / 32
    }

    /// The items that one warp handles.
    pub fn warp_len(&self) -> usize {
        self.tile_len / self.warps()
    }

    /// The blocks that this many items take, if a launch can have so many.
    pub fn require_blocks_for(&self, len: usize) -> Result<usize> {
        let (what, limit) = ("the number of items in one GPU call", MAX_BLOCKS * self.tile_len);
        if len > limit {
            return Err(Error::LimitExceeded { what, found: len, limit });
        }
        Ok(len.div_ceil(self.tile_len))
    }
}

/// Where a policy's kernels go, and whether it waits for them.
pub struct Launcher<'a> {
    pub queue: &'a Arc<Queue>,
    pub workspace: &'a SharedWorkspace,
    pub resource: Option<&'a SharedResource<Cuda>>,
    pub waits: bool,
}

impl Launcher<'_> {
    /// Whether a launch with these arguments waits, as it must if we cannot keep the uses of some
    /// buffer in order. If so, earlier faults are heard of now.
    pub fn prepare_to_wait(&self, arguments: &Packed) -> Result<bool> {
        let is_foreign = |span| DeviceMemory::behind(span).is_none_or(DeviceMemory::is_lent);
        let waits = self.waits || arguments.buffers.iter().any(|&(span, _)| is_foreign(span));
        if waits { self.queue.take_turn().hear_earlier_faults().map(|()| true) } else { Ok(false) }
    }

    /// Runs a kernel over `call.len` items.
    ///
    /// # Safety
    /// The arguments and the call are what the kernel was generated for, and its buffers are valid
    /// on this GPU.
    pub unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        arguments: &Packed,
        call: Call,
    ) -> Result<()> {
        let _span = tracing::trace_span!("launch", kernel = kernel.name, len = call.len).entered();
        let blocks = call.blocks.unwrap_or(kernel.require_blocks_for(call.len)?);
        let (queue, turn) = (self.queue, self.queue.take_turn());
        let waits = self.prepare_to_wait(arguments)?;

        let mut workspace = self.workspace.lock();
        let counts_offset = TOTALS_OFFSET + call.totals_bytes;
        let table_bytes = counts_offset + call.counts_bytes;
        let scratch = workspace.prepare(queue, self.resource, table_bytes, call.zeroed_bytes)?;
        let in_table = |offset| scratch.table.address().wrapping_add(offset);
        let launch = Launch {
            len: call.len,
            totals: in_table(TOTALS_OFFSET),
            counts: in_table(counts_offset),
            result: queue.mailbox.result(),
            zeroes: scratch.zeroes.map_or(std::ptr::null_mut(), Memory::address),
            ticket: in_table(TICKET_OFFSET),
            faulted_epoch: in_table(FAULTED_EPOCH_OFFSET),
            report: queue.mailbox.report(),
            kernel,
            epoch: scratch.epoch,
            seeded: call.seeded,
            exclusive: call.exclusive,
        };
        let parameters: [*const c_void; 2] =
            [arguments.bytes.as_ptr().cast(), (&raw const launch).cast()];
        let (blocks, threads, shared) = (blocks as u32, kernel.threads as u32, kernel.shared_bytes);
        let passed =
            arguments.buffers.iter().map(|&(span, access)| (DeviceMemory::behind(span), access));
        let own = [Some(scratch.table), scratch.zeroes].map(|memory| (memory, Access::ReadWrite));
        let buffers =
            Vec::from_iter(passed.chain(own).filter_map(|(it, access)| Some((it?, access))));
        let started = turn.submit_call(&buffers, |stream| {
            // SAFETY: the caller vouches for the arguments, and `Launch` points into the scratch just prepared.
            let start = |handle| unsafe {
                let function = queue.device.function(kernel, stream.context)?;
                let (parameters, none) = (parameters.as_ptr(), std::ptr::null_mut());
                cu!(cuLaunchKernel(
                    function, blocks, 1, 1, threads, 1, 1, shared, handle, parameters, none
                ))
            };
            queue.device.pool.making_room(|| stream.run(start)).during("starting a kernel")
        });
        workspace.shed();
        started?;
        if waits || !call.result.is_empty() {
            turn.wait()?;
            let (result, bytes) = (call.result.as_mut_ptr(), call.result.len());
            // SAFETY: the kernel is done, and no other starts during our turn. No value is larger
            // than the mailbox's room for it.
            unsafe { result.copy_from_nonoverlapping(queue.mailbox.result().cast(), bytes) };
        }
        Ok(())
    }

    /// Copies between two buffers of this GPU with its copy engines.
    ///
    /// # Safety
    /// The ranges are equally long, valid and apart, and `to` may be written.
    pub unsafe fn copy_bytes(
        &self,
        (source, from): (&DeviceMemory, *const u8),
        (target, to): (&DeviceMemory, *mut u8),
        bytes: usize,
    ) -> Result<()> {
        let buffers = [(source, Access::Read), (target, Access::ReadWrite)];
        let (turn, waits) =
            (self.queue.take_turn(), self.waits || source.is_lent() || target.is_lent());
        if waits {
            turn.hear_earlier_faults()?;
        }
        turn.submit_call(&buffers, |stream| {
            // SAFETY: the caller gives spans of one size, which are apart; the memory outlives the work
            // that is noted on it.
            unsafe { stream.copy(to, from, bytes) }.during("copying memory")
        })?;
        if waits { turn.wait() } else { Ok(()) }
    }
}
