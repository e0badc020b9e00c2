//! The merge sort, which goes back and forth between the data and spare memory.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::move_items;
use crate::error::BadIndex;
use crate::host::merge::merge_two;
use crate::op::order::Order;
use crate::view::{Sink, View};

const LONGEST_UNMERGED: usize = 8;
/// From this length, two runs are first tested for being in order already.
const MIN_TESTED: usize = 64;

/// Sorts a range of the data, with the spare items from `spare_start` on. It ends there if `into_spare`.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
pub unsafe fn sort<D: View + Sink>(
    (data, spare): (&D, &D::Spare),
    range: Range<usize>,
    spare_start: usize,
    order: &impl Order<D::Item>,
    into_spare: bool,
) -> Result<(), BadIndex> {
    let (start, len, half) = (range.start, range.len(), range.len() / 2);
    // SAFETY: the caller has host access to the range and to as many spare items.
    unsafe {
        if len <= LONGEST_UNMERGED {
            exchange_neighbours(data, range, order)?;
            let moved = if into_spare { len } else { 0 };
            return move_items((data, start), (spare, spare_start), moved);
        }
        sort((data, spare), start..start + half, spare_start, order, !into_spare)?;
        sort((data, spare), start + half..range.end, spare_start + half, order, !into_spare)?;
        if into_spare {
            let halves = (start..start + half, start + half..range.end);
            merge_within(data, halves, spare, spare_start, order)
        } else {
            let middle = spare_start + half;
            merge_within(
                spare,
                (spare_start..middle, middle..spare_start + len),
                data,
                start,
                order,
            )
        }
    }
}

/// Odd-even transposition, which is stable and has no branch on the items.
#[inline]
unsafe fn exchange_neighbours<D: View + Sink>(
    data: &D,
    range: Range<usize>,
    order: &impl Order<D::Item>,
) -> Result<(), BadIndex> {
    for round in 0..range.len() {
        for right in (range.start + 1 + round % 2..range.end).step_by(2) {
            // SAFETY: the caller has host access to the range, within which each pair lies.
            unsafe {
                let (x, y) = (data.read(right - 1)?, data.read(right)?);
                let swaps = order.precedes(y, x);
                data.write(right - 1, select_unpredictable(swaps, y, x));
                data.write(right, select_unpredictable(swaps, x, y));
            }
        }
    }
    Ok(())
}

/// Merges two ranges of one buffer into another.
///
/// # Safety
/// There is host access to both.
pub unsafe fn merge_within<V: View + Sink>(
    from: &V,
    (first, second): (Range<usize>, Range<usize>),
    to: &impl Sink<Item = V::Item>,
    at: usize,
    order: &impl Order<V::Item>,
) -> Result<(), BadIndex> {
    // SAFETY: the caller has host access to both runs and to their place in the output.
    unsafe {
        if first.len().min(second.len()) >= MIN_TESTED
            && !order.precedes(from.read(second.start)?, from.read(first.end - 1)?)
        {
            move_items((from, first.start), (to, at), first.len())?;
            return move_items((from, second.start), (to, at + first.len()), second.len());
        }
        merge_two((from, first), (from, second), (to, at), order)
    }
}
