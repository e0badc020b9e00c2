//! Merges, cut into equal pieces along Odeh, Green, Mwassi, Shmueli and Birk's merge path.
//!
//! Each cut is found once and held to those before it, so whatever the comparator says, every item
//! goes to one place.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::backend::{BadIndex, Order, Sink, View};
use impel_core::host::merge::{compared_task_len, merge_two};
use impel_core::host::{Table, Workers, partition_point};
use impel_core::{Element, Result};

use crate::Par;

const MIN_PIECE: usize = 1 << 13;
pub(super) const PIECES_PER_THREAD: usize = 4;

/// # Safety
/// As for `Backend::raw_merge`.
pub unsafe fn merge<T: Element>(
    par: &Par,
    a: &impl View<Item = T>,
    b: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<()> {
    let (seam, len) = (a.len(), a.len() + b.len());
    let usual = len.div_ceil(PIECES_PER_THREAD * par.threads()).max(MIN_PIECE);
    // SAFETY: the arguments are checked and on the host; the pieces lie within the runs, and apart.
    unsafe {
        let piece = compared_task_len(par, (len, usual), 1, (a, 0..seam), (b, 0..b.len()), order)?;
        RunPairs { len, first_len: seam, pair_len: len, piece }.merge(
            par,
            &Table::new(par.scratch(), len.div_ceil(piece))?,
            &|i, j| Ok(order.precedes(b.read(j - seam)?, a.read(i)?)),
            &|first, second, at| {
                let in_b = second.start - seam..second.end - seam;
                merge_two((a, first), (b, in_b), (output, at), order)
            },
        )
    }
}

/// Pairs of adjacent runs that cover `0..len`. The last may be cut short.
pub(super) struct RunPairs {
    pub len: usize,
    pub first_len: usize,
    /// Whole pieces, unless there is one pair.
    pub pair_len: usize,
    pub piece: usize,
}

/// Merges a range of a first run and one of a second, to a place.
type MergePiece<'a> = dyn Fn(Range<usize>, Range<usize>, usize) -> Result<(), BadIndex> + Sync + 'a;

impl RunPairs {
    /// The start of the pair that holds a position, that of its second run, and its end.
    fn around(&self, at: usize) -> (usize, usize, usize) {
        let start = at - at % self.pair_len;
        let end = start + self.pair_len.min(self.len - start);
        (start, end.min(start + self.first_len), end)
    }

    /// `cuts` has room for each piece. `second_leads` compares a position of each run.
    #[inline]
    pub fn merge(
        &self,
        par: &Par,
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
        par.share_ranges(self.len, self.piece, &|places| {
            let ((_, seam, end), index) = (self.around(places.start), places.start / self.piece);
            let next = if places.end == end { seam } else { cuts[index + 1].load(Relaxed) };
            let first = cuts[index].load(Relaxed)..next;
            let second = seam + (places.start - first.start)..seam + (places.end - first.end);
            merge_piece(first, second, places.start)
        })
    }
}
