//! Plans and launches `kernels/count_digits.cu` and `kernels/sweep_digit.cu`.

use impel_core::backend::{Backend, Order, Sequence, Sink, View};
use impel_core::internal::{Radix, Spare};
use impel_core::{ExecutionPolicy, Result};

use crate::CudaPar;
use crate::codegen::{Program, kernel_file};
use crate::runtime::Call;
use crate::sort::{Draft, SORT_FILES, Sides};
use crate::tuning::{SweepTuning, Tuning, copies_within_budget, power_of_two_within, run_len};

/// A tile of larger items would hold too few for each bin.
pub const MOST_ITEM_BYTES: usize = 40;
const BINS: usize = 256;
/// From this length, an entry of the look-back takes two words.
const LEAST_WIDE_LEN: usize = 1 << 30;
/// A tile is at least this many times the size of its entries, so scratch is within a tenth.
const LEAST_TILE_PER_ENTRIES: usize = 11;
/// It grows no further than this for their sake, or it would not fit every GPU's shared memory.
const MOST_GROWN_TILE_BYTES: usize = 44 << 10;

/// # Safety
/// As for `Backend::raw_sort`, with an order that has digits.
pub unsafe fn sort<D: View + Sink, O: Order<D::Item>>(
    gpu: &CudaPar,
    data: &D,
    order: &O,
) -> Result<()> {
    let (len, tuning, radix) = (data.len(), gpu.tuning(), O::RADIX.expect("the caller's promise"));
    let (is_short, entry_bytes) =
        (len <= tuning.short_sweep_len, if len < LEAST_WIDE_LEN { 4 } else { 8 });
    let long = if size_of::<D::Item>() > 4 { tuning.wide_sweep } else { tuning.sweep };
    let shape = if is_short { tuning.short_sweep } else { long };
    // SAFETY: the caller's promise; the arguments are in the order of the traces, and a sweep writes
    // every spare item before the next reads any.
    gpu.raw_as_one_call(|gpu| unsafe {
        let spare = Spare::<D>::new(gpu, len)?;
        let sides = Sides::of_sort(data, &*spare, order);
        let words = || sides.trace().buffer::<u64>("Tallies");
        let count = gpu.kernel(0, &|| plan_count(tuning, words().draft()?, radix))?;
        let sweep = gpu.kernel(entry_bytes + usize::from(is_short), &|| {
            let entries = if entry_bytes == 4 {
                words().buffer::<u32>("Entries")
            } else {
                words().buffer::<u64>("Entries")
            };
            plan_sweep(shape, entries.number("DIGIT").draft()?, radix, entry_bytes)
        })?;

        // The entries follow the tallies, so that one call zeroes both.
        let (tallies, entries) =
            ((1 + radix.bytes) * BINS, (shape.window + sweep.require_room_for(len)?) * BINS);
        let mut words = gpu.vector::<u64>(tallies + entries * entry_bytes / 8)?;
        let (tallies, entries) = words.split_at_mut(tallies);
        let mut arguments = sides.arguments();
        tallies.visit(&mut arguments);
        let blocks = count_blocks(gpu, len, count.tile_len, copies(tuning, radix));
        gpu.launch(count, &arguments, Call { len, blocks: Some(blocks), ..Call::default() })?;

        entries.visit(&mut arguments);
        // An odd number of digits needs one more launch, to bring the items back.
        (0..radix.bytes.next_multiple_of(2)).try_for_each(|digit| {
            gpu.launch(sweep, &arguments.and(&digit), Call { len, ..Call::default() })
        })
    })
}

/// The size of one copy of a block's counts.
fn copy_bytes(radix: Radix) -> usize {
    radix.bytes.div_ceil(2) * BINS * 4
}

fn copies(tuning: &Tuning, radix: Radix) -> usize {
    power_of_two_within(tuning.count_bytes / copy_bytes(radix)).min(32)
}

/// Whole waves of blocks, and enough of them that no copy of a count passes 16 bits.
fn count_blocks(gpu: &CudaPar, len: usize, tile_len: usize, copies: usize) -> usize {
    let (tiles, most_each) = (len.div_ceil(tile_len), usize::from(u16::MAX) * copies / tile_len);
    tiles.div_ceil(most_each).next_multiple_of(2 * gpu.queue().device.processors).min(tiles)
}

fn finish(
    draft: Draft,
    radix: Radix,
    name: &'static str,
    (threads, items): (usize, usize),
    own: &[&str],
) -> Result<Program> {
    let Draft { mut generator, key, .. } = draft;
    generator.constant("DIGITS", radix.bytes);
    generator.constant("DESCENDING", radix.descending);
    generator.scalars_of_result(key);
    generator.finish(
        name,
        threads,
        items,
        &[&SORT_FILES[..], &[kernel_file!("digits.cuh")], own].concat(),
    )
}

fn plan_count(tuning: &Tuning, mut draft: Draft, radix: Radix) -> Result<Program> {
    let Draft { generator, data, key, .. } = &mut draft;
    let (copies, weight) =
        (copies(tuning, radix), 2 * generator.cost(*key).weight + 4 * radix.bytes);
    let items = power_of_two_within(64 / data.item.size().max(4)).min(copies_within_budget(weight));
    generator.constant("COPIES", copies);
    generator.constant("RUN", run_len(&[data]).min(items));
    generator.shared_bytes = copies * copy_bytes(radix) + 4;
    finish(
        draft,
        radix,
        "count_digits",
        (tuning.count_threads, items),
        &[kernel_file!("count_digits.cu")],
    )
}

fn plan_sweep(
    tuning: SweepTuning,
    mut draft: Draft,
    radix: Radix,
    entry_bytes: usize,
) -> Result<Program> {
    let Draft { generator, data, key, .. } = &mut draft;
    let (threads, size) = (tuning.threads, data.item.size());
    // Each buffer's part of an item takes a register, however small it is.
    let fitting = tuning.row_bytes / size.next_multiple_of(4).max(4 * data.buffers.len());
    let least = (LEAST_TILE_PER_ENTRIES * BINS * entry_bytes)
        .div_ceil(threads * data.bytes().min(size))
        .min(MOST_GROWN_TILE_BYTES / (threads * size));
    let cost = generator.cost(*key);
    let items = fitting.min(copies_within_budget(cost.weight)).max(least);
    generator.constant("KEY_MAY_WAVER", cost.may_waver);
    generator.least_blocks = if items <= fitting { tuning.least_blocks } else { 1 };
    generator.constant("WINDOW", tuning.window);
    generator.constant("PREFETCH_TILES", tuning.prefetch_bytes / (threads * items * size));
    generator.shared_bytes =
        threads * items * size + threads / 32 * BINS * 4 + (BINS + 16) * entry_bytes + 32;
    let own =
        [kernel_file!("ticket.cuh"), kernel_file!("ranking.cuh"), kernel_file!("sweep_digit.cu")];
    finish(draft, radix, "sweep_digit", (threads, items), &own)
}
