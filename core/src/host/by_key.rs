//! Scans and reductions of runs and segments on the host. An up-sweep finds where a tile's runs end
//! and totals the one left open. A down-sweep then takes the runs one by one.

use std::hint::black_box;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::cuts::{Cuts, Heads, LONGEST_TILE, Last};
use super::loops::{copy_to, fold_run};
use super::tiles::{Halves, TILE_BYTES, Tiles, Workers};
use super::{Carry, run, tile_len};
use crate::error::BadIndex;
use crate::view::{Sink, View};
use crate::{BinaryOp, Element, Host, Result, SharedResource};

pub(super) fn usual_tile_len<T>() -> usize {
    tile_len::<T>(TILE_BYTES).min(LONGEST_TILE)
}

/// The length of tile that suits what the first runs cost to find and to total.
///
/// # Safety
/// The caller has [host access](crate::host#host-access). The cuts are for tiles of the usual length.
pub(super) unsafe fn tile_len_by_trial<T: Element>(
    workers: &impl Workers,
    cuts: &impl Cuts,
    values: &impl View<Item = T>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<usize> {
    const LONGEST_TRIAL: usize = 64;
    let (Range { start: first, end: len }, usual) = (cuts.covered(), usual_tile_len::<T>());
    let limit = len.min((first + 1).next_multiple_of(usual)).min(first + LONGEST_TRIAL);
    let tile_len = workers.task_len(len, usual, &mut |trial| {
        let [start, end] = [trial.start, trial.end].map(|at| limit.min(first + at));
        if start == end {
            return Ok(());
        }
        let (mut lasts, mut at) = ([0; LONGEST_TRIAL], start);
        // SAFETY: the caller has host access, and these items are covered and lie in one tile.
        unsafe {
            let count = cuts.list(start..end, lasts.as_mut_ptr())?;
            for next in
                lasts[..count].iter().map(|&last| start + usize::from(last) + 1).chain([end])
            {
                if at < next {
                    black_box(fold_run(values, std::mem::replace(&mut at, next)..next, init, op)?);
                }
            }
        }
        Ok(())
    })?;
    Ok(tile_len.max(2 * LONGEST_INLINE_RUN))
}

/// Some tiles: how many runs end in them, and the total of the run that they leave open.
#[derive(Clone, Copy)]
pub(super) struct Summary<T> {
    ends: usize,
    open: Option<T>,
}

/// A tile that is being swept down.
pub(super) struct DownSweep<'a, T> {
    /// Its covered positions, and where it starts.
    pub range: Range<usize>,
    pub first: usize,
    lasts: &'a [Last],
    before: Summary<T>,
    /// How many ends its first total claims.
    claimed: usize,
    /// The prefix at its end, if it is whole and all of one run.
    whole: Option<T>,
}

impl<T: Copy> DownSweep<'_, T> {
    fn end_of(&self, last: Last) -> usize {
        self.first + usize::from(last) + 1
    }

    /// The runs that end in the tile, each with the prefix before it.
    pub fn closed_runs(&self) -> impl Iterator<Item = (Range<usize>, Option<T>)> {
        let (mut start, mut before) = (self.range.start, self.before.open);
        self.lasts.iter().map(move |&last| {
            let end = self.end_of(last);
            (std::mem::replace(&mut start, end)..end, before.take())
        })
    }
}

/// Made only from arguments to which there is host access.
pub(super) struct Job<'a, C, V, F, W> {
    pub cuts: &'a C,
    pub tile_len: usize,
    pub values: &'a V,
    pub op: &'a F,
    pub write: W,
}

