//! An allocation that a GPU can address, kept in order with all the work that uses it.

use std::alloc::Layout;
use std::any::Any;
use std::ptr::NonNull;
use std::sync::Arc;

use impel_core::backend::{Access, Block, Contents, DeviceId, Memory, Span};
use impel_core::{Error, Result, SharedResource};
use parking_lot::Mutex;

use super::slabs::GRAIN;
use super::staging::{self, Direction};
use super::uses::Uses;
use super::work::Work;
use super::{DriverError, During, Queue, RawStream};
use crate::Cuda;

pub struct DeviceMemory {
    /// The queue that made it, which serves its copies unless another is still writing it.
    home: Arc<Queue>,
    address: NonNull<u8>,
    source: Source,
    uses: Mutex<Uses>,
}

enum Source {
    Pool(Layout),
    Resource(Block<Cuda>),
    /// All the memory of the caller's that is lent on the home queue. impel cannot see its other
    /// uses, so it follows all that is on that queue, and a call that touches it waits.
    Lent,
}

// SAFETY: every access to the bytes is unsafe.
unsafe impl Send for DeviceMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for DeviceMemory {}

impl DeviceMemory {
    /// Allocates from `resource`, or else from the GPU's pool, and does not wait.
    pub fn new(
        home: &Arc<Queue>,
        resource: Option<&SharedResource<Cuda>>,
        layout: Layout,
        contents: Contents,
    ) -> Result<Self> {
        let (bytes, device) = (layout.size(), home.device);
        let _span = tracing::trace_span!("allocate", bytes, device = %device.id).entered();
        // Kernels move aligned buffers in wider words.
        let layout = layout.align_to(GRAIN).map_err(|_| Error::out_of_memory(layout, device.id))?;
        let (source, (address, uses)) = match resource {
            Some(resource) => {
                let block = Block::new(resource, device.id, layout)?;
                let address = NonNull::new(block.address()).expect("a block is never null");
                (Source::Resource(block), (address, Uses::default()))
            }
            None if bytes == 0 => (Source::Pool(layout), (layout.dangling_ptr(), Uses::default())),
            None => (Source::Pool(layout), device.pool.allocate(Some(home), layout)?),
        };
        let memory = Self { home: Arc::clone(home), address, source, uses: Mutex::new(uses) };
        if contents == Contents::Zeroed && bytes > 0 {
            memory.zero(home, bytes)?;
        }
        Ok(memory)
    }

    /// Stands for the caller's memory, wherever it lies: it starts at the lowest address.
    pub fn lent(home: &Arc<Queue>) -> Self {
        let address = NonNull::dangling();
        Self { home: Arc::clone(home), address, source: Source::Lent, uses: Mutex::default() }
    }

    /// `None` for memory of another backend's making.
    #[inline]
    pub fn behind(span: Span<'_>) -> Option<&Self> {
        (span.owner()? as &dyn Any).downcast_ref()
    }

    pub fn is_lent(&self) -> bool {
        matches!(self.source, Source::Lent)
    }

    /// Queues the zeroing of the first `bytes`.
    pub(super) fn zero(&self, queue: &Arc<Queue>, bytes: usize) -> Result<()> {
        let (turn, buffers) = (queue.take_turn(), [(self, Access::ReadWrite)]);
        let work = Work::Zero { address: self.address().expose_provenance(), bytes };
        if queue.gathers() {
            return turn.gather(&buffers, work, [], 0);
        }
        turn.submit(&buffers, |stream| {
            // SAFETY: our callers allocated this much.
            unsafe { work.start(stream, &[], 0) }.during("zeroing memory")
        })
    }

    pub(super) fn order_before(&self, queue: &Queue, access: Access) -> Result<(), DriverError> {
        match self.source {
            Source::Lent => queue.stream.follow(self.lenders_stream()?),
            _ => self.uses.lock().order_before(queue, access),
        }
    }

    /// Lent memory keeps no record of its uses, so it comes after all the work on this stream.
    fn lenders_stream(&self) -> Result<RawStream, DriverError> {
        self.home.send_gathered().map(|()| self.home.callers_stream())
    }

    pub(super) fn note_use(&self, queue: &Arc<Queue>, number: u64, access: Access, is_call: bool) {
        if !self.is_lent() {
            self.uses.lock().note(queue, number, access, is_call);
        }
    }

