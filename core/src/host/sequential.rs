//! Scans and reductions on one thread.

use super::{Carry, Descent, ReduceTree, ScanTree, bypasses_cache, tile_len};
use crate::backend::{Backend, BadIndex, ScanKind, Sink, View};
use crate::{BinaryOp, Host, IndexType, Result, SharedResource};

/// Small enough that a tile's tree stays in the first-level cache.
const TILE_BYTES: usize = 8 << 10;

/// Scans on the calling thread in the combining order, for a backend whose memory the host can
/// address. It takes a few dozen kibibytes from `scratch`.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::backend::{ScanKind, sequential_scan};
///
/// let (mut sums, scratch) = (Seq.vector::<u32>(3)?, impel::SharedResource::GLOBAL);
/// let kind = ScanKind::Exclusive(0);
/// unsafe { sequential_scan(&scratch, &counting(1..4), &sums.slice_mut(..), kind, &Plus)? };
/// assert_eq!(sums.as_slice(), [0, 1, 3]);
/// # Ok::<(), impel::Error>(())
/// ```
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
    let (len, tile) = (input.len(), tile_len::<V::Item>(TILE_BYTES));
    let mut tree = ScanTree::new(scratch, tile.min(len))?;
    let (mut carry, bypass) = (Carry::new(kind.init()), bypasses_cache(input, output));
    for first in (0..len).step_by(tile) {
        let count = tile.min(len - first);
        // SAFETY: the caller's promise; a tile is read whole before it is written.
        unsafe {
            tree.climb(input, first..first + count, op, &|step| {
                input.prefetch(first + tile + step.start, step.len())
            })?;
            let (before, mut after) = (carry.prefix(), None);
            if count == tile {
                carry.push(tree.fold(None, op), |a, b| op.apply((a, b)));
                after = carry.prefix();
            }
            tree.descend(
                output,
                Descent { first, before, after, exclusive: kind.is_exclusive(), bypass },
                op,
            );
        }
    }
    Ok(())
}

/// # Safety
/// As for [`Backend::raw_reduce`](crate::backend::Backend::raw_reduce), and see the module.
pub unsafe fn sequential_reduce<V: View, F: BinaryOp<V::Item>>(
    scratch: &SharedResource<Host>,
    input: &V,
    init: Option<V::Item>,
    op: &F,
) -> Result<V::Item> {
    let mut tree = ReduceTree::new(scratch, tile_len::<V::Item>(2 * TILE_BYTES).min(input.len()))?;
    // SAFETY: the caller's promise.
    Ok(unsafe { tree.reduce(input, 0..input.len(), init, op)? })
}

/// # Safety
/// As for [`Backend::raw_scatter_reduce`], on a backend of the host.
pub unsafe fn sequential_scatter_reduce<I: IndexType, D: View + Sink, F: BinaryOp<D::Item>>(
    backend: &impl Backend,
    moves: &impl View<Item = (bool, I, D::Item)>,
    data: &D,
    op: &F,
) -> Result<()> {
    // SAFETY: the caller's promise, and each index is checked.
    unsafe {
        if const { F::EXACT.is_none() } {
            return crate::internal::derived_scatter_reduce(backend, moves, data, op);
        }
        for position in 0..moves.len() {
            if let (true, index, value) = moves.read(position)? {
                let index = index.__to_usize();
                BadIndex::check(index, data.len())?;
                data.write(index, op.apply((data.read(index)?, value)));
            }
        }
    }
    Ok(())
}
