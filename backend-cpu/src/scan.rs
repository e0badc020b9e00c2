//! A scan in one pass over memory.
//!
//! A thread climbs a tile's tree, which stays in its cache, and publishes the total. It then takes
//! in the totals of the tiles before, and descends. Only totals are published, never prefixes, so
//! no chain of waits runs from tile to tile.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use impel_core::backend::{BadIndex, ScanKind, Sink, View};
use impel_core::host::{self, Carry, ScanTree};
use impel_core::{BinaryOp, Result};

use crate::team::{Tickets, nth_range};
use crate::{Par, scratch};

/// # Safety
/// As for `Backend::raw_scan`.
pub unsafe fn scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
    par: &Par,
    input: &V,
    output: &O,
    kind: ScanKind<V::Item>,
    op: &F,
) -> Result<()> {
    let (len, tile_len) = (input.len(), host::tile_len::<V::Item>(host::knob(3, 64 << 10)));
    if len <= tile_len || par.threads() == 1 {
        // SAFETY: the caller's promise.
        return unsafe { host::sequential_scan(input, output, kind, op) };
    }
    let tiles = scratch(len.div_ceil(tile_len))?;
    let scan = Scan { input, output, kind, op, tile_len, tiles };
    let mut tree = ScanTree::new(tile_len)?;

    // The second pass finds every total published, so it finishes whatever the first left.
    for _ in 0..2 {
        // A helper that can get no scratch leaves the work to the others.
        let help = |tickets: &Tickets| {
            ScanTree::new(tile_len).map_or(Ok(()), |mut tree| scan.work(&mut tree, tickets))
        };
        par.share(scan.tiles.len(), &mut |tickets| scan.work(&mut tree, tickets), &help)?;
        if scan.tiles.iter().all(|tile| tile.written.load(Relaxed)) {
            break;
        }
    }
    Ok(())
}

/// Made only from the arguments of `scan`, on whose caller's promise its methods rely.
struct Scan<'a, V: View, O, F> {
    input: &'a V,
    output: &'a O,
    kind: ScanKind<V::Item>,
    op: &'a F,
    tile_len: usize,
    tiles: Vec<Tile<V::Item>>,
}

struct Tile<T> {
    total: OnceLock<T>,
    written: AtomicBool,
}

impl<T> Default for Tile<T> {
    fn default() -> Self {
        Self { total: OnceLock::new(), written: AtomicBool::new(false) }
    }
}

impl<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>> Scan<'_, V, O, F> {
    fn work(&self, tree: &mut ScanTree<V::Item>, tickets: &Tickets) -> Result<(), BadIndex> {
        let mut carry = Carry::new(self.kind.init());
        let mut given_up_on = None;
        while let Some(index) = tickets.take() {
            let (tile, range) =
                (&self.tiles[index], nth_range(index, self.tile_len, self.input.len()));
            if tile.written.load(Relaxed) {
                continue;
            }
            let is_full = range.len() == self.tile_len;
            // SAFETY: the ticket gives this thread the tile, which is read whole before it is written.
            unsafe {
                tree.climb(self.input, range.clone(), self.op)?;
                let total = is_full.then(|| tree.fold(None, self.op));
                if let Some(total) = total {
                    tile.total.get_or_init(|| total);
                }
                if !self.catch_up(&mut carry, index, &mut given_up_on) {
                    continue;
                }
                let before = carry.prefix();
                let after = total.and_then(|total| {
                    carry.push(total, self.op);
                    carry.prefix()
                });
                tree.descend(
                    self.output,
                    range.start,
                    (before, after),
                    self.kind.is_exclusive(),
                    self.op,
                );
            }
            tile.written.store(true, Relaxed);
        }
        Ok(())
    }

    /// Takes in the totals of the tiles before `index`, unless one is too long in coming. Its thread
    /// may be descheduled, or may be this one, if the operator calls rayon and stole this task.
    fn catch_up(
        &self,
        carry: &mut Carry<V::Item>,
        index: usize,
        given_up_on: &mut Option<usize>,
    ) -> bool {
        for earlier in carry.count()..index {
            let spins = if *given_up_on == Some(earlier) { 0 } else { host::knob(6, 2000) };
            let Some(total) = wait_for(&self.tiles[earlier].total, spins) else {
                *given_up_on = Some(earlier);
                return false;
            };
            // SAFETY: the host can address what the operator captures.
            unsafe { carry.push(total, self.op) };
        }
        true
    }
}

fn wait_for<T: Copy>(total: &OnceLock<T>, spins: usize) -> Option<T> {
    for _ in 0..spins {
        if total.get().is_some() {
            break;
        }
        std::hint::spin_loop();
    }
    total.get().copied()
}