    /// Where to queue work that has no policy. A queue that is still writing needs no event.
    pub fn queue(&self) -> Arc<Queue> {
        Arc::clone(self.uses.lock().busy(Access::Read).last().map_or(&self.home, |it| it.0))
    }

    /// Waits until the host may access the memory in this way.
    pub fn settle(&self, access: Access) -> Result<()> {
        let busy = Vec::from_iter(self.uses.lock().busy(access).map(|it| Arc::clone(it.0)));
        let lender = self.is_lent().then(|| self.lenders_stream());
        busy.iter()
            .try_for_each(|queue| queue.drain().map(drop))
            .and_then(|()| lender.map_or(Ok(()), |stream| stream?.synchronize()))
            .during("waiting for the GPU")
    }

    /// Reports a fault that may have spoilt the contents. Whoever reads them asks this.
    pub fn vouch(&self) -> Result<()> {
        let in_doubt = Vec::from_iter(self.uses.lock().in_doubt().cloned());
        in_doubt.iter().try_for_each(|queue| queue.take_turn().wait())
    }

    /// # Safety
    /// As for [`Memory::upload`], and `buffers` are the GPU's among the two ranges.
    unsafe fn copy_and_wait(
        &self,
        buffers: &[(&Self, Access)],
        to: *mut u8,
        from: *const u8,
        bytes: usize,
    ) -> Result<()> {
        let queue = self.queue();
        queue.take_turn().submit(buffers, |stream| {
            // SAFETY: the caller lends both ranges, which holds until we have waited.
            unsafe { stream.copy(to, from, bytes) }.during("copying memory")
        })?;
        queue.drain().map(drop).during("copying memory")
    }

    /// # Safety
    /// As for [`Memory::upload`].
    unsafe fn copy_with_host(
        &self,
        direction: Direction,
        offset: usize,
        host: *mut u8,
        bytes: usize,
    ) -> Result<()> {
        let (device, own) = (self.home.device, self.address().wrapping_add(offset));
        let (access, to, from) = match direction {
            Direction::Upload => (Access::ReadWrite, own, host),
            Direction::Download => (Access::Read, host, own),
        };
        // SAFETY: the caller lends `bytes` on both sides until we return.
        unsafe {
            if staging::pays(device, host, bytes)? {
                self.settle(access)?;
                device.staging.copy(device, direction, to, from, bytes)
            } else {
                self.copy_and_wait(&[(self, access)], to, from, bytes)
            }
        }
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        let uses = self.uses.get_mut();
        match std::mem::replace(&mut self.source, Source::Lent) {
            // SAFETY: the pool gave it, and every use is noted.
            Source::Pool(layout) if layout.size() > 0 => unsafe {
                self.home.device.pool.free(self.address, layout, uses)
            },
            // A resource knows nothing of streams, so it gets the block back idle or not at all.
            Source::Resource(block) if uses.wait(Access::ReadWrite).is_err() => {
                std::mem::forget(block);
            }
            _ => {}
        }
    }
}

// SAFETY: each copy follows the earlier work on its memory, and is waited for.
unsafe impl Memory for DeviceMemory {
    #[inline]
    fn address(&self) -> *mut u8 {
        self.address.as_ptr()
    }

    fn device(&self) -> DeviceId {
        self.home.device.id
    }

    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        let resource = match &self.source {
            Source::Resource(block) => Some(block.resource()),
            _ => None,
        };
        Ok(Box::new(Self::new(&self.home, resource, layout, contents)?))
    }

    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller keeps the range within the block, and an upload only reads the host's.
        unsafe { self.copy_with_host(Direction::Upload, offset, from.cast_mut(), bytes) }
    }

    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller keeps the range within the block, and lends as many bytes at `to`.
        unsafe { self.copy_with_host(Direction::Download, offset, to, bytes)? };
        self.vouch()
    }

    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()> {
        let (to, source) =
            (self.address().wrapping_add(offset), Self::behind(from).unwrap_or(self));
        let buffers = [(source, Access::Read), (self, Access::ReadWrite)];
        // SAFETY: the caller keeps both ranges in bounds and apart.
        unsafe { source.copy_and_wait(&buffers, to, from.address(), from.bytes())? };
        source.vouch()
    }
}
