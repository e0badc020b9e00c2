//! Reductions and scans of each line. A thread takes a block through the combining order a level at a time.
//! Where a line spans several blocks, their totals make a smaller array, which is taken in the same way.

mod blocks;
mod levels;
mod sort;
mod transpose;
mod walk;

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::slice;

use blocks::Blocks;
pub use sort::sort_rows;
pub use transpose::transpose;

use super::loops::copy_to;
use super::{SharedScratch, Workers, tile_len};

use crate::primitive::ScanKind;
use crate::view::{IntoView, Lines, Places, Sink, View};
use crate::{BinaryOp, Host, Result, Vector};

/// A block's levels take up to twice this, and stay in the second-level cache.
const BLOCK_BYTES: usize = 256 << 10;
/// However many columns there are, a block has this many items of each, which keeps the totals few.
const MIN_CHUNK_LEN: usize = 64;

/// # Safety
/// As for `Backend::raw_reduce_along`.
pub unsafe fn reduce<V: View>(
    workers: &impl Workers,
    input: &V,
    lines: Lines,
    output: &impl Sink<Item = V::Item>,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    // SAFETY: a host backend has host access to its arguments, and each block has lines of its own. The inner
    // reduction writes each of the seeds.
    unsafe {
        let (blocks, scratch) = plan(workers, input, lines, op)?;
        let full = blocks.full_chunks();
        let mut seeds = Vector::unwritten(workers, if full > 0 { lines.count() } else { 0 })?;
        if full > 0 {
            let totals = chunk_totals(workers, (input, lines), (&blocks, &scratch), op)?;
            reduce(
                workers,
                &totals.slice(..),
                Lines { len: full, ..lines },
                &seeds.slice_mut(..),
                init,
                op,
            )?;
        }
        blocks.share(workers, full..full + 1, &|block, _, thread| {
            let (room, count) = (scratch.part(thread), block.shape.count());
            let first = block.lines_in(Lines { len: 1, ..lines }, 0);
            let before = if full > 0 {
                Some(seeds.as_slice().as_ptr().add(first))
            } else {
                repeated(init, room, count)
            };
            let totals = levels::reduce(input, block, before, room.add(count), op)?;
            copy_to(&slice::from_raw_parts(totals, count).into_view(), 0..count, output, first)
        })
    }
}

/// # Safety
/// As for `Backend::raw_scan_along`.
pub unsafe fn scan<V: View>(
    workers: &impl Workers,
    input: &V,
    lines: Lines,
    output: &impl Sink<Item = V::Item>,
    kind: ScanKind<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    // SAFETY: a host backend has host access to its arguments, and each block has items of its own.
    unsafe {
        let (blocks, scratch) = plan(workers, input, lines, op)?;
        let (full, mut ends) =
            (blocks.full_chunks(), chunk_totals(workers, (input, lines), (&blocks, &scratch), op)?);
        if full > 0 {
            let ends = ends.slice_mut(..);
            scan(
                workers,
                &ends,
                Lines { len: full, ..lines },
                &ends,
                ScanKind::Inclusive(kind.init()),
                op,
            )?;
        }
        blocks.share(workers, 0..blocks.chunks(), &|block, chunk, thread| {
            let (room, count) = (scratch.part(thread), block.shape.count());
            let end_of = |chunk| {
                ends.as_slice().as_ptr().add(block.lines_in(Lines { len: full, ..lines }, chunk))
            };
            let seeds = if chunk > 0 {
                Some(end_of(chunk - 1))
            } else {
                repeated(kind.init(), room, count)
            };
            let bounds = (seeds, (chunk < full).then(|| end_of(chunk)));
            levels::scan((input, output), block, bounds, (room.add(count), kind.is_exclusive()), op)
        })
    }
}

/// `usual`, or fewer if the items are few and slow to read.
unsafe fn items_per_task(workers: &impl Workers, input: &impl View, usual: usize) -> Result<usize> {
    workers.task_len(input.len(), usual, &mut |mut trial| {
        // SAFETY: the caller has host access to the input.
        trial.try_for_each(|at| unsafe { input.read(at) }.map(|item| _ = black_box(item)))
    })
}

/// The same seed for each line.
unsafe fn repeated<T: Copy>(seed: Option<T>, room: *mut T, lines: usize) -> Option<*const T> {
    // SAFETY: the caller has room for them.
    unsafe { slice::from_raw_parts_mut(room.cast(), lines) }.fill(MaybeUninit::new(seed?));
    Some(room)
}

/// The blocks, and each thread's room for a prefix of each line and for the levels above the items.
unsafe fn plan<V: View>(
    workers: &impl Workers,
    input: &V,
    lines: Lines,
    op: &impl BinaryOp<V::Item>,
) -> Result<(Blocks, SharedScratch<V::Item>)> {
    let places = Places::from(lines);
    let items = workers.task_len(input.len(), tile_len::<V::Item>(BLOCK_BYTES), &mut |trial| {
        for at in trial {
            let (at, has_earlier) =
                (places.position(at / lines.len, at % lines.len), at % lines.len > 0);
            // SAFETY: the caller has host access, and the operator is given neighbours on a line.
            black_box(unsafe {
                let item = input.read(at)?;
                if has_earlier { op.apply((input.read(at - lines.inner)?, item)) } else { item }
            });
        }
        Ok(())
    })?;
    let blocks = Blocks::new(lines, items, items / MIN_CHUNK_LEN);
    let scratch = blocks.scratch(workers, blocks.shape.count() + 2 * blocks.shape.items())?;
    Ok((blocks, scratch))
}

/// An array with the total of each line's full chunks.
unsafe fn chunk_totals<V: View>(
    workers: &impl Workers,
    (input, lines): (&V, Lines),
    (blocks, scratch): (&Blocks, &SharedScratch<V::Item>),
    op: &impl BinaryOp<V::Item>,
) -> Result<Vector<V::Item, Host>> {
    let full = blocks.full_chunks();
    // SAFETY: the caller has host access, and each total is written by one block.
    unsafe {
        let mut totals = Vector::unwritten(workers, lines.count() * full)?;
        let places = totals.slice_mut(..);
        blocks.share(workers, 0..full, &|block, chunk, thread| {
            let own = slice::from_raw_parts(
                levels::reduce(input, block, None, scratch.part(thread), op)?,
                block.shape.count(),
            );
            copy_to(
                &own.into_view(),
                0..own.len(),
                &places,
                block.lines_in(Lines { len: full, ..lines }, chunk),
            )
        })?;
        Ok(totals)
    }
}
