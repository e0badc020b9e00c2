//! A scan, as tiles whose trees stay in a thread's cache between the way up and the way down.

use std::ops::Range;

use super::cache::{bypasses_cache, fits_cache};
use super::tree::{DownSweep, ScanTree};
use super::{Carry, Tiles, exact_scan, run_in_order, tile_len, wide_scan};
use crate::error::BadIndex;
use crate::primitive::ScanKind;
use crate::view::{Sink, View};
use crate::{BinaryOp, Host, Result, SharedResource};

/// Small enough that a tile's tree stays in the first-level cache while the next tile is fetched.
const IN_ORDER_TILE_BYTES: usize = 8 << 10;
/// With nothing to fetch, the short levels at the top of each tree cost more than the cache misses do.
const NEAR_TILE_BYTES: usize = 16 << 10;

/// How far ahead of itself a thread prefetches, where it does not know its next tile.
const AHEAD_BYTES: usize = 4 << 10;

/// Scans on the calling thread in the combining order, for a backend whose memory the host can
/// address. It takes up to a few dozen kibibytes from `scratch`.
///
/// # Safety
/// As for [`Backend::raw_scan`](crate::backend::Backend::raw_scan), and the host can address all
/// the memory that the arguments hold.
pub unsafe fn sequential_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
    scratch: &SharedResource<Host>,
    input: &V,
    output: &O,
    kind: ScanKind<V::Item>,
    op: &F,
) -> Result<()> {
    // SAFETY: the caller promises host access.
    unsafe {
        if const { exact_scan::suits::<V::Item, F>() } {
            return Ok(exact_scan::scan(input, output, kind, op)?);
        } else if const { wide_scan::suits::<V::Item>() } {
            return Ok(wide_scan::scan(input, output, kind, op)?);
        }
        run_in_order(scratch, &Scan::new(input, output, kind, op, None))
    }
}

pub struct Scan<'a, V: View, O, F> {
    input: &'a V,
    output: &'a O,
    kind: ScanKind<V::Item>,
    op: &'a F,
    bypass: bool,
    tile_len: usize,
    is_in_order: bool,
}

impl<'a, V: View, O: Sink<Item = V::Item>, F> Scan<'a, V, O, F> {
    /// Several threads take tiles of `shared_tile_len`. With none, one takes them all in order.
    ///
    /// # Safety
    /// As for `sequential_scan`.
    pub unsafe fn new(
        input: &'a V,
        output: &'a O,
        kind: ScanKind<V::Item>,
        op: &'a F,
        shared_tile_len: Option<usize>,
    ) -> Self {
        let is_near = fits_cache::<V::Item>(input.len());
        let bytes = if is_near { NEAR_TILE_BYTES } else { IN_ORDER_TILE_BYTES };
        let tile_len = shared_tile_len.unwrap_or(tile_len::<V::Item>(bytes));
        let (bypass, is_in_order) = (bypasses_cache(input, output), shared_tile_len.is_none());
        Self { input, output, kind, op, bypass, tile_len, is_in_order }
    }
}

impl<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>> Tiles for Scan<'_, V, O, F> {
    type Total = V::Item;
    type Scratch = ScanTree<V::Item>;

    fn lengths(&self) -> (usize, usize) {
        (self.input.len(), self.tile_len)
    }

    fn seed(&self) -> Option<V::Item> {
        self.kind.init()
    }

    fn combine(&self, earlier: V::Item, later: V::Item) -> V::Item {
        // SAFETY: `new` was promised host access.
        unsafe { self.op.apply((earlier, later)) }
    }

    fn scratch(&self, resource: &SharedResource<Host>) -> Result<Self::Scratch> {
        ScanTree::new(resource, self.tile_len.min(self.input.len()))
    }

    fn swap(&self, tree: &mut Self::Scratch) {
        tree.swap();
    }

    unsafe fn up_sweep(
        &self,
        tree: &mut Self::Scratch,
        tile: Range<usize>,
    ) -> Result<Option<V::Item>, BadIndex> {
        let ahead = (AHEAD_BYTES / size_of::<V::Item>()).min(self.tile_len);
        if !self.is_in_order {
            self.input.prefetch(tile.start, ahead);
        }
        let prefetch = |step: Range<usize>| {
            if self.is_in_order {
                return self.input.prefetch(tile.end + step.start, step.len());
            }
            if step.end + ahead <= self.tile_len {
                self.input.prefetch(tile.start + step.start + ahead, step.len());
            }
            if !self.bypass {
                self.output.prefetch(tile.start + step.start, step.len());
            }
        };
        // SAFETY: `new` was promised host access, and the tile is this thread's.
        unsafe {
            tree.up_sweep(self.input, tile.clone(), self.op, &prefetch)?;
            Ok((tile.len() == self.tile_len).then(|| tree.fold(None, self.op)))
        }
    }

    unsafe fn down_sweep(
        &self,
        tree: &mut Self::Scratch,
        tile: Range<usize>,
        before: &Carry<V::Item>,
        own: Option<V::Item>,
    ) -> Result<(), BadIndex> {
        let sweep = DownSweep {
            first: tile.start,
            before: before.prefix(),
            after: own.map(|total| before.prefix_with(total, &|a, b| self.combine(a, b))),
            exclusive: self.kind.is_exclusive(),
            bypass: self.bypass,
        };
        // SAFETY: the tree holds this tile, all of which has been read, so the output may be the input.
        unsafe { tree.down_sweep(self.output, sweep, self.op) };
        Ok(())
    }
}
