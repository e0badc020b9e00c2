//! Gathers launches in one command buffer, until something needs their results.
//!
//! A device has one queue, which every policy and thread shares, and each launch waits for the one before.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use impel_core::kernel::{FaultReport, Named, Packed};
use impel_core::{Error, Result};

use super::pool::{Allocator, Buffer};
use super::{Device, Kernel, Lock, failure};
use crate::codegen::{Header, LOOP_CUT, MAX_LAUNCH_BYTES};

/// The most that a copy to or from the host moves at once.
pub const STAGE_BYTES: usize = 8 << 20;
/// Both of the queue's buffers start with this much for faults: the alarm in one, and the report in the other.
const FRONT_BYTES: usize = 256;
const MAX_GATHERED: usize = 256;
const MAX_UPDATE_BYTES: usize = 1 << 16;
/// A sleeping thread takes longer to wake than a short kernel does to run.
const POLLS_BEFORE_SLEEP: usize = 20_000;

/// Holds the first fault of some launches, until their caller asks.
#[derive(Default)]
pub struct Listener(Lock<Option<Error>>);

impl Listener {
    pub fn hear(&self) -> Result<()> {
        self.0.lock().take().map_or(Ok(()), Err)
    }
}

/// What `kernels/language/faults.rs` writes.
#[derive(Default)]
#[repr(C)]
struct Report {
    fault: FaultReport,
    kernel: u32,
}

pub struct Queue {
    raw: ash::Device,
    queue: vk::Queue,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    polls: usize,
    push_bytes: usize,
    /// In the device's memory: the alarm, and then what a launch passes.
    launch: Buffer,
    /// In the host's: the report, and then the stage for copies.
    shared: Buffer,
    mapped: *mut u8,
    gathered: Vec<&'static Kernel>,
    /// Hears of a fault in those. They are submitted before another listener's are added.
    listener: Option<Arc<Listener>>,
    /// Differs for each submission, so that the alarm needs no clearing.
    epoch: u32,
    /// Work may have been lost, so nothing more can be trusted.
    broken: Option<Error>,
}

// SAFETY: the mapping is its own, and any thread may use it.
unsafe impl Send for Queue {}

impl Queue {
    pub fn new(
        allocator: &Allocator,
        family: u32,
        push_bytes: usize,
        is_software: bool,
    ) -> Result<Self> {
        let (raw, failed) = (allocator.raw.clone(), failure("set up a queue"));
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let launch = allocator
            .allocate(FRONT_BYTES + MAX_LAUNCH_BYTES, &[vk::MemoryPropertyFlags::DEVICE_LOCAL])?;
        let shared = allocator.allocate(
            2 * FRONT_BYTES + STAGE_BYTES,
            &[visible | vk::MemoryPropertyFlags::HOST_CACHED, visible],
        )?;
        // SAFETY: the device was opened with a queue of this family, and the mapping has room for a report.
        unsafe {
            let mapped: *mut u8 = raw
                .map_memory(shared.memory, 0, vk::WHOLE_SIZE, Default::default())
                .map_err(&failed)?
                .cast();
            mapped.cast::<Report>().write(Report::default());
            let info = vk::CommandPoolCreateInfo::default()
                .queue_family_index(family)
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            let pool = raw.create_command_pool(&info, None).map_err(&failed)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = raw.allocate_command_buffers(&info).map_err(&failed)?[0];
            let (queue, fence) = (
                raw.get_device_queue(family, 0),
                raw.create_fence(&Default::default(), None).map_err(&failed)?,
            );
            let (gathered, listener, broken) = Default::default();
            // A software device needs the core that polling would take.
            let polls = if is_software { 0 } else { POLLS_BEFORE_SLEEP };
            Ok(Self {
                raw,
                queue,
                commands,
                fence,
                polls,
                push_bytes,
                launch,
                shared,
                mapped,
                gathered,
                listener,
                epoch: 1,
                broken,
            })
        }
    }

    /// The stage's addresses for the host and for the device, as far past a multiple of 16 as `like` is.
    pub fn stage(&self, like: usize) -> (*mut u8, usize) {
        let offset = FRONT_BYTES + like % 16;
        (self.mapped.wrapping_add(offset), self.shared.address + offset)
    }

