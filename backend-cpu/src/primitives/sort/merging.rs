use std::ops::Range;

use impel_core::Result;
use impel_core::backend::{Order, Sink, View};
use impel_core::host::Workers;
use impel_core::host::sort::merging::{merge_within, sort};

use super::{Plan, Sorter};
use crate::primitives::merge::{PIECES_PER_THREAD, RunPairs};

/// How many pieces the threads cut this many items into.
pub fn pieces(plan: &Plan, len: usize) -> usize {
    match plan.threads_for(len) {
        1 => 1,
        threads => (threads * PIECES_PER_THREAD).next_power_of_two(),
    }
}

impl<D: View + Sink, O: Order<D::Item>> Sorter<'_, D, O> {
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
        // SAFETY: the caller has host access to the range on both sides; the pieces lie apart.
        unsafe {
            self.par.share_ranges(len, piece, &|part| {
                sort((data, spare), shift(part.clone()), part.start, order, levels % 2 == 1)
            })?;
            for level in 0..levels {
                let pairs = RunPairs {
                    len,
                    first_len: piece << level,
                    pair_len: piece << (level + 1),
                    piece,
                };
                let in_spare = (levels - level) % 2 == 1;
                let item = |at| if in_spare { spare.read(at) } else { data.read(range.start + at) };
                let second_leads = |i, j| Ok(order.precedes(item(j)?, item(i)?));
                pairs.merge(self.par, &self.cuts, &second_leads, &|first, second, at| {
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
