//! Launches kernels.

use std::cell::LazyCell;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::backend::{Access, Memory};
use impel_core::kernel::{Named, Packed};
use impel_core::{Error, Result, SharedResource};

use super::work::{Grid, Launch, Work};
use super::{DeviceMemory, During, Kernel, Queue, SharedWorkspace};
use crate::Cuda;

const MAX_BLOCKS: usize = i32::MAX as usize;
/// A longer kernel gains nothing from a graph, and should start at once.
const MAX_GATHERED_LEN: usize = 1 << 22;
/// With more, counting the finished blocks would cost more than the driver's wait does.
const MAX_WATCHED_BLOCKS: usize = 512;
/// A graph clears this much of a table at once, so that few need a second clearing.
const CLEARED_BYTES: usize = 64 << 10;

// The head of a workspace's table. The busy counter stays off the cache lines that tiles poll.
const TICKET_OFFSET: usize = 0;
const FAULTED_EPOCH_OFFSET: usize = 128;
const TOTALS_OFFSET: usize = 256;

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
    /// For a kernel that needs less shared memory than it may have.
    pub shared_bytes: Option<usize>,
    /// The size of the scratch that the kernel finds zeroed, and whether it leaves it so.
    pub zeroed_bytes: usize,
    pub leaves_zeroes: bool,
    /// Receives what the kernel wrote to `launch.result`.
    pub result: &'a mut [MaybeUninit<u8>],
}

impl Kernel {
    pub fn warps(&self) -> usize {
        self.threads / 32
    }

    /// The values with their padding zeroed, so that they can be compared.
    fn comparable(&self, arguments: &Packed) -> impl Iterator<Item = u8> {
        arguments.bytes.iter().zip(&self.argument_bytes).map(|(byte, &is_value)| {
            // SAFETY: only a value's padding is uninitialised.
            if is_value { unsafe { byte.assume_init() } } else { 0 }
        })
    }

    /// Whether these arguments are as well aligned as it takes them to be.
    pub fn suits(&self, arguments: &[Named]) -> bool {
        let packed = LazyCell::new(|| Packed::new(arguments));
        let is_aligned = |&(at, word): &(usize, usize)| {
            // SAFETY: an address starts there, with its lowest byte.
            usize::from(unsafe { packed.bytes[at].assume_init() }) % word == 0
        };
        self.aligned_addresses.iter().all(is_aligned)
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
    /// Whether a launch over this many items is held back, unless it must wait.
    pub fn gathers(&self, len: usize) -> bool {
        self.queue.gathers() && len <= MAX_GATHERED_LEN
    }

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
        let waits = self.prepare_to_wait(arguments)? || !call.result.is_empty();
        let is_watched =
            waits && (kernel.tells_host || blocks <= MAX_WATCHED_BLOCKS) && !queue.is_lent();

        let mut workspace = self.workspace.lock();
        let counts_offset = TOTALS_OFFSET + call.totals_bytes;
        let table_bytes = counts_offset + call.counts_bytes;
        let scratch = workspace.prepare(queue, self.resource, table_bytes, &call)?;
        let table = scratch.table.address().expose_provenance();
        let launch = Launch {
            len: call.len,
            totals: table + TOTALS_OFFSET,
            counts: table + counts_offset,
            result: queue.mailbox.result().expose_provenance(),
            zeroes: scratch.zeroes.map_or(0, |zeroes| zeroes.address().expose_provenance()),
            ticket: table + TICKET_OFFSET,
            faulted_epoch: table + FAULTED_EPOCH_OFFSET,
            report: queue.mailbox.report().expose_provenance(),
            is_done: if is_watched { turn.watch() } else { 0 },
            kernel: std::ptr::from_ref(kernel).expose_provenance(),
            epoch: 0,
            seeded: call.seeded,
            exclusive: call.exclusive,
            starts_whole: blocks <= queue.device.processors,
        };
        let passed =
            arguments.buffers.iter().map(|&(span, access)| (DeviceMemory::behind(span), access));
        let own = [Some(scratch.table), scratch.zeroes].map(|memory| (memory, Access::ReadWrite));
        let mut buffers = Vec::with_capacity(passed.len() + own.len());
        buffers.extend(passed.chain(own).filter_map(|(it, access)| Some((it?, access))));

        let shared_bytes = call.shared_bytes.map_or(kernel.shared_bytes, |bytes| bytes as u32);
        let (grid, epoch) = (Grid { blocks: blocks as u32, shared_bytes }, scratch.epoch);
        let started = if !waits && self.gathers(call.len) && kernel.has_run.load(Relaxed) {
            let table_bytes = table_bytes.max(CLEARED_BYTES).min(scratch.table_bytes);
            let work = Work::Kernel { launch, grid, table_bytes };
            turn.gather(&buffers, work, kernel.comparable(arguments), epoch)
        } else {
            turn.submit_call(&buffers, |stream| {
                // SAFETY: the caller vouches for the arguments, and `Launch` points into the scratch just prepared.
                let start = |handle| unsafe {
                    let function = queue.device.function(kernel, stream.context)?;
                    Launch { epoch, ..launch }.start(
                        function,
                        grid,
                        arguments.bytes.as_ptr().cast(),
                        handle,
                    )
                };
                queue.device.pool.making_room(|| stream.run(start)).during("starting a kernel")
            })
            .inspect(|()| kernel.has_run.store(true, Relaxed))
        };
        workspace.shed();
        started?;

        if waits {
            if is_watched { turn.wait_watching() } else { turn.wait() }?;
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
