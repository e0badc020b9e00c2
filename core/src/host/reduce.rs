use super::{ReduceTree, Workers, tile_len};
use crate::view::View;
use crate::{BinaryOp, Result};

/// The input is reduced in parts of this size, whose sums stay in the first-level cache.
const TREE_BYTES: usize = 16 << 10;

pub fn new_tree<T: crate::Element>(workers: &impl Workers, len: usize) -> Result<ReduceTree<T>> {
    ReduceTree::new(workers.scratch(), tile_len::<T>(TREE_BYTES).min(len))
}

/// # Safety
/// As for `Backend::raw_reduce`.
pub unsafe fn reduce<V: View>(
    workers: &impl Workers,
    input: &V,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<V::Item> {
    let mut tree = new_tree(workers, input.len())?;
    // SAFETY: a host backend has host access to its arguments.
    Ok(unsafe { tree.reduce(input, 0..input.len(), init, op)? })
}
