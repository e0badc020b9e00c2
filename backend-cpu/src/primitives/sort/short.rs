//! Sorts by digits a range that is too short to repay the blocks of `distribute`, through a whole copy.
//! Each part of it is put in order of bucket, each bucket is collected from the parts, and then it is sorted.

use std::ops::Range;

use impel_core::Result;
use impel_core::backend::{BadIndex, Order, Sink, Spare, View};
use impel_core::host::sort::bits::key_mask;
use impel_core::host::sort::digits::{self, BINS};
use impel_core::host::sort::move_items;
use impel_core::host::{SharedScratch, Workers};

use super::buckets::{Buckets, TableRoom};
use super::distribute::survey;
use crate::Par;

/// One thread sorts what is under both of these before the others are awake.
const MIN_LEN: usize = 1 << 15;
const MIN_BYTES: usize = 256 << 10;
const MAX_BYTES: usize = 2 << 20;
/// The counts of a part take a twentieth of this.
const MIN_PART_BYTES: usize = 20 << 10;
const BUCKETS_IN_A_TASK: usize = 4;

pub fn suits<T>(par: &Par, len: usize) -> bool {
    let lengths = MIN_LEN.min(MIN_BYTES / size_of::<T>())..MAX_BYTES / size_of::<T>();
    lengths.contains(&len) && par.threads() > 1
}

/// Where each of a part's buckets starts within it, and where the last ends.
type Starts = [u32; BINS + 1];

/// # Safety
/// As for `Backend::raw_sort`, and the keys have digits.
pub unsafe fn sort<D: View + Sink, O: Order<D::Item>>(
    par: &Par,
    data: &D,
    order: &O,
) -> Result<()> {
    let len = data.len();
    let shortest = MIN_PART_BYTES / D::SPARE_BYTES;
    let part_len = len.div_ceil((len / shortest).clamp(1, 2 * par.threads()));
    let parts = len.div_ceil(part_len);
    let starts = SharedScratch::<Option<Starts>>::new(par.scratch(), 1, parts)?;
    let room = TableRoom::new(par.scratch(), len)?;
    // SAFETY: the data is on the host. Parts and buckets each lie apart, and each step writes what the next reads.
    unsafe {
        let spare = &*Spare::<D>::new(par, len)?;
        let unsorted = survey(par, (data, 0..len), order, key_mask::<_, O>())?;
        if unsorted == 0 {
            return Ok(());
        }
        let (buckets, classifier) = Buckets::choose((data, 0..len), order, unsorted, &room)?;
        par.share_ranges(len, part_len, &|part| {
            let bucket_of = |item| classifier.bucket_of(order, item);
            let found = digits::split_into(data, part.clone(), (spare, part.start), bucket_of)?;
            let narrowed = found.map(|starts| starts.map(|start| start as u32));
            starts.part(0).add(part.start / part_len).write(narrowed);
            Ok(())
        })?;
        let starts = std::slice::from_raw_parts(starts.part(0), parts);
        let collect = |from, to, count| move_items((spare, from), (data, to), count);
        let sort = |bucket, places: Range<usize>| match buckets.open_bits(bucket) {
            0 => Ok(()),
            open => digits::sort((data, spare), places.clone(), places.start, order, open),
        };
        finish(par, starts, part_len, &collect, &sort)
    }
}

#[inline]
fn finish(
    par: &Par,
    parts: &[Option<Starts>],
    part_len: usize,
    collect: &(dyn Fn(usize, usize, usize) -> Result<(), BadIndex> + Sync),
    sort: &(dyn Fn(usize, Range<usize>) -> Result<(), BadIndex> + Sync),
) -> Result<()> {
    // Only an impure key leaves gaps in the copy. The data, still whole, then stays as it is.
    if parts.iter().any(Option::is_none) {
        return Ok(());
    }
    let start_of = |bucket| parts.iter().flatten().map(|it| it[bucket] as usize).sum::<usize>();
    par.share_ranges(BINS, BINS.div_ceil(parts.len()), &|buckets| {
        let mut next = start_of(buckets.start);
        for bucket in buckets {
            for (first, starts) in (0..).step_by(part_len).zip(parts.iter().flatten()) {
                let count = (starts[bucket + 1] - starts[bucket]) as usize;
                collect(first + starts[bucket] as usize, next, count)?;
                next += count;
            }
        }
        Ok(())
    })?;
    par.share_ranges(BINS, BUCKETS_IN_A_TASK, &|mut buckets| {
        buckets.try_for_each(|bucket| sort(bucket, start_of(bucket)..start_of(bucket + 1)))
    })
}
