//! Partitions on the host.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::cache::Store;
use super::compress::{BLOCK_LEN, can_compress, compress};
use super::loops::read_tagged;
use super::tiles::{Halves, TILE_BYTES, Tiles, Workers, nth_range};
use super::{Carry, Table, bypasses_cache, read_ahead, tile_len};
use crate::backend::{BadIndex, Sink, View};
use crate::view::Borrowed;
use crate::view::ViewExt;
use crate::{Element, Host, Result, SharedResource, Vector};

/// Up to this size, writing every item and counting only those kept is faster than a branch.
const MOST_BRANCHLESS_BYTES: usize = 32;

/// A climb sorts a tile's items into the two sides of its room, and a descent copies those out.
struct Partition<'a, V, Y, N> {
    items: &'a V,
    yes: &'a Y,
    no: &'a N,
    kept: AtomicUsize,
}

/// # Safety
/// As for `Backend::raw_partition`.
pub unsafe fn partition<T: Element>(
    workers: &impl Workers,
    items: &impl View<Item = (bool, T)>,
    yes: &impl Sink<Item = T>,
    no: &impl Sink<Item = T>,
) -> Result<usize> {
    let job = Partition { items, yes, no, kept: 0.into() };
    workers.run_tiles(&job).map(|()| job.kept.into_inner())
}

impl<T: Element, V: View<Item = (bool, T)>, Y: Sink<Item = T>, N: Sink<Item = T>> Tiles
    for Partition<'_, V, Y, N>
{
    type Total = usize;
    type Room = Halves<T>;

    fn lengths(&self) -> (usize, usize) {
        // With one side to hold, a tile twice as long takes the same room, and is about a fifth faster.
        (self.items.len(), tile_len::<T>(if N::ANY_LEN { 2 * TILE_BYTES } else { TILE_BYTES }))
    }

    fn combine(&self, earlier: usize, later: usize) -> usize {
        earlier + later
    }

    fn room(&self, resource: &SharedResource<Host>) -> Result<Halves<T>> {
        let (len, tile_len) = self.lengths();
        Halves::new(resource, len.min(tile_len) * if N::ANY_LEN { 1 } else { 2 })
    }

    fn swap(room: &mut Halves<T>) {
        room.swap();
    }

    unsafe fn climb(
        &self,
        room: &mut Halves<T>,
        tile: Range<usize>,
    ) -> Result<Option<usize>, BadIndex> {
        let (yes, count) = room.current();
        let (no, mut kept) = (yes.wrapping_add(tile.len()), 0);
        for mut step in read_ahead::<T>(self.items, tile.clone()) {
            while const { T::ONE_WORD } && can_compress::<T>() && step.len() >= BLOCK_LEN {
                // SAFETY: as below.
                kept += unsafe {
                    self.sort_block(
                        step.start,
                        yes.add(kept),
                        no.wrapping_add(step.start - tile.start - kept),
                    )?
                };
                step.start += BLOCK_LEN;
            }
            for position in step {
                // SAFETY: the promise of `partition`'s caller; neither side gets more than the
                // items read so far.
                unsafe {
                    let (keep, item) = self.items.read(position)?;
                    if keep || size_of::<T>() <= MOST_BRANCHLESS_BYTES {
                        yes.add(kept).write(item);
                    }
                    if !N::ANY_LEN && (!keep || size_of::<T>() <= MOST_BRANCHLESS_BYTES) {
                        no.add(position - tile.start - kept).write(item);
                    }
                    kept += usize::from(keep);
                }
            }
        }
        *count = kept;
        Ok(Some(kept))
    }

    unsafe fn descend(
        &self,
        room: &mut Halves<T>,
        tile: Range<usize>,
        before: &Carry<usize>,
        own: Option<usize>,
    ) -> Result<(), BadIndex> {
        let (before, claimed) =
            (before.prefix().unwrap_or(0), own.expect("every tile has a count"));
        let (yes, &mut kept) = room.current();
        let no = yes.wrapping_add(tile.len());
        // SAFETY: the promise of `partition`'s caller; the claims give each tile places of its own.
        unsafe {
            // Only an impure predicate leaves a side short of its claim. Any item will then do.
            let fill = |side: *mut T, short: Range<usize>| {
                short.into_iter().try_for_each(|at| {
                    self.items.read(tile.start).map(|it| side.add(at).write(it.1))
                })
            };
            fill(yes, kept..claimed)?;
            write_out(self.items, yes, claimed, self.yes, before);
            if !N::ANY_LEN {
                fill(no, tile.len() - kept..tile.len() - claimed)?;
                write_out(self.items, no, tile.len() - claimed, self.no, tile.start - before);
            }
        }
        if tile.end == self.items.len() {
            self.kept.store(before + claimed, Relaxed);
        }
        Ok(())
    }
}

