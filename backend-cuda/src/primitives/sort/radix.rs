//! The radix sort.

use impel_core::backend::{Backend, Radix};
use impel_core::kernel::Argument;
use impel_core::{ExecutionPolicy, Result};

use super::Sort;
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::primitives::merge::plan_order;
use crate::primitives::plan::{Bound, Plan};
use crate::primitives::tuning::{
    SweepTuning, Tuning, copies_within_budget, power_of_two_within, run_len,
};
use crate::runtime::Call;

/// A tile of larger items would hold too few for each bin.
pub const MAX_ITEM_BYTES: usize = 40;
const BINS: usize = 256;
/// From this length, an entry of the look-back takes two words.
const MIN_WIDE_LEN: usize = 1 << 30;
/// A tile is at least this many times the size of its entries, so scratch is within a tenth.
const MIN_TILE_PER_ENTRIES: usize = 11;
/// It grows no further than this for their sake, or it would not fit every GPU's shared memory.
const MAX_GROWN_TILE_BYTES: usize = 44 << 10;

/// # Safety
/// As for `Backend::raw_sort`, with an order that has digits.
pub unsafe fn sort(gpu: &CudaPar, sort: &Sort, radix: Radix) -> Result<()> {
    let (len, tuning) = (sort.data.len, Tuning::of(gpu));
    let (is_short, is_wide) = (len <= tuning.short_sweep_len, len >= MIN_WIDE_LEN);
    let plan = SweepPlan { radix, is_short, entry_bytes: if is_wide { 8 } else { 4 } };
    // SAFETY: a sweep writes every spare item before the next reads any. The vector holds the tallies and
    // then the entries, which do not overlap, and outlives the launches.
    gpu.raw_as_one_call(|gpu| unsafe {
        let spare = (sort.new_spare)(gpu, len)?;
        let no_entries =
            if is_wide { Argument::no_buffer::<u64>() } else { Argument::no_buffer::<u32>() };
        let own = [
            ("Tallies", Argument::no_buffer::<u64>()),
            ("Entries", no_entries),
            ("DIGIT", Argument::number(0)),
        ];
        let count = Bound::new(gpu, CountPlan(radix), &sort.arguments(&*spare, &own[..1]))?;
        let sweep = Bound::new(gpu, plan, &sort.arguments(&*spare, &own))?;

        // One allocation holds both tables, so that one call zeroes them.
        let (tallies, window) =
            ((1 + radix.bytes) * BINS, plan.tuning(tuning, sort.data.item.size()).window);
        let entries = (window + sweep.kernel.require_blocks_for(len)?) * BINS;
        let words = gpu.vector::<u64>(tallies + entries * plan.entry_bytes / 8)?;
        let entries = match words.ptr().add(tallies) {
            start if is_wide => Argument::buffer(start.as_mut_slice(entries)),
            start => Argument::buffer(start.cast::<u32>().as_mut_slice(entries)),
        };
        let tallies = Argument::buffer(words.ptr().as_mut_slice(tallies));

        let blocks = Some(count_blocks(gpu, len, count.kernel.tile_len, copies(tuning, radix)));
        count.with("Tallies", tallies).launch(gpu, Call { len, blocks, ..Call::default() })?;
        let sweep = sweep.with("Tallies", tallies).with("Entries", entries);
        // An odd number of digits needs one more launch, to bring the items back.
        (0..radix.bytes.next_multiple_of(2)).try_for_each(|digit| {
            sweep
                .clone()
                .with("DIGIT", Argument::number(digit))
                .launch(gpu, Call { len, ..Call::default() })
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
    let (tiles, max_each) = (len.div_ceil(tile_len), usize::from(u16::MAX) * copies / tile_len);
    tiles.div_ceil(max_each).next_multiple_of(2 * gpu.queue().device.processors).min(tiles)
}

/// Defines what `kernels/sort/digits.cuh` needs.
fn plan_digits(generator: &mut Generator, radix: Radix) {
    plan_order(generator);
    generator.constant("DIGITS", radix.bytes);
    generator.constant("DESCENDING", radix.descending);
    generator.scalars_of_result("KEY");
}

#[derive(Clone, PartialEq)]
struct CountPlan(Radix);

impl Plan for CountPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let (radix, data, copies) = (self.0, generator.view("Data"), copies(tuning, self.0));
        let weight = 2 * generator.cost("KEY").weight + 4 * radix.bytes;
        let items =
            power_of_two_within(64 / data.item.size().max(4)).min(copies_within_budget(weight));
        plan_digits(&mut generator, radix);
        generator.constant("COPIES", copies);
        generator.constant("RUN", run_len(&[&data]).min(items));
        generator.shared_bytes = copies * copy_bytes(radix) + 4;
        generator.finish("sort/count_digits.cu", Shape { threads: tuning.count_threads, items })
    }
}

#[derive(Clone, Copy, PartialEq)]
struct SweepPlan {
    radix: Radix,
    is_short: bool,
    entry_bytes: usize,
}

impl SweepPlan {
    fn tuning(&self, tuning: &Tuning, item_bytes: usize) -> SweepTuning {
        let long = if item_bytes > 4 { tuning.wide_sweep } else { tuning.sweep };
        if self.is_short { tuning.short_sweep } else { long }
    }
}

impl Plan for SweepPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let (data, key) = (generator.view("Data"), generator.cost("KEY"));
        let (size, tuning) = (data.item.size(), self.tuning(tuning, data.item.size()));
        let (threads, entry_bytes) = (tuning.threads, self.entry_bytes);
        // Each buffer's part of an item takes a register, however small it is.
        let fitting = tuning.row_bytes / size.next_multiple_of(4).max(4 * data.buffers.len());
        let min_items = (MIN_TILE_PER_ENTRIES * BINS * entry_bytes)
            .div_ceil(threads * data.bytes().min(size))
            .min(MAX_GROWN_TILE_BYTES / (threads * size));
        let items = fitting.min(copies_within_budget(key.weight)).max(min_items);
        plan_digits(&mut generator, self.radix);
        generator.constant("KEY_MAY_WAVER", key.may_give_nan);
        generator.constant("WINDOW", tuning.window);
        generator.constant("PREFETCH_TILES", tuning.prefetch_bytes / (threads * items * size));
        generator.min_blocks = if items <= fitting { tuning.min_blocks } else { 1 };
        generator.shared_bytes =
            threads * items * size + threads / 32 * BINS * 4 + (BINS + 16) * entry_bytes + 32;
        generator.finish("sort/sweep_digit.cu", Shape { threads, items })
    }
}
