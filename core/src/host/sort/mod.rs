//! One thread's stable sorts: by digits if the keys have them, and else by merging.

pub mod bits;
pub mod digits;
pub mod merging;

use std::ops::Range;

use super::Workers;
use crate::Result;
use crate::error::BadIndex;
use crate::op::order::Order;
use crate::primitive::segments::check_offsets;
use crate::view::{Sink, Spare, View};

/// # Safety
/// As for `Backend::raw_sort`.
pub unsafe fn sort<D: View + Sink>(
    workers: &impl Workers,
    data: &D,
    order: &impl Order<D::Item>,
) -> Result<()> {
    // SAFETY: a host backend has host access to its arguments, and each step writes what the next reads.
    unsafe {
        Ok(sort_range((data, &*Spare::<D>::new(workers, data.len())?), 0..data.len(), 0, order)?)
    }
}

/// # Safety
/// As for `Backend::raw_sort_segments`.
pub unsafe fn sort_segments<D: View + Sink>(
    workers: &impl Workers,
    data: &D,
    offsets: &impl View<Item = usize>,
    order: &impl Order<D::Item>,
) -> Result<()> {
    let covered = check_offsets(workers, offsets, data.len())?;
    // SAFETY: as in `sort`. Whatever the offsets are now, each range is held within the data and the spare.
    unsafe {
        let segment = |entry: usize| {
            let end = offsets.read(entry)?.min(covered.end);
            Ok::<_, BadIndex>(offsets.read(entry - 1)?.min(end)..end)
        };
        let longest = (1..offsets.len())
            .try_fold(0, |max, entry| segment(entry).map(|it| it.len().max(max)))?;
        let spare = Spare::<D>::new(workers, longest)?;
        for entry in 1..offsets.len() {
            let Range { start, end } = segment(entry)?;
            sort_range((data, &*spare), start..end.min(start + longest), 0, order)?;
        }
    }
    Ok(())
}

/// Sorts a range of the data, with as many spare items from `spare_start` on.
///
/// # Safety
/// There is host access to both.
pub unsafe fn sort_range<D: View + Sink, O: Order<D::Item>>(
    sides: (&D, &D::Spare),
    range: Range<usize>,
    spare_start: usize,
    order: &O,
) -> Result<(), BadIndex> {
    // SAFETY: both sorts need no more than this function does.
    unsafe {
        if const { O::RADIX.is_some() } {
            digits::sort(sides, range, spare_start, order, bits::key_mask::<_, O>())
        } else {
            merging::sort(sides, range, spare_start, order, false)
        }
    }
}

/// Copies `count` items to a place in another buffer, or to one no earlier in the same.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline]
pub unsafe fn move_items<V: View + Sink>(
    (from, start): (&V, usize),
    (to, at): (&impl Sink<Item = V::Item>, usize),
    count: usize,
) -> Result<(), BadIndex> {
    // SAFETY: the caller has host access to both ranges, and the copy allows them to overlap.
    unsafe {
        if let (Some(from), Some(to)) = (from.first_place(), to.first_place()) {
            to.add(at).copy_from(from.add(start), count);
        } else {
            for offset in (0..count).rev() {
                to.write(at + offset, from.read(start + offset)?);
            }
        }
    }
    Ok(())
}
