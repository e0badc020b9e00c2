//! Sorts a short row by counting the keys that go before each, which takes vector comparisons and no branch.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::Range;

use crate::Result;
use crate::error::BadIndex;
use crate::host::Workers;
use crate::host::loops::vectorised;
use crate::host::sort::bits::bits_of;
use crate::op::order::Order;
use crate::primitive::axis::derived_sort_rows;
use crate::view::{Sink, View};

/// From about here, sorting by digits is faster.
const MAX_WIDTH: usize = 128;
const MAX_ITEM_BYTES: usize = 64;
const LANES: usize = 16;
const TASK_LEN: usize = 1 << 14;

/// # Safety
/// As for `Backend::raw_sort_rows`.
pub unsafe fn sort_rows<V: View, O: Order<V::Item>>(
    workers: &impl Workers,
    input: &V,
    width: usize,
    output: &impl Sink<Item = V::Item>,
    kept: usize,
    order: &O,
) -> Result<()> {
    if const {
        matches!(O::RADIX, Some(radix) if radix.bytes <= 8)
            && size_of::<V::Item>() <= MAX_ITEM_BYTES
    } && width <= MAX_WIDTH
    {
        // SAFETY: a host backend has host access to its arguments, and each task has rows of its own.
        return unsafe {
            let rows_each = super::items_per_task(workers, input, TASK_LEN)?.div_ceil(width);
            workers.share_ranges(input.len() / width, rows_each, &|rows| {
                sort_each((input, width), (output, kept), rows, order)
            })
        };
    }
    derived_sort_rows(workers, input, width, output, kept, order)
}

/// Where each of a vector of keys belongs in the row's stable order. The vector starts at `first`.
#[inline(always)]
fn ranks<Word: Copy + Ord + From<bool> + std::ops::AddAssign>(
    row: &[Word],
    own: [Word; LANES],
    first: usize,
) -> [Word; LANES] {
    let (mut ranks, end) = ([Word::from(false); LANES], row.len().min(first + LANES));
    macro_rules! count {
        ($range:expr, |$key:ident, $at:pat_param, $lane:ident| $goes_before:expr) => {
            for ($at, &$key) in (0u32..).zip(&row[$range]) {
                // This keeps the lanes in one vector, where the compiler would vectorise across the row.
                black_box(());
                for $lane in 0..LANES {
                    ranks[$lane] += Word::from($goes_before);
                }
            }
        };
    }
    count!(..first, |key, _, lane| key <= own[lane]);
    count!(first..end, |key, at, lane| (key < own[lane]) | (key == own[lane]) & (at < lane as u32));
    count!(end.., |key, _, lane| key < own[lane]);
    ranks
}

vectorised! {
    /// It reads a whole row before it writes any of it.
    unsafe fn sort_each<V: View, S: Sink<Item = V::Item>, O: Order<V::Item>>(
        (input, width): (&V, usize), (output, kept): (&S, usize), rows: Range<usize>, order: &O,
    ) -> Result<(), BadIndex> {
        // In the narrowest words that hold the keys.
        macro_rules! in_words {
            ($Word:ty) => {{
                let (mut keys, mut items) = ([0; MAX_WIDTH + LANES], [MaybeUninit::uninit(); MAX_WIDTH]);
                let batch = MAX_WIDTH / width;
                for first_row in rows.clone().step_by(batch) {
                    let count = batch.min(rows.end - first_row);
                    // SAFETY: the caller has host access to the rows. A row's ranks are each number below the width once.
                    unsafe {
                        for (at, (key, item)) in keys.iter_mut().zip(&mut items[..count * width]).enumerate() {
                            *key = bits_of(order, *item.write(input.read(first_row * width + at)?)) as $Word;
                        }
                        for row in 0..count {
                            let (keys, items) = (&keys[row * width..], &items[row * width..][..width]);
                            for (first, own) in (0..width).step_by(LANES).zip(keys.as_chunks().0) {
                                for (rank, item) in ranks(&keys[..width], *own, first).into_iter().zip(&items[first..]) {
                                    if (rank as usize) < kept {
                                        output.write((first_row + row) * kept + rank as usize, item.assume_init());
                                    }
                                }
                            }
                        }
                    }
                }
            }};
        }
        if const { matches!(O::RADIX, Some(radix) if radix.bytes <= 4) } { in_words!(u32) } else { in_words!(u64) }
        Ok(())
    }
}
