//! Algorithms by offsets, on the tiles of those by key.

use super::Workers;
use super::by_key::{DownSweep, Job, scan, tile_len_by_trial, total, usual_tile_len};
use super::cuts::Offsets;
use crate::primitive::segments::{check_offsets, covered};
use crate::view::{Sink, View};
use crate::{BinaryOp, Element, Error, Result};

/// The segments or positions in one task of a pass that needs no totals.
const TASK_LEN: usize = 1 << 14;

/// Checks the offsets, and gives their cuts with the length of tile that those are for.
///
/// # Safety
/// The caller has [host access](crate::host#host-access). There is an offset.
unsafe fn cuts_by_trial<'a, T: Element, V: View<Item = usize>>(
    workers: &impl Workers,
    values: &impl View<Item = T>,
    offsets: &'a V,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<(Offsets<'a, V>, usize)> {
    let (covered, usual) = (check_offsets(workers, offsets, values.len())?, usual_tile_len::<T>());
    // SAFETY: the caller's promises.
    unsafe {
        let mut cuts = Offsets::new(workers, offsets, covered.clone(), usual)?;
        let tile_len = tile_len_by_trial(workers, &cuts, values, init, op)?;
        if tile_len != usual {
            cuts = Offsets::new(workers, offsets, covered, tile_len)?;
        }
        Ok((cuts, tile_len))
    }
}

/// # Safety
/// As for `Backend::raw_scan_segments`.
pub unsafe fn scan_segments<T: Element>(
    workers: &impl Workers,
    values: &impl View<Item = T>,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = T>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    // SAFETY: a host backend's checked arguments give host access.
    unsafe {
        let (cuts, tile_len) = cuts_by_trial(workers, values, offsets, init, op)?;
        scan(workers, (&cuts, tile_len), values, output, init, op)
    }
}

/// # Safety
/// As for `Backend::raw_reduce_segments`.
pub unsafe fn reduce_segments<T: Element>(
    workers: &impl Workers,
    values: &impl View<Item = T>,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = T>,
    init: T,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    // SAFETY: a host backend's checked arguments give host access; each segment belongs to one tile, and
    // then to one range.
    unsafe {
        let (cuts, tile_len) = cuts_by_trial(workers, values, offsets, Some(init), op)?;
        let write = |tile: DownSweep<T>| {
            let mut runs = tile.closed_runs();
            cuts.each_end(tile.first..tile.range.end, |segment, _| {
                if let Some(run) = runs.next() {
                    output.write(segment, op.apply((init, total(&tile, run, values, op)?)));
                }
                Ok(())
            })
        };
        workers.run_tiles(&Job { cuts: &cuts, tile_len, values, op, write })?;
        workers.share_ranges(offsets.len() - 1, TASK_LEN, &|segments| {
            for segment in segments {
                if offsets.read(segment)? == offsets.read(segment + 1)? {
                    output.write(segment, init);
                }
            }
            Ok(())
        })
    }
}

/// # Safety
/// As for `Backend::raw_expand`.
pub unsafe fn expand(
    workers: &impl Workers,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = (usize, usize)>,
) -> Result<()> {
    let covered = covered(workers, offsets, output.len(), Error::short_output)?;
    // SAFETY: a host backend's checked arguments give host access; each task writes its own positions.
    unsafe {
        let cuts = Offsets::new(workers, offsets, covered.clone(), TASK_LEN)?;
        workers.share_ranges(covered.end, TASK_LEN, &|task| {
            let mut start = task.start.max(covered.start);
            let mut write = |segment: usize, end: usize| {
                let first = offsets.read(segment)?;
                (start..end).for_each(|at| output.write(at, (segment, at.wrapping_sub(first))));
                start = end;
                Ok(())
            };
            cuts.each_end(task.clone(), &mut write)?;
            write(cuts.open_segment(&task), task.end)
        })
    }
}
