//! The innermost loops, written so that LLVM vectorises them for any simple operator.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::compress::Batch;
use super::run;
use super::sort::bits::{Mask, bits_of, key_mask};
use crate::error::BadIndex;
use crate::op::order::Order;
use crate::view::{Sink, View};
use crate::{BinaryOp, Element, IndexType, Op};

/// Compiles a function once for each instruction set, and picks among them at run time.
macro_rules! vectorised {
    ($($function:item)+) => {$(
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx512vbmi+avx2+fma+f16c+bmi1+bmi2+lzcnt+popcnt",
            "x86_64+avx2+fma+f16c+bmi1+bmi2+lzcnt+popcnt",
        ))]
        $function
    )+};
}

pub(super) use vectorised;

/// The multiplication gathers the low bits of eight bytes into the top one.
#[inline(always)]
fn to_bits(flags: &[u8; 64]) -> u64 {
    let pack = |bytes: &[u8; 8]| {
        (u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    u64::from_le_bytes(std::array::from_fn(|byte| pack(&flags.as_chunks().0[byte])))
}

/// Keeps a loop over wide items from being vectorised across them, by a gather for each field. The
/// fields of one item then share a vector.
#[inline(always)]
pub(super) fn take_wide_items_singly<T>() {
    if size_of::<T>() > 32 {
        std::hint::black_box(());
    }
}

pub(super) const MAX_GROUP_LEN: usize = 64;

vectorised! {
    /// Writes a range of the input to the output, from `first` on.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    pub(super) unsafe fn copy_to<V: View, O: Sink<Item = V::Item>>(
        input: &V,
        range: Range<usize>,
        output: &O,
        first: usize,
    ) -> Result<(), BadIndex> {
        for offset in 0..range.len() {
            // SAFETY: the caller has host access to the range, and to as many places from `first`.
            unsafe { output.write(first + offset, input.read(range.start + offset)?) };
        }
        Ok(())
    }

    /// Apart from `copy_to`, whose run-time test for overlap would pick its scalar loop.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    pub unsafe fn update<D: View + Sink, F: Op<(D::Item,), Output = D::Item>>(data: &D, op: &F, range: Range<usize>) -> Result<(), BadIndex> {
        for index in range {
            // SAFETY: the caller has host access to the range.
            unsafe { data.write(index, op.apply((data.read(index)?,))) };
        }
        Ok(())
    }

    /// A bit for each of up to 64 positions from `first`: whether the next one is a head.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    pub(super) unsafe fn mark_ends<V: View<Item = bool>>(heads: &V, first: usize, count: usize) -> Result<u64, BadIndex> {
        let mut flags = [0u8; 64];
        // SAFETY: the caller has host access to these flags. An addition that cannot wrap shows that it is
        // not the first.
        let read = |offset: usize| unsafe { heads.read(first.unchecked_add(1).unchecked_add(offset)) };
        if count == 64 {
            for (offset, flag) in flags.iter_mut().enumerate() {
                *flag = read(offset)?.into();
            }
        } else {
            (0..count).try_for_each(|offset| read(offset).map(|flag| flags[offset] = flag.into()))?;
        }
        Ok(to_bits(&flags))
    }

    /// Reads a batch of tagged items from `first`, and gives a bit for each tag.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    pub(super) unsafe fn read_tagged<T: Element, V: View<Item = (bool, T)>>(items: &V, first: usize, batch: &mut Batch<T>) -> Result<u64, BadIndex> {
        let mut flags = [0u8; 64];
        for (offset, (flag, place)) in flags.iter_mut().zip(batch).enumerate() {
            // SAFETY: the caller has host access to these items, so their positions do not wrap.
            let (keep, item) = unsafe { items.read(first.unchecked_add(offset))? };
            *flag = keep.into();
            place.write(item);
        }
        Ok(to_bits(&flags))
    }

    /// # Safety
    /// As for `run::fold`.
    pub(super) unsafe fn fold_run<V: View, F: BinaryOp<V::Item>>(
        values: &V,
        range: Range<usize>,
        before: Option<V::Item>,
        op: &F,
    ) -> Result<V::Item, BadIndex> {
        // SAFETY: the caller has host access to the range.
        unsafe { run::fold(values, range, before, op) }
    }

    /// The place of each move from `first` on, held to `beyond`. One that is not kept gets `u16::MAX`.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    pub(super) unsafe fn read_places<T, I: IndexType, V: View<Item = (bool, I, T)>>(
        moves: &V,
        first: usize,
        beyond: u16,
        places: &mut [u16],
    ) -> Result<(), BadIndex> {
        for (offset, place) in places.iter_mut().enumerate() {
            // SAFETY: the caller has host access to these moves, so their positions do not wrap.
            let (keep, index, _) = unsafe { moves.read(first.unchecked_add(offset))? };
            *place = if keep { index.__to_usize().min(beyond.into()) as u16 } else { u16::MAX };
        }
        Ok(())
    }

    /// Counts under 2^16 places, and passes over those that have no count.
    pub(super) fn count_places(places: &[u16], counts: &mut [usize]) {
        // Up to here, a pass of vector comparisons for each count beats one of additions in memory.
        const MAX_COMPARED: usize = 16;
        if counts.len() <= MAX_COMPARED {
            for (wanted, count) in (0..).zip(counts) {
                *count += usize::from(places.iter().map(|&it| u16::from(it == wanted)).sum::<u16>());
            }
        } else {
            for &place in places {
                *counts.get_mut(usize::from(place)).unwrap_or(&mut 0) += 1;
            }
        }
    }

    /// The total of a power of two of items, up to [`MAX_GROUP_LEN`].
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    pub(super) unsafe fn group_total<T: Element, F: BinaryOp<T>>(items: &[T], op: &F) -> T {
        let mut sums = [MaybeUninit::uninit(); MAX_GROUP_LEN / 8];
        let mut items = items;
        // SAFETY: the caller has host access to the operator, and only sums that are written are read.
        unsafe {
            let add = |a, b| op.apply((a, b));
            if items.len() >= 8 {
                for (sum, it) in sums.iter_mut().zip(items.as_chunks::<8>().0) {
                    take_wide_items_singly::<T>();
                    let left = add(add(it[0], it[1]), add(it[2], it[3]));
                    sum.write(add(left, add(add(it[4], it[5]), add(it[6], it[7]))));
                }
                items = sums[..items.len() / 8].assume_init_ref();
            }
            let four = |it: &[T]| add(add(it[0], it[1]), add(it[2], it[3]));
            match *items {
                [a] => a,
                [a, b] => add(a, b),
                [_, _, _, _] => four(items),
                _ => add(four(items), four(&items[4..])),
            }
        }
    }

    /// The bits in which any key of a range differs from the one before, and whether any is less.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access), also to the item before the range.
    pub(super) unsafe fn compare_neighbours<V: View, O: Order<V::Item>>(
        data: &V,
        range: Range<usize>,
        order: &O,
    ) -> Result<(Mask, bool), BadIndex> {
        // In the narrowest words that hold the keys, to fill a vector's lanes.
        macro_rules! in_words {
            ($Word:ty) => {{
                let (mut changes, mut descents): ($Word, $Word) = (0, 0);
                // SAFETY: the caller has host access to each item and the one before.
                let word = |at| unsafe { data.read(at).map(|item| bits_of(order, item) as $Word) };
                let mut own = word(range.start - 1)?;
                for at in range {
                    let before = std::mem::replace(&mut own, word(at)?);
                    changes |= before ^ own;
                    descents |= <$Word>::from(own < before);
                }
                Ok((changes as Mask, descents != 0))
            }};
        }
        if const { key_mask::<V::Item, O>() <= u32::MAX as Mask } {
            in_words!(u32)
        } else if const { key_mask::<V::Item, O>() <= u64::MAX as Mask } {
            in_words!(u64)
        } else {
            in_words!(u128)
        }
    }

    /// One level up the tree: combines the items from `first` in pairs, and if `KEEP`, keeps the
    /// left one of each.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access). With `KEEP`, `lefts` is as long as `sums`.
    pub(super) unsafe fn pair_up<const KEEP: bool, V: View, F: BinaryOp<V::Item>>(
        input: &V,
        first: usize,
        lefts: &mut [MaybeUninit<V::Item>],
        sums: &mut [MaybeUninit<V::Item>],
        op: &F,
    ) -> Result<(), BadIndex> {
        for (i, sum) in sums.iter_mut().enumerate() {
            take_wide_items_singly::<V::Item>();
            // SAFETY: the caller has host access to the pairs of items.
            unsafe {
                let (left, right) = (input.read(first + 2 * i)?, input.read(first + 2 * i + 1)?);
                if KEEP {
                    lefts.get_unchecked_mut(i).write(left);
                }
                sum.write(op.apply((left, right)));
            }
        }
        Ok(())
    }

    /// One level down the tree: writes the prefixes that end within each pair, from `first` on.
    /// `bounds` holds the prefix before each pair, and the one after the last.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    pub(super) unsafe fn pair_down<O: Sink, F: BinaryOp<O::Item>>(
        bounds: &[O::Item],
        lefts: &[O::Item],
        output: &O,
        first: usize,
        op: &F,
    ) {
        let (starts, ends) = (&bounds[..lefts.len()], &bounds[1..=lefts.len()]);
        for i in 0..lefts.len() {
            take_wide_items_singly::<O::Item>();
            // SAFETY: the caller has host access to two places for each pair.
            unsafe {
                output.write(first + 2 * i, op.apply((starts[i], lefts[i])));
                output.write(first + 2 * i + 1, ends[i]);
            }
        }
    }
}
