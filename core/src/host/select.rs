//! Partitions.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::cache::read_ahead;
use super::compact::{Target, compact};
use super::compress::{BATCH_LEN, can_compress, compress};
use super::loops::read_tagged;
use super::{TILE_BYTES, Workers, tile_len};
use crate::error::BadIndex;
use crate::op::compose::second;
use crate::view::{Borrowed, Sink, View, ViewExt};
use crate::{Element, Result};

/// Up to this size, writing every item and counting only those kept is faster than a branch.
const MAX_BRANCHLESS_BYTES: usize = 32;

/// # Safety
/// As for `Backend::raw_partition`.
pub unsafe fn partition<T: Element>(
    workers: &impl Workers,
    items: &impl View<Item = (bool, T)>,
    yes: &impl Sink<Item = T>,
    no: &impl Sink<Item = T>,
) -> Result<usize> {
    // SAFETY: the outputs are apart from the items.
    unsafe { partition_to(workers, items, (yes, no), Target::Apart) }
}

/// # Safety
/// As for `Backend::raw_partition_in_place`.
pub unsafe fn partition_in_place<T: Element>(
    workers: &impl Workers,
    items: &impl View<Item = (bool, T)>,
    data: &impl Sink<Item = T>,
    no: &impl Sink<Item = T>,
) -> Result<usize> {
    // SAFETY: the items are those of the data.
    unsafe { partition_to(workers, items, (data, no), Target::Input) }
}

/// # Safety
/// As for the method that suits `target`.
unsafe fn partition_to<T: Element, N: Sink<Item = T>>(
    workers: &impl Workers,
    items: &impl View<Item = (bool, T)>,
    outputs: (&impl Sink<Item = T>, &N),
    target: Target,
) -> Result<usize> {
    // With one side to hold, a tile twice as long takes the same room, and is about a fifth faster.
    let usual = tile_len::<T>(if N::ANY_LEN { 2 * TILE_BYTES } else { TILE_BYTES });
    // SAFETY: a host backend has host access to its arguments, and each side has room for a tile.
    unsafe {
        let tile_len = workers.task_len(items.len(), usual, &mut |mut trial| {
            trial.try_for_each(|at| items.read(at).map(|item| _ = black_box(item)))
        })?;
        let pick = |tile, yes, no| pick::<T, N>(items, tile, yes, no);
        compact(workers, (&Borrowed(items).map(second()), tile_len), &pick, outputs, target)
    }
}

/// # Safety
/// There is host access to the items, and each side that is kept has room for the tile.
unsafe fn pick<T: Element, N: Sink>(
    items: &impl View<Item = (bool, T)>,
    tile: Range<usize>,
    yes: *mut T,
    no: *mut T,
) -> Result<usize, BadIndex> {
    let mut kept = 0;
    for mut step in read_ahead::<T>(items, tile.clone()) {
        while const { T::ONE_WORD } && can_compress::<T>() && step.len() >= BATCH_LEN {
            let mut batch = [MaybeUninit::uninit(); BATCH_LEN];
            // SAFETY: neither side holds more than the items before this batch, so each has room for it.
            unsafe {
                let mask = read_tagged(items, step.start, &mut batch)?;
                compress(&batch, mask, yes.add(kept));
                if !N::ANY_LEN {
                    compress(&batch, !mask, no.add(step.start - tile.start - kept));
                }
                kept += mask.count_ones() as usize;
            }
            step.start += BATCH_LEN;
        }
        for position in step {
            // SAFETY: neither side gets more than the items read so far.
            unsafe {
                let (keep, item) = items.read(position)?;
                if keep || size_of::<T>() <= MAX_BRANCHLESS_BYTES {
                    yes.add(kept).write(item);
                }
                if !N::ANY_LEN && (!keep || size_of::<T>() <= MAX_BRANCHLESS_BYTES) {
                    no.add(position - tile.start - kept).write(item);
                }
                kept += usize::from(keep);
            }
        }
    }
    Ok(kept)
}
