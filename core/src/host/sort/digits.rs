//! One thread's radix sort. It sorts by as many of the leading digits as set most keys apart, from
//! the last of those up, and then sorts each run of keys that they leave tied.

use std::ops::Range;

use super::{merging, move_items};
use crate::Op;
use crate::backend::{BadIndex, Order, Sink, View};
use crate::host::cache::LINE_BYTES;

pub const BINS: usize = 256;
const MOST_DIGITS_AT_ONCE: usize = 4;
/// Fewer items than this do not repay the tables of counts.
const LEAST_COUNTED: usize = 96;
/// A longer range is first split by one digit, so that the rest of its passes stay in the cache.
const MOST_CACHED_BYTES: usize = 3 << 20;

pub const fn key_bits<T, O: Order<T>>() -> u32 {
    match O::RADIX {
        Some(radix) => 8 * radix.bytes as u32,
        None => 0,
    }
}

/// The bits by which an item ascends, from `low` up.
///
/// # Safety
/// See the module `host`.
#[inline(always)]
pub unsafe fn bits_from<T, O: Order<T>>(order: &O, item: T, low: u32) -> u128 {
    // SAFETY: the caller's promise.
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
    /// See the module `host`. The range is not empty.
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
                // SAFETY: the caller's promise.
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
/// `room` on.
///
/// # Safety
/// See the module `host`.
pub unsafe fn sort<D: View + Sink>(
    (data, spare): (&D, &D::Spare),
    range: Range<usize>,
    room: usize,
    order: &impl Order<D::Item>,
    bits: u32,
) -> Result<(), BadIndex> {
    let (start, len) = (range.start, range.len());
    // SAFETY: the caller's promise.
    unsafe {
        if len < LEAST_COUNTED {
            return merging::sort((data, spare), range, room, order, false);
        }
        let bits = Survey::of(data, range.clone(), order, bits)?.unsorted_bits();
        if bits == 0 {
            return Ok(());
        }
        let digits = digits_to_take(bits, len, size_of::<D::Item>());
        let low = bits.saturating_sub(8 * digits as u32);
        let mut counts = [[0; BINS]; MOST_DIGITS_AT_ONCE];
        count(data, range.clone(), order, low, &mut counts[..digits])?;

        let mut in_spare = false;
        for (counts, low) in counts[..digits].iter().zip((low..).step_by(8)) {
            if !counts.contains(&(len as u32)) {
                in_spare ^= match in_spare {
                    true => scatter(spare, room..room + len, data, start, order, low, counts)?,
                    false => scatter(data, range.clone(), spare, room, order, low, counts)?,
                };
            }
        }
        move_items((spare, room), (data, start), if in_spare { len } else { 0 })?;

        let mut run = start;
        while low > 0 && run < range.end {
            let (leading, mut end) = (bits_from(order, data.read(run)?, low), run + 1);
            while end < range.end && bits_from(order, data.read(end)?, low) == leading {
                end += 1;
            }
            if end > run + 1 {
                sort((data, spare), run..end, room, order, low)?;
            }
            run = end;
        }
    }
    Ok(())
}

fn digits_to_take(bits: u32, len: usize, item_bytes: usize) -> usize {
    let (all, enough) = (bits.div_ceil(8) as usize, (len.ilog2() + 4).div_ceil(8) as usize);
    if len * item_bytes > MOST_CACHED_BYTES {
        return 1;
    }
    // One more pass costs less than a search for ties.
    if all <= enough + 1 { all } else { enough }.min(MOST_DIGITS_AT_ONCE)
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
        // SAFETY: the caller's promise.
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
    // SAFETY: the caller's promise.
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
        // SAFETY: the caller's promise, and the place is held within the range.
        unsafe {
            let item = from.read(at)?;
            let place = &mut next[usize::from(bits_from(order, item, low) as u8)];
            let taken = std::mem::replace(place, *place + 1);
            append(to, start + taken.min(last) as usize, item);
        }
    }
    Ok(next[..BINS - 1] == starts[1..])
}