impl<T: Element, C: Cuts, V: View<Item = T>, F: BinaryOp<T>, W> Tiles for Job<'_, C, V, F, W>
where
    W: Fn(DownSweep<T>) -> Result<(), BadIndex> + Sync,
{
    type Total = Summary<T>;
    type Scratch = Halves<Last>;

    fn lengths(&self) -> (usize, usize) {
        (self.cuts.covered().end, self.tile_len)
    }

    fn combine(&self, earlier: Summary<T>, later: Summary<T>) -> Summary<T> {
        let open = match (earlier.open, later.open) {
            // SAFETY: the host can address what the operator captures.
            (Some(a), Some(b)) if later.ends == 0 => Some(unsafe { self.op.apply((a, b)) }),
            _ => later.open,
        };
        Summary { ends: earlier.ends + later.ends, open }
    }

    fn scratch(&self, resource: &SharedResource<Host>) -> Result<Halves<Last>> {
        let (len, tile_len) = self.lengths();
        Halves::new(resource, len.min(tile_len))
    }

    fn swap(&self, scratch: &mut Halves<Last>) {
        scratch.swap();
    }

    unsafe fn up_sweep(
        &self,
        scratch: &mut Halves<Last>,
        tile: Range<usize>,
    ) -> Result<Option<Summary<T>>, BadIndex> {
        let (lasts, count) = scratch.current();
        // SAFETY: the promises of our caller and the job's maker; `list` wrote `count` entries.
        unsafe {
            *count = self.cuts.list(tile.clone(), lasts)?;
            let after_last =
                count.checked_sub(1).map_or(0, |at| usize::from(lasts.add(at).read()) + 1);
            let open = (tile.start + after_last).max(self.cuts.covered().start)..tile.end;
            let open = (!open.is_empty())
                .then(|| fold_run(self.values, open, None, self.op))
                .transpose()?;
            Ok(Some(Summary { ends: *count, open }))
        }
    }

    unsafe fn down_sweep(
        &self,
        scratch: &mut Halves<Last>,
        tile: Range<usize>,
        carry: &Carry<Summary<T>>,
        own: Option<Summary<T>>,
    ) -> Result<(), BadIndex> {
        let ((lasts, &mut count), own) = (scratch.current(), own.expect("every tile has a total"));
        // SAFETY: the up-sweep listed this many.
        let lasts = unsafe { std::slice::from_raw_parts(lasts, count) };
        let range = tile.start.max(self.cuts.covered().start).min(tile.end)..tile.end;
        let is_one_run = lasts.first().is_none_or(|&last| usize::from(last) + 1 == tile.len());
        let mut whole = None;
        if is_one_run && range.len() == self.tile_len {
            let block = match own.open {
                Some(block) => block,
                // SAFETY: the promises of our caller and the job's maker.
                None => unsafe { fold_run(self.values, range.clone(), None, self.op)? },
            };
            whole = carry
                .prefix_with(Summary { ends: 0, open: Some(block) }, &|a, b| self.combine(a, b))
                .open;
        }
        let before = carry.prefix().unwrap_or(Summary { ends: 0, open: None });
        (self.write)(DownSweep {
            range,
            first: tile.start,
            lasts,
            before,
            claimed: own.ends,
            whole,
        })
    }
}

pub(super) unsafe fn scan<T: Element>(
    workers: &impl Workers,
    (cuts, tile_len): (&impl Cuts, usize),
    values: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    let write = |tile: DownSweep<T>| {
        let (mut start, mut before) = (tile.range.start, tile.before.open);
        // The last is the run that stays open. One loop keeps the scan of a short run from costing a call.
        for number in 0..=tile.lasts.len() {
            let end = tile.lasts.get(number).map_or(tile.range.end, |&last| tile.end_of(last));
            let (run, before) = (std::mem::replace(&mut start, end)..end, before.take());
            values.prefetch(run.end + AHEAD_BYTES / size_of::<T>(), run.len());
            // SAFETY: the caller has host access to both views, and the run lies in this thread's tile.
            unsafe { run::scan(values, output, run, (before, tile.whole), init, op)? };
        }
        Ok(())
    };
    workers.run_tiles(&Job { cuts, tile_len, values, op, write })
}

/// How far ahead of itself a down-sweep prefetches the values.
const AHEAD_BYTES: usize = 2 << 10;

