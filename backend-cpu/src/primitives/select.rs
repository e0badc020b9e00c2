//! Partitions in place.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use impel_core::Result;
use impel_core::backend::{Sink, Spare, View, read_only};
use impel_core::host::select::{MAX_BRANCHLESS_BYTES, partition};
use impel_core::host::{TILE_BYTES, Table, Workers, nth_range, tile_len};
use impel_core::view::ViewExt;

use crate::Par;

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
    par: &Par,
    items: &impl View<Item = (bool, D::Item)>,
    data: &D,
    no: &N,
) -> Result<usize> {
    let len = data.len();
    if const { !N::ANY_LEN } {
        // SAFETY: the arguments are checked and on the host, and only the part of `yes` that is written is
        // read.
        return unsafe {
            let yes = Spare::<D>::new(par, len)?;
            let kept = partition(par, items, &*yes, no)?;
            if kept > 0 {
                // The data may be longer than the input here, and keeps its other items.
                super::elementwise::copy(par, &read_only(&*yes).slice(..kept), data)?;
            }
            Ok(kept)
        };
    }
    let pieces = if par.threads() == 1 { 1 } else { 16 * par.threads() };
    let step = len.div_ceil(pieces).max(tile_len::<D::Item>(TILE_BYTES));
    let chunks = Table::<Chunk>::new(par.scratch(), len.div_ceil(step))?;
    // The tag of a chunk's first item may depend on the last of another's.
    for (index, chunk) in chunks.iter().enumerate() {
        // SAFETY: each chunk starts within the items, and nothing is written yet.
        chunk.keeps_first.store(unsafe { items.read(index * step) }?.0, Relaxed);
    }
    par.share_ranges(len, step, &|range| {
        let chunk = &chunks[range.start / step];
        let mut next = range.start + usize::from(chunk.keeps_first.load(Relaxed));
        for position in range.start + 1..range.end {
            // SAFETY: each chunk goes to one thread. The item that the next tag reads is at most written
            // over with itself.
            unsafe {
                let (keep, item) = items.read(position)?;
                if keep || size_of::<D::Item>() <= MAX_BRANCHLESS_BYTES {
                    data.write(next, item);
                }
                next += usize::from(keep);
            }
        }
        chunk.kept.store(next - range.start, Relaxed);
        Ok(())
    })?;
    // SAFETY: every chunk has been compacted, and its count is within it.
    unsafe { move_down(par, data, &chunks, step) }
}

/// # Safety
/// `data` may be read and written, and each chunk of `step` holds its kept items at its front.
unsafe fn move_down<D: View + Sink>(
    par: &Par,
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
        // SAFETY: the caller has host access to the data; no other chunk of the wave uses either range.
        unsafe {
            match data.first_place() {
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
        par.share_ranges(wave, 1, &|range| move_chunk(first + range.start))?;
        first += wave;
    }
    Ok(total)
}
