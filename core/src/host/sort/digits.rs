//! One thread's radix sort. It sorts by as many of the leading digits as set most keys apart, from
//! the last of those up, and then sorts each run of keys that they leave tied.

use std::ops::Range;

use super::{merging, move_items};
use crate::Op;
use crate::error::BadIndex;
use crate::memory::LINE_BYTES;
use crate::op::order::Order;
use crate::view::{Sink, View};

pub const BINS: usize = 256;
const MAX_DIGITS_AT_ONCE: usize = 4;
/// Fewer items than this do not repay the tables of counts.
const MIN_COUNTED: usize = 96;
/// A longer range is first split by one digit, so that the rest of its passes stay in the cache.
const MAX_CACHED_BYTES: usize = 3 << 20;

pub const fn key_bits<T, O: Order<T>>() -> u32 {
    match O::RADIX {
        Some(radix) => 8 * radix.bytes as u32,
        None => 0,
    }
}

/// The bits by which an item ascends, from `low` up.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(always)]
pub unsafe fn bits_from<T, O: Order<T>>(order: &O, item: T, low: u32) -> u128 {
    // SAFETY: the caller has host access to what the key captures.
    let key = unsafe { order.key().apply((item,)) };
    let flips = const {
        if matches!(O::RADIX, Some(radix) if radix.descending) {
            low_bits(key_bits::<T, O>())
        } else {
            0
        }
    };
    let bits = O::Less::order_bits((key, key)) ^ flips;
    if const { key_bits::<T, O>() <= 64 } {
        (bits as u64).wrapping_shr(low).into()
    } else {
        bits.wrapping_shr(low)
    }
}

const fn low_bits(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

/// What the lowest bits of some keys are like.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    /// The keys agree on all but this many.
    pub varying: u32,
    pub is_unsorted: bool,
}

impl Survey {
    /// Looks at `bits` bits, and stops once it has seen that all must be sorted.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access). The range is not empty.
    pub unsafe fn of<D: View>(
        data: &D,
        range: Range<usize>,
        order: &impl Order<D::Item>,
        bits: u32,
    ) -> Result<Self, BadIndex> {
        const STEP: usize = 64;
        let mut survey = Self::default();
        for start in (range.start + 1..range.end).step_by(STEP) {
            let mut changes = 0;
            for at in start..range.end.min(start + STEP) {
                // SAFETY: the caller has host access to the range, which holds both positions.
                let (before, own) = unsafe {
                    (bits_from(order, data.read(at - 1)?, 0), bits_from(order, data.read(at)?, 0))
                };
                changes |= before ^ own;
                survey.is_unsorted |= own < before;
            }
            survey.varying =
                survey.varying.max(u128::BITS - (changes & low_bits(bits)).leading_zeros());
            if survey.is_unsorted && survey.varying == bits {
                break;
            }
        }
        Ok(survey)
    }

    /// How many of the lowest bits are left to sort by.
    pub fn unsorted_bits(self) -> u32 {
        if self.is_unsorted { self.varying } else { 0 }
    }
}

/// Sorts a range of the data whose keys agree on all but `bits` bits, with the spare items from
/// `spare_start` on.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
pub unsafe fn sort<D: View + Sink>(
    (data, spare): (&D, &D::Spare),
    range: Range<usize>,
    spare_start: usize,
    order: &impl Order<D::Item>,
    bits: u32,
) -> Result<(), BadIndex> {
    let (start, len) = (range.start, range.len());
    // SAFETY: the caller has host access to the range and to as many spare items.
    unsafe {
        if len < MIN_COUNTED {
            return merging::sort((data, spare), range, spare_start, order, false);
        }
        let bits = Survey::of(data, range.clone(), order, bits)?.unsorted_bits();
        if bits == 0 {
            return Ok(());
        }
        if len > MAX_CACHED_BYTES / size_of::<D::Item>() {
            return split((data, spare), range, spare_start, order, bits);
        }
        let digits = digits_to_take(bits, len);
        let low = bits.saturating_sub(8 * digits as u32);
        let mut counts = [[0; BINS]; MAX_DIGITS_AT_ONCE];
        count(data, range.clone(), order, low, &mut counts[..digits])?;

        let mut in_spare = false;
        for (counts, low) in counts[..digits].iter().zip((low..).step_by(8)) {
            if !counts.contains(&(len as u32)) {
                let spares = spare_start..spare_start + len;
                in_spare ^= match in_spare {
                    true => scatter(spare, spares, data, start, order, low, counts)?,
                    false => scatter(data, range.clone(), spare, spare_start, order, low, counts)?,
                };
            }
        }
        move_items((spare, spare_start), (data, start), if in_spare { len } else { 0 })?;

        let mut run = start;
        while low > 0 && run < range.end {
            let (leading, mut end) = (bits_from(order, data.read(run)?, low), run + 1);
            while end < range.end && bits_from(order, data.read(end)?, low) == leading {
                end += 1;
            }
            if end > run + 1 {
                sort((data, spare), run..end, spare_start, order, low)?;
            }
            run = end;
        }
    }
    Ok(())
}

