//! Large copies from and to ordinary host memory.
//!
//! The GPU can reach only pinned memory, so the driver copies through a pinned buffer of its own,
//! at the pace of one core. Here several threads each do that for a share of the chunks.

use std::alloc::Layout;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::thread;

use impel_core::Result;
use impel_core::backend::Block;
use parking_lot::Mutex;

use super::driver::cu;
use super::{Device, DriverError, During, PinnedResource, RawStream};
use crate::Cuda;

/// Below this, starting threads costs more than they save.
const MIN_BYTES: usize = 8 << 20;
const MIN_BYTES_EACH: usize = 2 << 20;
const CHUNK_BYTES: usize = 4 << 20;
/// Measured on an H100: 4 threads reach half the speed of 12, and 16 gain nothing.
const MAX_THREADS: usize = 12;

#[derive(Clone, Copy)]
pub enum Direction {
    Upload,
    Download,
}

/// A GPU's pinned chunks, made at first use and kept until a trim. The two directions can run at once.
#[derive(Default)]
pub struct Staging([Mutex<Vec<Stage>>; 2]);

/// What one thread needs.
struct Stage {
    stream: RawStream,
    chunk: Block<Cuda>,
}

/// Whether a copy is long enough to stage, and its host memory is not pinned already.
pub fn pays(device: &Device, host: *const u8, bytes: usize) -> Result<bool> {
    if bytes < MIN_BYTES {
        return Ok(false);
    }
    const MEMORY_TYPE: u32 = 2;
    let mut kind = 0;
    let answer = &raw mut kind;
    // SAFETY: it writes one 32-bit answer, which is zero for memory that the driver does not know.
    let ask = || unsafe { cu!(cuPointerGetAttributes(1, &MEMORY_TYPE, &answer, host)) };
    device.context.run(ask).during("querying host memory").map(|()| kind == 0)
}

impl Staging {
    pub fn release(&self) {
        self.0.iter().for_each(|stages| stages.lock().clear());
    }

    /// # Safety
    /// Both ranges are valid and lie as `direction` says, and nothing else uses the one written or
    /// writes the other.
    pub unsafe fn copy(
        &self,
        device: &'static Device,
        direction: Direction,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
    ) -> Result<()> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let mut threads = cores.min(MAX_THREADS).min(bytes.div_ceil(MIN_BYTES_EACH));

        let mut stages = self.0[direction as usize].lock();
        while stages.len() < threads {
            match Stage::new(device) {
                Ok(stage) => stages.push(stage),
                Err(error) if stages.is_empty() => return Err(error),
                Err(_) => threads = stages.len(),
            }
        }
        let step = bytes.div_ceil(threads).next_multiple_of(4096).min(CHUNK_BYTES);

        // Atomics, only so that threads may share the addresses.
        let (to, from, next) =
            (AtomicPtr::new(to), AtomicPtr::new(from.cast_mut()), AtomicUsize::new(0));
        let work = |stage: &Stage| {
            let starts = std::iter::repeat_with(|| next.fetch_add(step, Relaxed));
            starts.take_while(|&start| start < bytes).try_for_each(|start| {
                let [to, from] =
                    [&to, &from].map(|address| address.load(Relaxed).wrapping_add(start));
                // SAFETY: the caller lends `bytes` at both addresses; each chunk and each stage goes to one
                // thread.
                unsafe { stage.pass(direction, to, from, step.min(bytes - start)) }
            })
        };
        thread::scope(|scope| {
            // A thread that cannot start leaves its share to the others.
            let start =
                |stage| thread::Builder::new().spawn_scoped(scope, move || work(stage)).ok();
            let helpers = Vec::from_iter(stages[1..threads].iter().filter_map(start));
            let own = work(&stages[0]);
            helpers
                .into_iter()
                .map(|helper| helper.join().expect("a copy does not panic"))
                .fold(own, Result::and)
        })
        .during("copying memory")
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        // SAFETY: the stream is ours, and is not used again.
        unsafe { self.stream.destroy() };
    }
}

impl Stage {
    fn new(device: &'static Device) -> Result<Self> {
        let chunk = PinnedResource::block(device, Layout::new::<[u8; CHUNK_BYTES]>())?;
        Ok(Self { stream: RawStream::create(device.context).during("creating a stream")?, chunk })
    }

    /// # Safety
    /// As for `Staging::copy`, with no more than a chunk, and no other thread uses the stage.
    unsafe fn pass(
        &self,
        direction: Direction,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
    ) -> Result<(), DriverError> {
        let chunk = self.chunk.address();
        // SAFETY: the caller lends both ranges, which fit the stage; the GPU's copy is waited for before
        // the chunk is touched.
        unsafe {
            match direction {
                Direction::Upload => {
                    chunk.copy_from_nonoverlapping(from, bytes);
                    self.stream.copy(to, chunk, bytes)?;
                    self.stream.synchronize()
                }
                Direction::Download => {
                    self.stream.copy(chunk, from, bytes)?;
                    self.stream.synchronize()?;
                    to.copy_from_nonoverlapping(chunk, bytes);
                    Ok(())
                }
            }
        }
    }
}
