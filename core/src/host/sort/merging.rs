//! The merge sort, which goes back and forth between the data and spare memory.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::{Plan, Sorter, move_items};
use crate::Result;
use crate::backend::{BadIndex, Order, Sink, View};
use crate::host::Workers;
use crate::host::merge::{PIECES_PER_THREAD, Pairs, merge_two};

const LONGEST_UNMERGED: usize = 8;
/// From this length, two runs are first tested for being in order already.
const LEAST_TESTED: usize = 64;

/// Sorts a range of the data, with the spare items from `room` on. It ends there if `into_spare`.
///
/// # Safety
/// See the module `host`.
pub unsafe fn sort<D: View + Sink>(
    (data, spare): (&D, &D::Spare),
    range: Range<usize>,
    room: usize,
    order: &impl Order<D::Item>,
    into_spare: bool,
) -> Result<(), BadIndex> {
    let (start, len, half) = (range.start, range.len(), range.len() / 2);
    // SAFETY: the caller's promise.
    unsafe {
        if len <= LONGEST_UNMERGED {
            exchange_neighbours(data, range, order)?;
            return move_items((data, start), (spare, room), if into_spare { len } else { 0 });
        }
        sort((data, spare), start..start + half, room, order, !into_spare)?;
        sort((data, spare), start + half..range.end, room + half, order, !into_spare)?;
        if into_spare {
            merge_within(data, (start..start + half, start + half..range.end), spare, room, order)
        } else {
            merge_within(spare, (room..room + half, room + half..room + len), data, start, order)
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
            // SAFETY: the caller's promise.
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

unsafe fn merge_within<V: View + Sink>(
    from: &V,
    (first, second): (Range<usize>, Range<usize>),
    to: &impl Sink<Item = V::Item>,
    at: usize,
    order: &impl Order<V::Item>,
) -> Result<(), BadIndex> {
    // SAFETY: the caller's promise.
    unsafe {
        if first.len().min(second.len()) >= LEAST_TESTED
            && !order.precedes(from.read(second.start)?, from.read(first.end - 1)?)
        {
            move_items((from, first.start), (to, at), first.len())?;
            return move_items((from, second.start), (to, at + first.len()), second.len());
        }
        merge_two((from, first), (from, second), (to, at), order)
    }
}

/// How many pieces the threads cut this many items into.
pub fn pieces(plan: &Plan, len: usize) -> usize {
    match plan.threads_for(len) {
        1 => 1,
        threads => (threads * PIECES_PER_THREAD).next_power_of_two(),
    }
}

impl<W: Workers, D: View + Sink, O: Order<D::Item>> Sorter<'_, W, D, O> {
    /// Sorts pieces apart, and then merges them in pairs.
    ///
    /// # Safety
    /// As for `together`.
    pub(super) unsafe fn merge_pieces(&self, range: Range<usize>) -> Result<()> {
        let (data, spare, order) = (self.data, &*self.spare, self.order);
        let (len, levels) = (range.len(), pieces(&self.plan, range.len()).ilog2());
        let (piece, shift) = (len.div_ceil(1 << levels), |it: Range<usize>| {
            range.start + it.start..range.start + it.end
        });
        // SAFETY: the caller's promise; the pieces lie apart.
        unsafe {
            self.workers.share_ranges(len, piece, &|part| {
                sort((data, spare), shift(part.clone()), part.start, order, levels % 2 == 1)
            })?;
            for level in 0..levels {
                let pairs =
                    Pairs { len, first_len: piece << level, pair_len: piece << (level + 1), piece };
                let in_spare = (levels - level) % 2 == 1;
                let item = |at| if in_spare { spare.read(at) } else { data.read(range.start + at) };
                let second_leads = |i, j| Ok(order.precedes(item(j)?, item(i)?));
                pairs.merge(self.workers, &self.cuts, &second_leads, &|first, second, at| {
                    match in_spare {
                        true => merge_within(spare, (first, second), data, range.start + at, order),
                        false => {
                            merge_within(data, (shift(first), shift(second)), spare, at, order)
                        }
                    }
                })?;
            }
        }
        Ok(())
    }
}
