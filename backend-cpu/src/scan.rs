//! A scan in one pass over memory.
//!
//! A thread climbs a tile's tree, which stays in its cache, and publishes the total. To descend, it
//! needs the totals of all the tiles before, so it first climbs its next tile to give them time.
//! Only totals are published, never prefixes, so no chain of waits runs from tile to tile.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use impel_core::backend::{BadIndex, ScanKind, Sink, View};
use impel_core::host::{self, Carry, Descent, ScanTree, Table};
use impel_core::{BinaryOp, Result};

use crate::Par;
use crate::team::{Tickets, nth_range};
use crate::total::Total;

/// Two tiles' trees fit in a core's second-level cache many times over.
const TILE_BYTES: usize = 32 << 10;
/// How far ahead of itself a thread prefetches within its tile.
const AHEAD_BYTES: usize = 4 << 10;
/// Tens of microseconds: several times what a running thread takes to climb a tile.
const MOST_SPINS: usize = 2000;

/// # Safety
/// As for `Backend::raw_scan`.
pub unsafe fn scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
    par: &Par,
    input: &V,
    output: &O,
    kind: ScanKind<V::Item>,
    op: &F,
) -> Result<()> {
    let (len, tile_len) = (input.len(), host::tile_len::<V::Item>(TILE_BYTES));
    if len <= 2 * tile_len || par.threads() == 1 {
        // SAFETY: the caller's promise.
        return unsafe { host::sequential_scan(&par.resource, input, output, kind, op) };
    }
    let tiles = len.div_ceil(tile_len);
    let (totals, left_over, bypass) = (
        Table::new(&par.resource, tiles)?,
        Table::new(&par.resource, tiles)?,
        host::bypasses_cache(input, output),
    );
    let mut scan = Scan {
        input,
        output,
        kind,
        op,
        bypass,
        tile_len,
        totals,
        left_over,
        is_second_pass: false,
    };
    let mut tree = ScanTree::new(&par.resource, tile_len)?;

    scan.pass(par, &mut tree)?;
    if scan.left_over.iter().any(|tile| tile.load(Relaxed)) {
        // Every total is published by now, so this pass never waits.
        scan.is_second_pass = true;
        scan.pass(par, &mut tree)?;
    }
    Ok(())
}

/// Made only from the arguments of `scan`, on whose caller's promise its methods rely.
struct Scan<'a, V: View, O, F> {
    input: &'a V,
    output: &'a O,
    kind: ScanKind<V::Item>,
    op: &'a F,
    bypass: bool,
    tile_len: usize,
    totals: Table<Total<V::Item>>,
    /// The tiles that gave up waiting in the first pass, and wrote nothing.
    left_over: Table<AtomicBool>,
    is_second_pass: bool,
}

/// What one thread knows of the totals.
struct Progress<T> {
    carry: Carry<T>,
    /// A total that it has waited for in vain, and will not wait for again.
    given_up_on: Option<usize>,
}

impl<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>> Scan<'_, V, O, F> {
    fn pass(&self, par: &Par, tree: &mut ScanTree<V::Item>) -> Result<()> {
        // A helper that can get no scratch leaves the work to the others.
        let help = |tickets: &Tickets| {
            ScanTree::new(&par.resource, self.tile_len)
                .map_or(Ok(()), |mut tree| self.work(&mut tree, tickets))
        };
        par.share(self.totals.len(), &mut |tickets| self.work(tree, tickets), &help)
    }

    fn work(&self, tree: &mut ScanTree<V::Item>, tickets: &Tickets) -> Result<(), BadIndex> {
        let mut progress = Progress { carry: Carry::new(self.kind.init()), given_up_on: None };
        let mut tiles = std::iter::from_fn(|| tickets.take())
            .filter(|&tile| !self.is_second_pass || self.left_over[tile].load(Relaxed));
        let mut set_aside = None;
        loop {
            let next = tiles.next();
            if let Some(tile) = next {
                self.climb(tree, tile)?;
            }
            tree.swap();
            if let Some(tile) = std::mem::replace(&mut set_aside, next) {
                self.descend(tree, tile, &mut progress);
            }
            if next.is_none() {
                return Ok(());
            }
        }
    }

    fn positions(&self, tile: usize) -> Range<usize> {
        nth_range(tile, self.tile_len, self.input.len())
    }

    fn climb(&self, tree: &mut ScanTree<V::Item>, tile: usize) -> Result<(), BadIndex> {
        let positions = self.positions(tile);
        let ahead = (AHEAD_BYTES / size_of::<V::Item>()).min(self.tile_len);
        self.input.prefetch(positions.start, ahead);
        let prefetch = |step: Range<usize>| {
            if step.end + ahead <= self.tile_len {
                self.input.prefetch(positions.start + step.start + ahead, step.len());
            }
            if !self.bypass {
                self.output.prefetch(positions.start + step.start, step.len());
            }
        };
        // SAFETY: the ticket gives this thread the tile, and with it the right to publish its total.
        unsafe {
            tree.climb(self.input, positions.clone(), self.op, &prefetch)?;
            if positions.len() == self.tile_len && !self.is_second_pass {
                self.totals[tile].publish(tree.fold(None, self.op));
            }
        }
        Ok(())
    }

    fn descend(&self, tree: &mut ScanTree<V::Item>, tile: usize, progress: &mut Progress<V::Item>) {
        if !self.catch_up(progress, tile) {
            return self.left_over[tile].store(true, Relaxed);
        }
        let (positions, before) = (self.positions(tile), progress.carry.prefix());
        let is_full = positions.len() == self.tile_len;
        let after = (is_full && self.catch_up(progress, tile + 1))
            .then(|| progress.carry.prefix())
            .flatten();
        let descent = Descent {
            first: positions.start,
            before,
            after,
            exclusive: self.kind.is_exclusive(),
            bypass: self.bypass,
        };
        // SAFETY: this thread has climbed the tile, which no other touches.
        unsafe { tree.descend(self.output, descent, self.op) };
    }

    /// Takes in the totals of the tiles before `end`, unless one is too long in coming. Its thread
    /// may be descheduled, or may be this one, if the operator called rayon and stole this task.
    fn catch_up(&self, progress: &mut Progress<V::Item>, end: usize) -> bool {
        for tile in progress.carry.count()..end {
            let spins = if progress.given_up_on == Some(tile) { 0 } else { MOST_SPINS };
            let Some(total) = self.totals[tile].wait(spins) else {
                progress.given_up_on = Some(tile);
                return false;
            };
            // SAFETY: the host can address what the operator captures.
            unsafe { progress.carry.push(total, self.op) };
        }
        true
    }
}
