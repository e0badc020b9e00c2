//! Where the runs of a tile end, by flags or by offsets.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::cache::read_ahead;
use super::loops::mark_ends;
use super::{Table, Workers, partition_point};
use crate::Result;
use crate::error::BadIndex;
use crate::view::View;

/// The last item of a run, counted from its tile's start.
pub type Last = u16;
pub const LONGEST_TILE: usize = 1 << 14;

pub trait Cuts: Sync {
    /// The positions that the runs cover.
    fn covered(&self) -> Range<usize>;

    /// Lists in order the runs that end in a tile, and gives their number. None is empty or
    /// leaves the covered positions, whatever an impure view says.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access). `lasts` has room for an entry for each item of the tile.
    unsafe fn list(&self, tile: Range<usize>, lasts: *mut Last) -> Result<usize, BadIndex>;
}

/// Each set flag starts a run.
pub struct Heads<'a, V>(pub &'a V);

impl<V: View<Item = bool>> Cuts for Heads<'_, V> {
    fn covered(&self) -> Range<usize> {
        0..self.0.len()
    }

    unsafe fn list(&self, tile: Range<usize>, lasts: *mut Last) -> Result<usize, BadIndex> {
        let (mut count, is_last) = (0, tile.end == self.0.len());
        let mut push = |position: usize| {
            // SAFETY: the caller gives a place for each position of the tile; each position is pushed at
            // most once.
            unsafe { lasts.add(count).write((position - tile.start) as Last) };
            count += 1;
        };
        for step in read_ahead::<u32>(self.0, tile.start..tile.end - usize::from(is_last)) {
            for first in step.clone().step_by(64) {
                // SAFETY: the caller has host access to the flags; each of these positions has a next.
                let mut ends = unsafe { mark_ends(self.0, first, (step.end - first).min(64))? };
                if ends == u64::MAX {
                    (first..first + 64).for_each(&mut push);
                    continue;
                }
                while ends != 0 {
                    push(first + ends.trailing_zeros() as usize);
                    ends &= ends - 1;
                }
            }
        }
        if is_last {
            push(tile.end - 1);
        }
        Ok(count)
    }
}

/// Each offset after the first ends a segment.
pub struct Offsets<'a, V> {
    offsets: &'a V,
    covered: Range<usize>,
    tile_len: usize,
    /// The first segment that ends after each tile's start, and then their number. These never
    /// go down, so no two tiles share a segment.
    firsts: Table<AtomicUsize>,
}

impl<'a, V: View<Item = usize>> Offsets<'a, V> {
    /// # Safety
    /// The caller has [host access](crate::host#host-access). There is an offset.
    pub unsafe fn new(
        workers: &impl Workers,
        offsets: &'a V,
        covered: Range<usize>,
        tile_len: usize,
    ) -> Result<Self> {
        let (segments, tiles) = (offsets.len() - 1, covered.end.div_ceil(tile_len));
        let firsts = Table::<AtomicUsize>::new(workers.scratch(), tiles + 1)?;
        workers.share_ranges(tiles, 256, &|tiles| {
            for tile in tiles {
                let start = (tile * tile_len).max(covered.start);
                // SAFETY: the caller has host access to the offsets.
                let ends_before = |segment| Ok(unsafe { offsets.read(segment + 1)? } <= start);
                firsts[tile].store(partition_point(0..segments, ends_before)?, Relaxed);
            }
            Ok(())
        })?;
        firsts[tiles].store(segments, Relaxed);
        firsts.windows(2).for_each(|pair| _ = pair[1].fetch_max(pair[0].load(Relaxed), Relaxed));
        Ok(Self { offsets, covered, tile_len, firsts })
    }

    /// Calls `take(segment, end)` for each segment that has items and ends in the tile. Any number
    /// of empty ones cost only a search.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    #[inline(always)]
    pub unsafe fn each_end(
        &self,
        tile: Range<usize>,
        mut take: impl FnMut(usize, usize) -> Result<(), BadIndex>,
    ) -> Result<(), BadIndex> {
        let [mut segment, beyond] =
            [0, 1].map(|next| self.firsts[tile.start / self.tile_len + next].load(Relaxed));
        // SAFETY: the caller has host access to the offsets; each segment has an offset after it.
        let end_of = |segment: usize| unsafe { self.offsets.read(segment + 1) };
        let (mut start, mut empties) = (tile.start.max(self.covered.start), 0);
        while segment < beyond && start < tile.end {
            let end = end_of(segment)?.min(tile.end);
            if start < end {
                take(segment, end)?;
                (start, empties) = (end, 0);
            } else if empties < 32 {
                empties += 1;
            } else {
                segment =
                    partition_point(segment + 1..beyond, |later| Ok(end_of(later)? <= start))? - 1;
            }
            segment += 1;
        }
        Ok(())
    }

    /// The segment that holds a tile's items after the last that ends in it.
    pub fn open_segment(&self, tile: &Range<usize>) -> usize {
        self.firsts[tile.start / self.tile_len + 1].load(Relaxed)
    }
}

impl<V: View<Item = usize>> Cuts for Offsets<'_, V> {
    fn covered(&self) -> Range<usize> {
        self.covered.clone()
    }

    unsafe fn list(&self, tile: Range<usize>, lasts: *mut Last) -> Result<usize, BadIndex> {
        let mut count = 0;
        // SAFETY: the caller has host access to the offsets; the ends rise within the tile.
        unsafe {
            self.each_end(tile.clone(), |_, end| {
                lasts.add(count).write((end - 1 - tile.start) as Last);
                count += 1;
                Ok(())
            })?;
        }
        Ok(count)
    }
}
