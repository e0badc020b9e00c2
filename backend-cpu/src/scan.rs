//! A scan, as tiles whose trees stay in a thread's cache between the way up and the way down.

use std::ops::Range;

use impel_core::backend::{BadIndex, ScanKind, Sink, View};
use impel_core::host::{self, Carry, Descent, ScanTree, TILE_BYTES, Tiles, Workers};
use impel_core::{BinaryOp, Host, Result, SharedResource};

use crate::Par;

/// How far ahead of itself a thread prefetches within its tile.
const AHEAD_BYTES: usize = 4 << 10;

/// # Safety
/// As for `Backend::raw_scan`.
pub unsafe fn scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
    par: &Par,
    input: &V,
    output: &O,
    kind: ScanKind<V::Item>,
    op: &F,
) -> Result<()> {
    let tile_len = host::tile_len::<V::Item>(TILE_BYTES);
    if input.len() <= 2 * tile_len || par.threads() == 1 {
        // SAFETY: the caller's promise.
        return unsafe { host::sequential_scan(&par.resource, input, output, kind, op) };
    }
    let bypass = host::bypasses_cache(input, output);
    par.run_tiles(&Scan { input, output, kind, op, bypass, tile_len })
}

/// Made only from the arguments of `scan`, on whose caller's promise its methods rely.
struct Scan<'a, V: View, O, F> {
    input: &'a V,
    output: &'a O,
    kind: ScanKind<V::Item>,
    op: &'a F,
    bypass: bool,
    tile_len: usize,
}

impl<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>> Tiles for Scan<'_, V, O, F> {
    type Total = V::Item;
    type Room = ScanTree<V::Item>;

    fn lengths(&self) -> (usize, usize) {
        (self.input.len(), self.tile_len)
    }

    fn seed(&self) -> Option<V::Item> {
        self.kind.init()
    }

    fn combine(&self, earlier: V::Item, later: V::Item) -> V::Item {
        // SAFETY: the host can address what the operator captures.
        unsafe { self.op.apply((earlier, later)) }
    }

    fn room(&self, resource: &SharedResource<Host>) -> Result<Self::Room> {
        ScanTree::new(resource, self.tile_len)
    }

    fn swap(tree: &mut Self::Room) {
        tree.swap();
    }

    unsafe fn climb(
        &self,
        tree: &mut Self::Room,
        tile: Range<usize>,
    ) -> Result<Option<V::Item>, BadIndex> {
        let ahead = (AHEAD_BYTES / size_of::<V::Item>()).min(self.tile_len);
        self.input.prefetch(tile.start, ahead);
        let prefetch = |step: Range<usize>| {
            if step.end + ahead <= self.tile_len {
                self.input.prefetch(tile.start + step.start + ahead, step.len());
            }
            if !self.bypass {
                self.output.prefetch(tile.start + step.start, step.len());
            }
        };
        // SAFETY: the caller's promise.
        unsafe {
            tree.climb(self.input, tile.clone(), self.op, &prefetch)?;
            Ok((tile.len() == self.tile_len).then(|| tree.fold(None, self.op)))
        }
    }

    unsafe fn descend(
        &self,
        tree: &mut Self::Room,
        tile: Range<usize>,
        before: &Carry<V::Item>,
        own: Option<V::Item>,
    ) -> Result<(), BadIndex> {
        let descent = Descent {
            first: tile.start,
            before: before.prefix(),
            after: own.map(|total| before.prefix_with(total, |a, b| self.combine(a, b))),
            exclusive: self.kind.is_exclusive(),
            bypass: self.bypass,
        };
        // SAFETY: the caller's promise.
        unsafe { tree.descend(self.output, descent, self.op) };
        Ok(())
    }
}