const RUNS_IN_A_BATCH: usize = 128;
/// A call of the vector loop costs more than such a run does. A whole tile is longer.
const LONGEST_INLINE_RUN: usize = 8;

/// The total of a run that ends in `tile`.
#[inline(always)]
pub(super) unsafe fn total<T: Element>(
    tile: &DownSweep<T>,
    (run, before): (Range<usize>, Option<T>),
    values: &impl View<Item = T>,
    op: &impl BinaryOp<T>,
) -> Result<T, BadIndex> {
    values.prefetch(run.start + AHEAD_BYTES / size_of::<T>(), run.len());
    // SAFETY: the caller has host access to the values, within which the run lies.
    unsafe {
        if run.len() <= LONGEST_INLINE_RUN {
            return run::fold(values, run, before, op);
        }
        tile.whole.map_or_else(|| fold_run(values, run, before, op), Ok)
    }
}

/// # Safety
/// As for `Backend::raw_scan_runs`.
pub unsafe fn scan_runs<T: Element>(
    workers: &impl Workers,
    heads: &impl View<Item = bool>,
    values: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    // SAFETY: a host backend's checked arguments give host access.
    unsafe {
        let tile_len = tile_len_by_trial(workers, &Heads(heads), values, init, op)?;
        scan(workers, (&Heads(heads), tile_len), values, output, init, op)
    }
}

/// # Safety
/// As for `Backend::raw_reduce_runs`.
pub unsafe fn reduce_runs<K: View, V: View>(
    workers: &impl Workers,
    heads: &impl View<Item = bool>,
    (keys, out_keys): (&K, &impl Sink<Item = K::Item>),
    (values, out_values): (&V, &impl Sink<Item = V::Item>),
    op: &impl BinaryOp<V::Item>,
) -> Result<usize> {
    // SAFETY: a host backend's checked arguments give host access.
    let tile_len = unsafe { tile_len_by_trial(workers, &Heads(heads), values, None, op)? };
    let runs = AtomicUsize::new(0);
    // SAFETY: the caller has host access. A tile writes only what fits of the runs that it has claimed,
    // and the key that follows each.
    let write = |tile: DownSweep<V::Item>| unsafe {
        let write_key = |run: usize, start: usize| {
            if run < out_keys.len() && start < keys.len() {
                out_keys.write(run, keys.read(start)?);
            }
            Ok(())
        };
        if tile.first == 0 {
            write_key(0, 0)?;
        }
        let (mut start, mut before) = (tile.range.start, tile.before.open);
        let batches = tile.lasts[..tile.claimed.min(tile.lasts.len())].chunks(RUNS_IN_A_BATCH);
        for (first, lasts) in (tile.before.ends..).step_by(RUNS_IN_A_BATCH).zip(batches) {
            let (count, end) = (lasts.len(), tile.end_of(lasts[lasts.len() - 1]));
            let has_room = first + count < out_keys.len().min(out_values.len()) && end < keys.len();
            if end - start == count && before.is_none() && has_room {
                // Each run is one item, and so its own total.
                let ahead = AHEAD_BYTES / size_of::<V::Item>();
                values.prefetch(start + ahead, count);
                out_keys.prefetch(first + ahead, count);
                out_values.prefetch(first + ahead, count);
                copy_to(keys, start + 1..end + 1, out_keys, first + 1)?;
                copy_to(values, std::mem::replace(&mut start, end)..end, out_values, first)?;
                continue;
            }
            for (number, end) in (first..).zip(lasts.iter().map(|&last| tile.end_of(last))) {
                let run = (std::mem::replace(&mut start, end)..end, before.take());
                write_key(number + 1, end)?;
                if number < out_values.len() {
                    out_values.write(number, total(&tile, run, values, op)?);
                }
            }
        }
        if tile.range.end == values.len() {
            runs.store(tile.before.ends + tile.claimed, Relaxed);
        }
        Ok(())
    };
    workers.run_tiles(&Job { cuts: &Heads(heads), tile_len, values, op, write })?;
    Ok(runs.into_inner())
}
