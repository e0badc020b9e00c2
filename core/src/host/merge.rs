//! Merges, cut into equal pieces along Odeh, Green, Mwassi, Shmueli and Birk's merge path.
//!
//! Each cut is found once and held to those before it, so whatever the comparator says, every item
//! goes to one place.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Table, Workers, partition_point};
use crate::backend::{BadIndex, Order, Sink, View};
use crate::{Element, Result};

const LEAST_PIECE: usize = 1 << 13;
pub(super) const PIECES_PER_THREAD: usize = 4;

/// # Safety
/// As for [`Backend::raw_merge`](crate::backend::Backend::raw_merge).
pub unsafe fn merge<T: Element>(
    workers: &impl Workers,
    a: &impl View<Item = T>,
    b: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<()> {
    let (seam, len) = (a.len(), a.len() + b.len());
    let piece = len.div_ceil(PIECES_PER_THREAD * workers.threads()).max(LEAST_PIECE);
    let pairs = Pairs { len, first_len: seam, pair_len: len, piece };
    // SAFETY: the caller's promise; the pieces lie within the runs, and apart.
    unsafe {
        pairs.merge(
            workers,
            &Table::new(workers.scratch(), len.div_ceil(piece))?,
            &|i, j| Ok(order.precedes(b.read(j - seam)?, a.read(i)?)),
            &|first, second, at| {
                merge_two(
                    (a, first),
                    (b, second.start - seam..second.end - seam),
                    (output, at),
                    order,
                )
            },
        )
    }
}

/// Pairs of adjacent runs that cover `0..len`. The last may be cut short.
pub(super) struct Pairs {
    pub len: usize,
    pub first_len: usize,
    /// Whole pieces, unless there is one pair.
    pub pair_len: usize,
    pub piece: usize,
}

/// Merges a range of a first run and one of a second, to a place.
type MergePiece<'a> = dyn Fn(Range<usize>, Range<usize>, usize) -> Result<(), BadIndex> + Sync + 'a;

impl Pairs {
    /// The start of the pair that holds a position, that of its second run, and its end.
    fn around(&self, at: usize) -> (usize, usize, usize) {
        let start = at - at % self.pair_len;
        let end = start + self.pair_len.min(self.len - start);
        (start, end.min(start + self.first_len), end)
    }

    /// `cuts` has room for each piece. `second_leads` compares a position of each run.
    pub fn merge(
        &self,
        workers: &impl Workers,
        cuts: &[AtomicUsize],
        second_leads: &dyn Fn(usize, usize) -> Result<bool, BadIndex>,
        merge_piece: &MergePiece,
    ) -> Result<()> {
        // Where in its first run each piece starts.
        let mut cut = 0;
        for (at, slot) in (0..self.len).step_by(self.piece).zip(cuts) {
            let (start, seam, end) = self.around(at);
            let earlier = cut.max(start);
            let possible =
                earlier.max(at.saturating_sub(end - seam))..seam.min(at).min(earlier + self.piece);
            cut = partition_point(possible, |i| Ok(!second_leads(i, seam + (at - i) - 1)?))?;
            slot.store(cut, Relaxed);
        }
        workers.share_ranges(self.len, self.piece, &|places| {
            let ((_, seam, end), index) = (self.around(places.start), places.start / self.piece);
            let next = if places.end == end { seam } else { cuts[index + 1].load(Relaxed) };
            let first = cuts[index].load(Relaxed)..next;
            let second = seam + (places.start - first.start)..seam + (places.end - first.end);
            merge_piece(first, second, places.start)
        })
    }
}

/// Merges from both ends at once, as Peters and Bergdoll's driftsort does: the two chains of
/// comparisons overlap in the processor, and neither has a branch.
///
/// # Safety
/// See the module `host`.
#[inline]
pub(super) unsafe fn merge_two<T: Element>(
    (a, mut in_a): (&impl View<Item = T>, Range<usize>),
    (b, mut in_b): (&impl View<Item = T>, Range<usize>),
    (output, mut at): (&impl Sink<Item = T>, usize),
    order: &impl Order<T>,
) -> Result<(), BadIndex> {
    // SAFETY: the caller's promise; neither end takes more steps than the shorter run has items.
    unsafe {
        while let steps @ 1.. = in_a.len().min(in_b.len()) {
            let (mut rest_a, mut rest_b) = (in_a.clone(), in_b.clone());
            let last = at + in_a.len() + in_b.len() - 1;
            for step in 0..steps {
                let (x, y) = (a.read(rest_a.start)?, b.read(rest_b.start)?);
                let takes_b = order.precedes(y, x);
                output.write(at + step, select_unpredictable(takes_b, y, x));
                rest_a.start += usize::from(!takes_b);
                rest_b.start += usize::from(takes_b);

                let (x, y) = (a.read(rest_a.end - 1)?, b.read(rest_b.end - 1)?);
                let takes_a = order.precedes(y, x);
                output.write(last - step, select_unpredictable(takes_a, x, y));
                rest_a.end -= usize::from(takes_a);
                rest_b.end -= usize::from(!takes_a);
            }
            // Only a broken order lets both ends take one item.
            if rest_a.start > rest_a.end || rest_b.start > rest_b.end {
                break;
            }
            (in_a, in_b, at) = (rest_a, rest_b, at + steps);
        }
        let after_a = at + in_a.len();
        for (place, index) in (at..).zip(in_a) {
            output.write(place, a.read(index)?);
        }
        for (place, index) in (after_a..).zip(in_b) {
            output.write(place, b.read(index)?);
        }
    }
    Ok(())
}
