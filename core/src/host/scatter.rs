use super::{Workers, few_places};
use crate::error::BadIndex;
use crate::primitive::scatter::derived_scatter_reduce;
use crate::view::{Sink, View};
use crate::{BinaryOp, IndexType, Result};

/// # Safety
/// As for `Backend::raw_scatter`.
pub unsafe fn scatter<O: Sink>(
    _: &impl Workers,
    moves: &impl View<Item = (bool, usize, O::Item)>,
    output: &O,
) -> Result<()> {
    for position in 0..moves.len() {
        // SAFETY: a host backend has host access to its arguments.
        if let (true, index, value) = unsafe { moves.read(position)? } {
            BadIndex::check(index, output.len())?;
            // SAFETY: likewise, and the index was just checked.
            unsafe { output.write(index, value) };
        }
    }
    Ok(())
}

/// # Safety
/// As for `Backend::raw_scatter_reduce`.
pub unsafe fn scatter_reduce<I: IndexType, D: View + Sink, F: BinaryOp<D::Item>>(
    backend: &impl Workers,
    moves: &impl View<Item = (bool, I, D::Item)>,
    data: &D,
    op: &F,
) -> Result<()> {
    // SAFETY: a host backend has host access to its arguments, and each index is checked.
    unsafe {
        if const { F::EXACT.is_none() } {
            return backend.raw_batch(|backend| {
                if few_places::try_scatter_reduce(backend, moves, data, op)? {
                    return Ok(());
                }
                derived_scatter_reduce(backend, moves, data, op)
            });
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