impl<T: Element, V: View<Item = (bool, T)>, Y, N: Sink> Partition<'_, V, Y, N> {
    /// Gives how many of a block go to `yes`.
    ///
    /// # Safety
    /// As for `compress`, on each side that is kept, and the block's items may be read.
    #[inline]
    unsafe fn sort_block(&self, first: usize, yes: *mut T, no: *mut T) -> Result<usize, BadIndex> {
        let mut block = [MaybeUninit::uninit(); BLOCK_LEN];
        // SAFETY: the caller's promise.
        unsafe {
            let kept = read_tagged(self.items, first, &mut block)?;
            compress(&block, kept, yes);
            if !N::ANY_LEN {
                compress(&block, !kept, no);
            }
            Ok(kept.count_ones() as usize)
        }
    }
}

/// Writes what a tile has picked from `input`, as far as there is room.
///
/// # Safety
/// `picked` holds `count` items, and those places of `output` are this thread's alone.
pub(super) unsafe fn write_out<O: Sink>(
    input: &impl View,
    picked: *const O::Item,
    count: usize,
    output: &O,
    first: usize,
) {
    let count = count.min(output.len().saturating_sub(first));
    // SAFETY: the caller's promise, and only what fits is written.
    unsafe {
        match output.as_mut_ptr() {
            _ if count == 0 => {}
            Some(items) => {
                Store::new(bypasses_cache(input, output)).copy(picked, items.add(first), count)
            }
            None => (0..count).for_each(|at| output.write(first + at, picked.add(at).read())),
        }
    }
}

#[derive(Default)]
struct Chunk {
    keeps_first: AtomicBool,
    kept: AtomicUsize,
    destination: AtomicUsize,
}

/// A tile could write over another that has yet to be read, so here each of a few chunks first
/// closes up within itself, and then they move down.
///
/// # Safety
/// As for `Backend::raw_partition_in_place`.
pub unsafe fn partition_in_place<D: View + Sink, N: Sink<Item = D::Item>>(
    workers: &impl Workers,
    items: &impl View<Item = (bool, D::Item)>,
    data: &D,
    no: &N,
) -> Result<usize> {
    let len = data.len();
    if const { !N::ANY_LEN } {
        // SAFETY: the caller's promise, and only the part of `yes` that is written is read.
        return unsafe {
            let mut yes = Vector::unwritten(workers, len)?;
            let kept = partition(workers, items, &yes.slice_mut(..), no)?;
            workers.raw_copy(&yes.slice(..kept), &Borrowed(data).slice(..kept)).map(|()| kept)
        };
    }
    let pieces = if workers.threads() == 1 { 1 } else { 16 * workers.threads() };
    let step = len.div_ceil(pieces).max(tile_len::<D::Item>(TILE_BYTES));
    let chunks = Table::<Chunk>::new(workers.scratch(), len.div_ceil(step))?;
    // The tag of a chunk's first item may depend on the last of another's.
    for (index, chunk) in chunks.iter().enumerate() {
        // SAFETY: the caller's promise.
        chunk.keeps_first.store(unsafe { items.read(index * step) }?.0, Relaxed);
    }
    workers.share_ranges(len, step, &|range| {
        let chunk = &chunks[range.start / step];
        let mut next = range.start + usize::from(chunk.keeps_first.load(Relaxed));
        for position in range.start + 1..range.end {
            // SAFETY: the caller's promise. The item that the next tag reads is at most written
            // over with itself.
            unsafe {
                let (keep, item) = items.read(position)?;
                if keep || size_of::<D::Item>() <= MOST_BRANCHLESS_BYTES {
                    data.write(next, item);
                }
                next += usize::from(keep);
            }
        }
        chunk.kept.store(next - range.start, Relaxed);
        Ok(())
    })?;
    // SAFETY: the caller's promise.
    unsafe { move_down(workers, data, &chunks, step) }
}

/// # Safety
/// `data` may be read and written, and each chunk of `step` holds its kept items at its front.
unsafe fn move_down<D: View + Sink>(
    workers: &impl Workers,
    data: &D,
    chunks: &[Chunk],
    step: usize,
) -> Result<usize> {
    let mut total = 0;
    for chunk in chunks {
        chunk.destination.store(total, Relaxed);
        total += chunk.kept.load(Relaxed);
    }
    let move_chunk = |index: usize| {
        let (from, chunk) = (nth_range(index, step, data.len()).start, &chunks[index]);
        let (to, count) = (chunk.destination.load(Relaxed), chunk.kept.load(Relaxed));
        // SAFETY: the caller's promise; no other chunk of the wave uses either range.
        unsafe {
            match data.as_mut_ptr() {
                _ if from == to => {}
                Some(items) => items.add(to).copy_from(items.add(from), count),
                None => (0..count)
                    .try_for_each(|at| data.read(from + at).map(|it| data.write(to + at, it)))?,
            }
        }
        Ok(())
    };
    // A wave is the next chunk, and those after it that land wholly before where that one lies.
    let mut first = 0;
    while first < chunks.len() {
        let end = |chunk: &Chunk| chunk.destination.load(Relaxed) + chunk.kept.load(Relaxed);
        let wave = 1 + chunks[first + 1..].partition_point(|chunk| end(chunk) <= first * step);
        workers.share_ranges(wave, 1, &|range| move_chunk(first + range.start))?;
        first += wave;
    }
    Ok(total)
}
