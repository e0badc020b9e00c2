//! One thread's radix sort. It sorts by as many of the leading digits as set most keys apart, from
//! the last of those up, and then sorts each run of keys that they leave tied.

use std::ops::Range;

use super::bits::{Field, Mask, Survey, bits_of, highest, key_mask};
use super::{merging, move_items};
use crate::error::BadIndex;
use crate::host::cache::prefetch_near;
use crate::memory::LINE_BYTES;
use crate::op::order::{By, Order};
use crate::ops::Less;
use crate::view::{Sink, View};

pub const BINS: usize = 256;
const MAX_DIGITS_AT_ONCE: usize = 6;
/// Fewer items than this do not repay the tables of counts.
const MIN_COUNTED: usize = 96;
/// From here on, it pays to see from the counts how far the digits set the keys apart.
const MIN_WEIGHED: usize = 1 << 10;
/// A longer range is first split by one digit, so that the rest of its passes stay in the cache.
const MAX_CACHED_BYTES: usize = 3 << 20;

/// Sorts a range of the data whose keys agree on all but the `open` bits, with the spare items from
/// `spare_start` on.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
pub unsafe fn sort<D: View + Sink, O: Order<D::Item>>(
    (data, spare): (&D, &D::Spare),
    range: Range<usize>,
    spare_start: usize,
    order: &O,
    open: Mask,
) -> Result<(), BadIndex> {
    // SAFETY: the caller has host access to the range and to as many spare items.
    unsafe {
        if range.len() < MIN_COUNTED {
            // A tuple or an array is compared with a branch for each scalar, and its bits with none.
            return if const { size_of::<O::Key>() > align_of::<O::Key>() } {
                let by_bits = By(|item| bits_of(order, item), Less);
                merging::sort((data, spare), range, spare_start, &by_bits, false)
            } else {
                merging::sort((data, spare), range, spare_start, order, false)
            };
        }
        let unsorted = Survey::of(data, range.clone(), order, open)?.unsorted_bits();
        if unsorted == 0 {
            return Ok(());
        }
        if range.len() > MAX_CACHED_BYTES / size_of::<D::Item>() {
            return split((data, spare), range, spare_start, order, unsorted);
        }
        let rest = sort_by_leading((data, spare), range.clone(), spare_start, order, unsorted)?;

        let mut run = range.start;
        let leading = |at| Ok(bits_of(order, data.read(at)?) & (key_mask::<_, O>() & !rest));
        while rest != 0 && run < range.end {
            let (tied, mut end) = (leading(run)?, run + 1);
            while end < range.end && leading(end)? == tied {
                end += 1;
            }
            if end > run + 1 {
                sort((data, spare), run..end, spare_start, order, rest)?;
            }
            run = end;
        }
    }
    Ok(())
}

/// Sorts by enough of the `unsorted` bits to leave few ties, and gives the rest.
#[inline(never)]
unsafe fn sort_by_leading<D: View + Sink>(
    (data, spare): (&D, &D::Spare),
    range: Range<usize>,
    spare_start: usize,
    order: &impl Order<D::Item>,
    unsorted: Mask,
) -> Result<Mask, BadIndex> {
    let (start, len, mut in_spare) = (range.start, range.len(), false);
    let mut digits = Digits::new(unsorted);
    // SAFETY: the caller has host access to the range and to as many spare items.
    unsafe {
        digits.choose(len, &|field, counts| count(data, range.clone(), order, field, counts))?;
        for (&mask, counts) in digits.masks.iter().zip(&digits.counts).take(digits.len).rev() {
            if !counts.contains(&(len as u32)) {
                let (field, spares) = (Field::new(mask), spare_start..spare_start + len);
                in_spare ^= match in_spare {
                    true => scatter(spare, spares, data, start, order, field, counts)?,
                    false => {
                        scatter(data, range.clone(), spare, spare_start, order, field, counts)?
                    }
                };
            }
        }
        move_items((spare, spare_start), (data, start), if in_spare { len } else { 0 })?;
    }
    Ok(digits.rest)
}

