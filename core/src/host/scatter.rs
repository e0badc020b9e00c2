use std::hint::black_box;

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

/// As [`Workers::task_len`], by what the first moves cost to read and to fold in. It writes nothing.
///
/// # Safety
/// As for `Backend::raw_scatter_reduce`, with [host access](crate::host#host-access).
pub unsafe fn folded_task_len<I: IndexType, D: View, F: BinaryOp<D::Item>>(
    workers: &impl Workers,
    usual: usize,
    moves: &impl View<Item = (bool, I, D::Item)>,
    data: &D,
    op: &F,
) -> Result<usize> {
    // Only a place's first value is next to the data in the combining order.
    let mut seen = [false; 64];
    // SAFETY: the caller has host access, and only places within the data are read.
    workers.task_len(moves.len(), usual, &mut |trial| unsafe {
        for position in trial {
            let (true, index, value) = black_box(moves.read(position)?) else { continue };
            let place = index.__to_usize();
            // An exact operator is cheap, and new data would only show its page faults.
            if F::EXACT.is_none()
                && place < data.len()
                && !std::mem::replace(&mut seen[place % 64], true)
            {
                black_box(op.apply((data.read(place)?, value)));
            }
        }
        Ok(())
    })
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
