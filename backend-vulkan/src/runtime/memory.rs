use std::alloc::Layout;

use impel_core::backend::{Block, Contents, DeviceId, Memory, Span};
use impel_core::kernel::{Argument, Named};
use impel_core::{Result, SharedResource};

use super::queue::{Queue, STAGE_BYTES};
use super::{Device, Kernel};
use crate::Vulkan;
use crate::codegen::Plan;

pub struct DeviceMemory {
    device: &'static Device,
    block: Block<Vulkan>,
    /// Whether it comes from a resource of the user's, and not straight from the pool.
    is_lent: bool,
}

impl DeviceMemory {
    pub fn new(
        device: &'static Device,
        resource: Option<&SharedResource<Vulkan>>,
        layout: Layout,
        contents: Contents,
    ) -> Result<Self> {
        let block = Block::new(
            &resource.cloned().unwrap_or_else(|| SharedResource::new(device)),
            device.id,
            layout,
        )?;
        let memory = Self { device, block, is_lent: resource.is_some() };
        if contents == Contents::Zeroed && layout.size() > 0 {
            // SAFETY: the bytes are the block's own.
            unsafe { memory.zero(layout.size())? };
        }
        Ok(memory)
    }

    /// Queues the zeroing of its first bytes.
    ///
    /// # Safety
    /// It has so many.
    pub unsafe fn zero(&self, bytes: usize) -> Result<()> {
        // SAFETY: the caller says that the range is this memory's.
        self.with_mover(|mover| unsafe { mover.queue_move(NOWHERE, self.at(0), bytes) })
    }

    /// The address of one of its bytes.
    pub fn at(&self, offset: usize) -> usize {
        self.block.address().addr() + offset
    }

    fn with_mover(&self, moves: impl FnOnce(&mut Mover) -> Result<()>) -> Result<()> {
        let plan =
            Plan { file: "memory/move_bytes.rs", flags: Vec::new(), target: self.device.target };
        let kernel = self.device.kernel(&plan, &Mover::arguments(0, 0, 0))?;
        moves(&mut Mover { device: self.device, kernel, queue: &mut self.device.queue.lock() })
    }
}

/// Moving bytes from here gives zeroes.
const NOWHERE: usize = 0;

struct Mover<'a> {
    device: &'a Device,
    kernel: &'static Kernel,
    queue: &'a mut Queue,
}

impl Mover<'_> {
    fn arguments(from: usize, to: usize, bytes: usize) -> [Named<'static>; 3] {
        [("FROM", from), ("TO", to), ("LEN", bytes)]
            .map(|(name, number)| (name, Argument::number(number)))
    }

    /// # Safety
    /// Both ranges are the device's, and lie apart.
    unsafe fn queue_move(&mut self, from: usize, to: usize, bytes: usize) -> Result<()> {
        let groups = (to % 16 + bytes).div_ceil(self.kernel.interface.tile);
        // SAFETY: the kernel stays within the ranges, which are not freed while work is queued on them.
        unsafe {
            self.queue.launch(
                self.device,
                (self.kernel, &Self::arguments(from, to, bytes)),
                0..groups,
                None,
            )
        }
    }
}

/// The start and size of each part of a copy that fits the stage.
fn stagefuls(bytes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..bytes).step_by(STAGE_BYTES).map(move |done| (done, STAGE_BYTES.min(bytes - done)))
}

// SAFETY: each copy is queued after all earlier work, and one that touches the host is waited for.
unsafe impl Memory for DeviceMemory {
    fn address(&self) -> *mut u8 {
        self.block.address()
    }

    fn device(&self) -> DeviceId {
        self.device.id
    }

    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Self::new(
            self.device,
            self.is_lent.then(|| self.block.resource()),
            layout,
            contents,
        )?))
    }

    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()> {
        stagefuls(bytes).try_for_each(|(done, size)| {
            // SAFETY: the caller lends both ranges. The stage is ours, and idle, while we hold the queue.
            self.with_mover(|mover| unsafe {
                let (mapped, stage) = mover.queue.stage(self.at(offset));
                mapped.copy_from_nonoverlapping(from.add(done), size);
                mover.queue_move(stage, self.at(offset + done), size)?;
                mover.queue.flush()
            })
        })
    }

    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()> {
        stagefuls(bytes).try_for_each(|(done, size)| {
            // SAFETY: as for `upload`.
            self.with_mover(|mover| unsafe {
                let (mapped, stage) = mover.queue.stage(self.at(offset));
                mover.queue_move(self.at(offset + done), stage, size)?;
                mover.queue.flush().map(|()| to.add(done).copy_from_nonoverlapping(mapped, size))
            })
        })
    }

    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()> {
        // SAFETY: the caller lends both ranges, which are this device's and lie apart.
        self.with_mover(|mover| unsafe {
            mover.queue_move(from.address().addr(), self.at(offset), from.bytes())?;
            mover.queue.flush()
        })
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        if self.is_lent {
            // A resource is promised that no queued work uses what it gets back. The queue keeps any error.
            let _ = self.device.finish();
        }
    }
}