/// The digits of one round of passes, from the leading one down.
struct Digits {
    len: usize,
    masks: [Mask; MAX_DIGITS_AT_ONCE],
    counts: [[u32; BINS]; MAX_DIGITS_AT_ONCE],
    /// The unsorted bits below them.
    rest: Mask,
}

/// Counts the values of each byte of a field, of which the first table gets the highest.
type Count<'a> = dyn Fn(Field, &mut [[u32; BINS]]) -> Result<(), BadIndex> + 'a;

impl Digits {
    #[inline]
    fn new(rest: Mask) -> Self {
        let (masks, counts) = ([0; MAX_DIGITS_AT_ONCE], [[0; BINS]; MAX_DIGITS_AT_ONCE]);
        Self { len: 0, masks, counts, rest }
    }

    /// Takes as many as would set random keys apart, and more if their values prove uneven, as those of text do.
    #[inline]
    fn choose(&mut self, items: usize, count: &Count) -> Result<(), BadIndex> {
        let wanted = items.ilog2() + 4;
        self.take(wanted.div_ceil(8) as usize, count)?;
        if self.rest != 0 && items >= MIN_WEIGHED {
            let told: f32 = self.counts[..self.len].iter().map(|it| information(it, items)).sum();
            let lacking = wanted as f32 - told;
            // Digits that tell next to nothing are left to the runs of ties, whose surveys will skip them.
            if lacking > 2.0 && told > self.len as f32 {
                self.take((lacking / told * self.len as f32).round() as usize, count)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn take(&mut self, enough: usize, count: &Count) -> Result<(), BadIndex> {
        // One more pass costs less than a search for ties.
        let all = self.rest.count_ones().div_ceil(8) as usize;
        let more = if all <= enough + 1 { all } else { enough }.min(MAX_DIGITS_AT_ONCE - self.len);
        let (field, taken) =
            (Field::new(highest(self.rest, 8 * more as u32)), self.len..self.len + more);
        for (mask, below) in self.masks[taken.clone()].iter_mut().zip((0..more as u32).rev()) {
            *mask = highest(self.rest, (self.rest & field.mask()).count_ones() - 8 * below);
            self.rest &= !*mask;
        }
        self.len = taken.end;
        if more > 0 { count(field, &mut self.counts[taken]) } else { Ok(()) }
    }
}

/// How many random bits would leave two items tied as often as this digit does.
fn information(counts: &[u32; BINS], items: usize) -> f32 {
    let ties: u64 = counts.iter().map(|&count| u64::from(count) * u64::from(count)).sum();
    (items as f32 * items as f32 / ties as f32).log2()
}

/// Sorts a long range by its leading digit into the spare items, and then sorts each bin as it moves
/// it back, while that is in the cache.
unsafe fn split<D: View + Sink>(
    (data, spare): (&D, &D::Spare),
    range: Range<usize>,
    spare_start: usize,
    order: &impl Order<D::Item>,
    unsorted: Mask,
) -> Result<(), BadIndex> {
    let digit = Field::new(highest(unsorted, 8));
    let rest = unsorted & !digit.mask();
    // SAFETY: the caller has host access to both sides.
    unsafe {
        let bin_of = |item| digit.of(order, item) as u8;
        // Only an impure key leaves gaps in the copy. The data, still whole, then stays as it is.
        let starts = split_into(data, range.clone(), (spare, spare_start), bin_of)?;
        for &[start, end] in starts.iter().flat_map(|starts| starts.array_windows()) {
            move_items((spare, spare_start + start), (data, range.start + start), end - start)?;
            if rest != 0 {
                sort(
                    (data, spare),
                    range.start + start..range.start + end,
                    spare_start,
                    order,
                    rest,
                )?;
            }
        }
    }
    Ok(())
}

/// Copies a range, which is not empty, in the order of its bins. Gives where among the copies each starts and
/// the last ends, unless the items' bins have changed meanwhile and left gaps.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
pub unsafe fn split_into<V: View>(
    from: &V,
    range: Range<usize>,
    (to, first): (&impl Sink<Item = V::Item>, usize),
    bin_of: impl Fn(V::Item) -> u8,
) -> Result<Option<[usize; BINS + 1]>, BadIndex> {
    let (mut starts, last) = ([0; BINS + 1], range.len() - 1);
    // SAFETY: the caller has host access to both sides, and each place is held within the range.
    unsafe {
        for_each_with(from, range.clone(), &bin_of, |_, bin| {
            starts[usize::from(bin) + 1] += 1;
            Ok(())
        })?;
        (0..BINS).for_each(|bin| starts[bin + 1] += starts[bin]);
        let mut next = starts;
        for_each_with(from, range, &bin_of, |item, bin| {
            let place = &mut next[usize::from(bin)];
            append(to, first + last.min(std::mem::replace(place, *place + 1)), item);
            Ok(())
        })?;
        Ok((next[..BINS] == starts[1..]).then_some(starts))
    }
}

/// As [`Count`].
#[inline(never)]
unsafe fn count<D: View>(
    data: &D,
    range: Range<usize>,
    order: &impl Order<D::Item>,
    field: Field,
    counts: &mut [[u32; BINS]],
) -> Result<(), BadIndex> {
    // SAFETY: the caller has host access to the range.
    unsafe {
        for_each_with(
            data,
            range,
            |item| field.of(order, item),
            |_, digits| {
                for (counts, &digit) in
                    counts.iter_mut().rev().zip(&digits.to_le_bytes()[..MAX_DIGITS_AT_ONCE])
                {
                    counts[usize::from(digit)] += 1;
                }
                Ok(())
            },
        )
    }
}

/// Gives `take` each item of a range with its digit. It works out several digits first, since a processor
/// that has seen stores to a table of counts collide holds back every later load behind them.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(always)]
pub unsafe fn for_each_with<V: View, Digit>(
    from: &V,
    Range { mut start, end }: Range<usize>,
    digit_of: impl Fn(V::Item) -> Digit,
    mut take: impl FnMut(V::Item, Digit) -> Result<(), BadIndex>,
) -> Result<(), BadIndex> {
    // SAFETY: the caller has host access to the range.
    let read = |at| unsafe { from.read(at).map(|item| (item, digit_of(item))) };
    while const { size_of::<V::Item>() <= 16 } && end - start >= 4 {
        for (item, digit) in [read(start)?, read(start + 1)?, read(start + 2)?, read(start + 3)?] {
            take(item, digit)?;
        }
        start += 4;
    }
    (start..end).try_for_each(|at| read(at).and_then(|(item, digit)| take(item, digit)))
}

/// Writes the next item of a bin, and asks for the cache line where the one after will end. The processor would not
/// foresee that for so many bins.
///
/// # Safety
/// As for `Sink::write`.
#[inline(always)]
pub unsafe fn append<O: Sink>(to: &O, place: usize, item: O::Item) {
    // SAFETY: the caller has host access to the places that the counts give.
    unsafe { to.write(place, item) };
    match to.first_place() {
        Some(items) => prefetch_near(items.wrapping_add(place + 2).cast::<u8>().wrapping_sub(1)),
        None => to.prefetch(place + LINE_BYTES.div_ceil(size_of::<O::Item>()), 1),
    }
}

/// Copies the items in the order of one digit. Gives whether the digits were as counted, without
/// which the copy has gaps.
#[inline(never)]
unsafe fn scatter<V: View>(
    from: &V,
    range: Range<usize>,
    to: &impl Sink<Item = V::Item>,
    start: usize,
    order: &impl Order<V::Item>,
    digit: Field,
    counts: &[u32; BINS],
) -> Result<bool, BadIndex> {
    let (mut total, last) = (0, range.len() as u32 - 1);
    let starts = counts.map(|count| (total, total += count).0);
    let mut next = starts;
    // SAFETY: the caller has host access to both sides, and each place is held within the range.
    unsafe {
        for_each_with(
            from,
            range,
            |item| digit.of(order, item) as u8,
            |item, bin| {
                let place = &mut next[usize::from(bin)];
                let taken = std::mem::replace(place, *place + 1);
                append(to, start + taken.min(last) as usize, item);
                Ok(())
            },
        )?;
    }
    Ok(next[..BINS - 1] == starts[1..])
}