/// Sorts a long range by its leading digit into the spare items, and then sorts each bin as it moves
/// it back, while that is in the cache.
unsafe fn split<D: View + Sink>(
    (data, spare): (&D, &D::Spare),
    range: Range<usize>,
    spare_start: usize,
    order: &impl Order<D::Item>,
    bits: u32,
) -> Result<(), BadIndex> {
    let (low, last) = (bits.saturating_sub(8), range.len() - 1);
    // SAFETY: the caller has host access to both sides, and each place is held within the range.
    unsafe {
        let bin_of = |item| usize::from(bits_from(order, item, low) as u8);
        let mut starts = [0; BINS + 1];
        for at in range.clone() {
            starts[bin_of(data.read(at)?) + 1] += 1;
        }
        (0..BINS).for_each(|bin| starts[bin + 1] += starts[bin]);
        let mut next = starts;
        for at in range.clone() {
            let item = data.read(at)?;
            let place = &mut next[bin_of(item)];
            append(spare, spare_start + last.min(std::mem::replace(place, *place + 1)), item);
        }
        // Only an impure key leaves gaps in the copy. The data, still whole, then stays as it is.
        for bin in 0..if next[..BINS] == starts[1..] { BINS } else { 0 } {
            let (start, len) = (starts[bin], starts[bin + 1] - starts[bin]);
            move_items((spare, spare_start + start), (data, range.start + start), len)?;
            if low > 0 {
                let bucket = range.start + start..range.start + start + len;
                sort((data, spare), bucket, spare_start, order, low)?;
            }
        }
    }
    Ok(())
}

fn digits_to_take(bits: u32, len: usize) -> usize {
    let (all, enough) = (bits.div_ceil(8) as usize, (len.ilog2() + 4).div_ceil(8) as usize);

    // One more pass costs less than a search for ties.
    if all <= enough + 1 { all } else { enough }.min(MAX_DIGITS_AT_ONCE)
}

/// Counts the values of each digit from bit `low` up.
unsafe fn count<D: View>(
    data: &D,
    range: Range<usize>,
    order: &impl Order<D::Item>,
    low: u32,
    counts: &mut [[u32; BINS]],
) -> Result<(), BadIndex> {
    for at in range {
        // SAFETY: the caller has host access to the range.
        let digits = (unsafe { bits_from(order, data.read(at)?, low) } as u32).to_le_bytes();
        for (counts, digit) in counts.iter_mut().zip(digits) {
            counts[usize::from(digit)] += 1;
        }
    }
    Ok(())
}

/// Writes the next item of a bin, and asks for the cache line after it. The processor would not
/// foresee that for so many bins.
///
/// # Safety
/// As for `Sink::write`.
#[inline(always)]
pub unsafe fn append<O: Sink>(to: &O, place: usize, item: O::Item) {
    // SAFETY: the caller has host access to the places that the counts give.
    unsafe { to.write(place, item) };
    to.prefetch(place + LINE_BYTES.div_ceil(size_of::<O::Item>()), 1);
}

/// Copies the items in the order of one digit. Gives whether the digits were as counted, without
/// which the copy has gaps.
unsafe fn scatter<V: View>(
    from: &V,
    range: Range<usize>,
    to: &impl Sink<Item = V::Item>,
    start: usize,
    order: &impl Order<V::Item>,
    low: u32,
    counts: &[u32; BINS],
) -> Result<bool, BadIndex> {
    let (mut total, last) = (0, range.len() as u32 - 1);
    let starts = counts.map(|count| (total, total += count).0);
    let mut next = starts;
    for at in range {
        // SAFETY: the caller has host access to both sides, and the place is held within the range.
        unsafe {
            let item = from.read(at)?;
            let place = &mut next[usize::from(bits_from(order, item, low) as u8)];
            let taken = std::mem::replace(place, *place + 1);
            append(to, start + taken.min(last) as usize, item);
        }
    }
    Ok(next[..BINS - 1] == starts[1..])
}
