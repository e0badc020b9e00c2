//! What the algorithms that take one pass over memory have in common.
//!
//! Each tile is *swept up*, which gives its total, and later *swept down*, which writes its results
//! and needs the totals of all the tiles before. `Seq` does one after the other; `Par` overlaps them.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Carry, Scratch};
use crate::error::BadIndex;
use crate::primitive::Backend;
use crate::{Host, Result, SharedResource};

/// Two tiles' scratch fits in a core's second-level cache many times over.
pub const TILE_BYTES: usize = 32 << 10;

/// A job is passed as a trait object, so that what runs it is compiled once for each type of item.
///
/// Unless the job is in place, a tile may be swept up a second time, and impure operators may then give
/// other answers. Its down-sweep must still keep to what its first total claims.
pub trait Tiles: Sync {
    type Total: Copy + Send + Sync;
    /// What one thread keeps of two tiles between their up-sweeps and down-sweeps.
    type Scratch: Send;

    /// The number of items, and that of a whole tile.
    fn lengths(&self) -> (usize, usize);

    /// Whether a down-sweep may write over the input of earlier tiles.
    fn is_in_place(&self) -> bool {
        false
    }

    /// What comes before the first total.
    fn seed(&self) -> Option<Self::Total> {
        None
    }

    fn combine(&self, earlier: Self::Total, later: Self::Total) -> Self::Total;

    fn scratch(&self, resource: &SharedResource<Host>) -> Result<Self::Scratch>;

    /// Sets the tile just swept up aside, and takes up the one that was set aside before.
    fn swap(&self, scratch: &mut Self::Scratch);

    /// Only the last tile may give no total.
    ///
    /// # Safety
    /// No other thread works on this tile.
    unsafe fn up_sweep(
        &self,
        scratch: &mut Self::Scratch,
        tile: Range<usize>,
    ) -> Result<Option<Self::Total>, BadIndex>;

    /// # Safety
    /// The scratch holds this tile, which is swept down only once. `before` has taken the first totals
    /// of the tiles before it, and `own` is its own first total.
    unsafe fn down_sweep(
        &self,
        scratch: &mut Self::Scratch,
        tile: Range<usize>,
        before: &Carry<Self::Total>,
        own: Option<Self::Total>,
    ) -> Result<(), BadIndex>;
}

/// A backend whose threads run the loops of this module.
pub trait Workers: Backend<System = Host> {
    fn scratch(&self) -> &SharedResource<Host>;

    fn threads(&self) -> usize;

    /// How many of `len` items to put in a task: `usual`, or a lesser power of two if they are few and slow.
    /// To find out, it may time `trial` on consecutive ranges from the first item.
    fn task_len(
        &self,
        _len: usize,
        usual: usize,
        _trial: &mut dyn FnMut(Range<usize>) -> Result<(), BadIndex>,
    ) -> Result<usize> {
        Ok(usual)
    }

    /// Sweeps every tile up and down. It takes all its scratch first.
    fn run_tiles<T: Copy + Send + Sync, R: Send>(
        &self,
        job: &dyn Tiles<Total = T, Scratch = R>,
    ) -> Result<()>;

    /// Runs `task` over `0..len` in ranges of `step`. It takes no scratch.
    fn share_ranges(
        &self,
        len: usize,
        step: usize,
        task: &(dyn Fn(Range<usize>) -> Result<(), BadIndex> + Sync),
    ) -> Result<()>;

    /// Runs `task` on each number below `count`, with that of a thread which runs no other meanwhile.
    fn share_tasks(
        &self,
        threads: usize,
        count: usize,
        task: &(dyn Fn(usize, usize) -> Result<(), BadIndex> + Sync),
    ) -> Result<()> {
        let next = AtomicUsize::new(0);
        self.share_ranges(threads.min(count), 1, &|thread| {
            let tickets = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            tickets
                .take_while(|&ticket| ticket < count)
                .try_for_each(|ticket| task(ticket, thread.start))
        })
    }
}

/// The positions of one of the ranges of `step` that cover `0..len`.
pub fn nth_range(index: usize, step: usize, len: usize) -> Range<usize> {
    index * step..(index * step).saturating_add(step).min(len)
}

/// Runs a job on the calling thread.
pub fn run_in_order<T: Copy + Send + Sync, R: Send>(
    resource: &SharedResource<Host>,
    job: &dyn Tiles<Total = T, Scratch = R>,
) -> Result<()> {
    let ((len, tile_len), mut scratch) = (job.lengths(), job.scratch(resource)?);
    let mut carry = Carry::new(job.seed());
    for index in 0..len.div_ceil(tile_len) {
        let tile = nth_range(index, tile_len, len);
        // SAFETY: this thread takes each tile once, in order.
        let total = unsafe {
            let total = job.up_sweep(&mut scratch, tile.clone())?;
            job.down_sweep(&mut scratch, tile.clone(), &carry, total).map(|()| total)?
        };
        if let Some(total) = total.filter(|_| tile.end < len) {
            carry.push(total, &|a, b| job.combine(a, b));
        }
    }
    Ok(())
}

/// Unwritten scratch in equal parts, which share no page.
pub struct SharedScratch<T> {
    scratch: Scratch<T>,
    stride: usize,
}

// SAFETY: it gives out only raw pointers, whose users keep out of each other's way.
unsafe impl<T> Sync for SharedScratch<T> {}

impl<T> SharedScratch<T> {
    pub fn new(resource: &SharedResource<Host>, parts: usize, part_len: usize) -> Result<Self> {
        // A processor prefetches other lines of a page that it uses, and so takes them from their writers.
        const PAGE_BYTES: usize = 4 << 10;
        let stride = part_len + if parts > 1 { PAGE_BYTES.div_ceil(size_of::<T>()) } else { 0 };
        Ok(Self { scratch: Scratch::new(resource, parts * stride)?, stride })
    }

    #[inline]
    pub fn part(&self, index: usize) -> *mut T {
        self.scratch.at(index * self.stride)
    }
}

/// Scratch of two equal halves, each with a count of what it holds.
pub struct Halves<T> {
    scratch: Scratch<T>,
    starts: [usize; 2],
    counts: [usize; 2],
}

// SAFETY: it alone points to its scratch.
unsafe impl<T: Send> Send for Halves<T> {}

impl<T> Halves<T> {
    pub fn new(resource: &SharedResource<Host>, half_len: usize) -> Result<Self> {
        Ok(Self {
            scratch: Scratch::new(resource, 2 * half_len)?,
            starts: [0, half_len],
            counts: [0; 2],
        })
    }

    pub fn swap(&mut self) {
        self.starts.reverse();
        self.counts.reverse();
    }

    /// The half in use, and its count.
    #[inline]
    pub fn current(&mut self) -> (*mut T, &mut usize) {
        (self.scratch.at(self.starts[0]), &mut self.counts[0])
    }
}