    /// # Safety
    /// The kernel was made from arguments of these types. It stays within memory of this device, which lasts
    /// until it has run. With no listener, it cannot fault.
    pub unsafe fn launch(
        &mut self,
        device: &Device,
        (kernel, arguments): (&'static Kernel, &[Named]),
        groups: Range<usize>,
        listener: Option<&Arc<Listener>>,
    ) -> Result<()> {
        let _span = tracing::trace_span!("launch", groups = groups.len()).entered();
        let is_anothers =
            listener.zip(self.listener.as_ref()).is_some_and(|(a, b)| !Arc::ptr_eq(a, b));
        if is_anothers || self.gathered.len() >= MAX_GATHERED || self.broken.is_some() {
            self.flush()?;
        }
        if let Some(listener) = listener {
            // What a fault has left behind could keep this kernel's loops going for ever.
            listener.hear()?;
            self.listener = Some(Arc::clone(listener));
        }
        let (raw, commands, bytes) =
            (&self.raw, self.commands, self.passed_bytes(kernel, arguments));
        let stage = vk::ShaderStageFlags::COMPUTE;
        // SAFETY: the lock makes the command buffer ours, and it is not pending. The bytes fit their buffer.
        unsafe {
            if self.gathered.is_empty() {
                let once = vk::CommandBufferBeginInfo::default()
                    .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
                raw.begin_command_buffer(commands, &once).map_err(failure("record commands"))?;
                if self.epoch == 1 {
                    raw.cmd_update_buffer(commands, self.launch.raw, 0, &[0; FRONT_BYTES]);
                }
            }
            self.barrier(false);
            if kernel.interface.reads_launch_buffer {
                for (offset, part) in
                    (FRONT_BYTES..).step_by(MAX_UPDATE_BYTES).zip(bytes.chunks(MAX_UPDATE_BYTES))
                {
                    let update = raw.fp_v1_0().cmd_update_buffer;
                    update(
                        commands,
                        self.launch.raw,
                        offset as u64,
                        part.len() as u64,
                        part.as_ptr().cast(),
                    );
                }
                self.barrier(false);
            }
            raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, kernel.pipeline);
            // These two take pointers, since a parameter's padding is no `u8`.
            (raw.fp_v1_0().cmd_push_constants)(
                commands,
                device.layout,
                stage,
                0,
                self.push_bytes as u32,
                bytes.as_ptr().cast(),
            );
            for first in groups.clone().step_by(device.max_groups) {
                raw.cmd_push_constants(
                    commands,
                    device.layout,
                    stage,
                    Header::FIRST_GROUP as u32,
                    &(first as u32).to_le_bytes(),
                );
                raw.cmd_dispatch(
                    commands,
                    (groups.end - first).min(device.max_groups) as u32,
                    1,
                    1,
                );
            }
        }
        self.gathered.push(kernel);
        Ok(())
    }

    /// The header, the parameters and the tables. They fill the push constants at least.
    fn passed_bytes(&self, kernel: &Kernel, arguments: &[Named]) -> Vec<MaybeUninit<u8>> {
        let header = Header {
            buffer: (self.launch.address + FRONT_BYTES) as u64,
            report: self.shared.address as u64,
            epoch: self.epoch,
            kernel: self.gathered.len() as u32,
            first_group: 0,
            zero: 0,
        };
        // SAFETY: any bytes will do.
        let header: [MaybeUninit<u8>; size_of::<Header>()] = unsafe { std::mem::transmute(header) };
        let (mut bytes, (start, tables)) =
            ([&header[..], &Packed::new(arguments).bytes].concat(), &kernel.interface.tables);
        bytes.resize(*start, MaybeUninit::new(0));
        bytes.extend(tables.iter().copied().map(MaybeUninit::new));
        bytes.resize(bytes.len().max(self.push_bytes), MaybeUninit::new(0));
        bytes
    }

    /// Shows all that has been written to the next commands, or to the host.
    ///
    /// # Safety
    /// The command buffer is recording.
    unsafe fn barrier(&self, is_for_host: bool) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let (stages, writes) = (
            Stage::COMPUTE_SHADER | Stage::TRANSFER,
            Access::SHADER_WRITE | Access::TRANSFER_WRITE,
        );
        let (later, uses) = if is_for_host {
            (Stage::HOST, Access::HOST_READ)
        } else {
            (stages, writes | Access::SHADER_READ)
        };
        let barrier = vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(uses);
        // SAFETY: the caller has begun the command buffer.
        unsafe {
            self.raw.cmd_pipeline_barrier(
                self.commands,
                stages,
                later,
                Default::default(),
                &[barrier],
                &[],
                &[],
            )
        };
    }

    /// Runs what has been gathered, and tells its listener of any fault.
    pub fn flush(&mut self) -> Result<()> {
        if !self.gathered.is_empty() && self.broken.is_none() {
            self.broken = self.submit_and_wait().map_err(failure("run kernels")).err();
            if self.broken.is_none() {
                self.pass_on_report();
            }
            self.gathered.clear();
            (self.listener, self.epoch) = (None, self.epoch.checked_add(1).unwrap_or(1));
        }
        self.broken.clone().map_or(Ok(()), Err)
    }

    fn submit_and_wait(&self) -> Result<(), vk::Result> {
        // SAFETY: the command buffer is recording, the fence is unsignalled, and the lock makes the queue ours.
        unsafe {
            self.barrier(true);
            self.raw.end_command_buffer(self.commands)?;
            self.raw.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&[self.commands])],
                self.fence,
            )?;
            (0..self.polls).find(|_| self.raw.get_fence_status(self.fence) != Ok(false));
            self.raw.wait_for_fences(&[self.fence], true, u64::MAX)?;
            self.raw.reset_fences(&[self.fence])
        }
    }

    fn pass_on_report(&self) {
        // SAFETY: the mapping starts with a report, and no kernel is running.
        let Report { fault, kernel } =
            unsafe { self.mapped.cast::<Report>().replace(Report::default()) };
        let outcome = match fault.site {
            LOOP_CUT => Err(Error::Unsupported(
                "looping more than 65,535 times in one thread, which lavapipe cuts short,".into(),
            )),
            _ => fault.into_result(&self.gathered[kernel as usize].interface.sites),
        };
        if let (Err(error), Some(listener)) = (outcome, &self.listener) {
            listener.0.lock().get_or_insert(error);
        }
    }
}

impl Device {
    /// # Safety
    /// As for [`Queue::launch`].
    pub unsafe fn launch(
        &self,
        call: (&'static Kernel, &[Named]),
        groups: Range<usize>,
        listener: &Arc<Listener>,
    ) -> Result<()> {
        // SAFETY: our caller keeps the same contract.
        unsafe { self.queue.lock().launch(self, call, groups, Some(listener)) }
    }

    /// Waits for all that has been launched.
    pub fn finish(&self) -> Result<()> {
        self.queue.lock().flush()
    }
}
