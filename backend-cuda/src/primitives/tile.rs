//! Plans the tiles of `kernels/block/tile.cuh`, which scans and all but wide reductions share.

use std::alloc::Layout;

use impel_core::Element;
use impel_core::view::{Constant, constant};

use super::tuning::{TileTuning, copies_within_budget, power_of_two_within, run_len};
use crate::codegen::{Generator, MAX_MOVED_BYTES, Shape, ViewShape};
use crate::runtime::{Call, Kernel};

/// Larger items stay with their threads, and not in shared memory.
const MAX_STAGED_BYTES: usize = 128;
const UNSTAGED_THREADS: usize = 128;
/// With the padding of its rows, a tile must fit in 48 KiB of shared memory.
const MAX_TILE_BYTES: usize = 32 << 10;
/// A tile is at least this many times the size of its published total, so scratch is under 1%.
const MIN_TILE_PER_ENTRY: usize = 128;
/// Each of a batch's items may take a register, however small it is.
const MAX_BATCH_LEN: usize = 64;

/// Where a tile learns of the starts of segments.
#[derive(Clone, Copy, PartialEq)]
pub enum Heads {
    Nowhere,
    /// `Input` is tuples of a flag and an item.
    InInput,
    InOffsets,
}

/// The argument `Seed`. Without one it is zero, and goes unused.
pub fn seed<T: Element>(init: Option<T>) -> Constant<T> {
    // SAFETY: zero bytes are a valid element.
    constant(init.unwrap_or(unsafe { std::mem::zeroed() }), 1)
}

/// The call of a kernel on these tiles, over `len` items.
pub fn call(kernel: &Kernel, len: usize, item: Layout, heads: Heads) -> Call<'static> {
    let total_bytes = if heads == Heads::Nowhere {
        item.size()
    } else {
        flagged_bytes(item.size(), item.align())
    };
    Call {
        len,
        totals_bytes: table_bytes(len.div_ceil(kernel.tile_len), total_bytes),
        ..Call::default()
    }
}

/// The size of the table of `kernels/block/counts.cuh`.
pub fn counts_bytes(kernel: &Kernel, len: usize) -> usize {
    table_bytes(len.div_ceil(kernel.tile_len), size_of::<u64>())
}

/// The size of a table of `kernels/block/look_back.cuh`.
pub fn table_bytes(tiles: usize, total_bytes: usize) -> usize {
    let levels = std::iter::successors(Some(tiles), |&entries| Some(entries.div_ceil(32)));
    levels
        .take_while(|&entries| entries > 1)
        .sum::<usize>()
        .saturating_mul(entry_bytes(total_bytes))
}

pub fn entry_bytes(total_bytes: usize) -> usize {
    8 * total_bytes.div_ceil(4)
}

/// The size of `Flagged` in `kernels/block/node.cuh`.
fn flagged_bytes(size: usize, align: usize) -> usize {
    (size.next_multiple_of(4) + 4).next_multiple_of(align)
}

/// How a warp reads its chunk of `Input`, for items of `size` that wait in shared memory if they
/// fit. `fit` turns the items that a thread has room for into the number that it takes,
/// given the longest batch.
pub fn plan_reading(
    generator: &mut Generator,
    tuning: TileTuning,
    input: &ViewShape,
    size: usize,
    fit: impl Fn(Shape, usize) -> usize,
) -> Shape {
    let staged = size <= MAX_STAGED_BYTES;
    let max_threads =
        if staged { power_of_two_within(MAX_TILE_BYTES / (2 * size)) } else { UNSTAGED_THREADS };
    let threads = tuning.threads.min(max_threads);
    let max_batch = (tuning.batch_bytes / input.bytes().max(1))
        .min(copies_within_budget(input.weight))
        .min(MAX_BATCH_LEN);
    let items = fit(
        Shape { threads, items: if staged { (tuning.row_bytes / size).max(1) } else { 1 } },
        max_batch.max(1),
    );
    let input_run = run_len(&[input]).min(power_of_two_within(items));
    let items = items / input_run * input_run;
    let mut batches = (1..=max_batch / input_run).map(|runs| runs * input_run);
    let batch = batches.rfind(|&batch| items.is_multiple_of(batch)).unwrap_or(input_run);
    let tiles_ahead = tuning.prefetch_bytes.checked_div(threads * items * input.bytes());

    generator.min_blocks = if staged { tuning.min_blocks } else { 0 };
    generator.constant("STAGED", staged);
    generator.constant("INPUT_RUN", input_run);
    generator.constant("BATCH", batch);
    generator.constant("PREFETCH_TILES", tiles_ahead.unwrap_or(0));
    Shape { threads, items }
}

/// Shapes a tile that reads `Input` and has the operator `COMBINE`. `unrolls_groups` suits a kernel in
/// which every tile sweeps down.
pub fn plan_tile(
    generator: &mut Generator,
    tuning: TileTuning,
    heads: Heads,
    unrolls_groups: bool,
) -> Shape {
    let (input, item) = (&generator.view("Input"), generator.operand("COMBINE").clone());
    // A call would pass its operands through memory, at up to fifteen times the cost.
    if item.size() <= MAX_MOVED_BYTES {
        generator.keep_in_registers(item.size());
    }
    let (size, cost, segmented) = (item.size(), generator.cost("COMBINE"), heads != Heads::Nowhere);
    // A row's heads are the bits of one word.
    let longest_group = if size == 1 && !segmented { 16 } else { 8 };
    let total_bytes = if segmented { flagged_bytes(size, item.align()) } else { size };
    // The flag may add a little, but must not double the tile.
    let min_tile_bytes = MIN_TILE_PER_ENTRY * entry_bytes(total_bytes.min(size.max(8)));
    let shape = plan_reading(generator, tuning, input, size, |space, _| {
        let min_items = min_tile_bytes.div_ceil(size * space.threads).next_power_of_two();
        let items =
            power_of_two_within(space.items).min(longest_group * longest_group).max(min_items);
        let fitting = power_of_two_within(MAX_TILE_BYTES / (size * space.threads));
        if size <= MAX_STAGED_BYTES { items.min(fitting) } else { items }
    });
    let group = power_of_two_within(MAX_STAGED_BYTES / size).min(longest_group).min(shape.items);

    let unrolled = |times: usize, copies: usize| {
        if copies_within_budget(cost.weight) >= copies { times } else { 1 }
    };
    generator.constant("GROUP", group);
    generator.constant("SEGMENTED", segmented);
    generator.constant("FLAGGED_INPUT", heads == Heads::InInput);
    generator.constant("ALWAYS_SAFE", cost.always_safe && cost.is_inlined);
    generator.constant("LEVELS_UNROLLED", unrolled(5, 64));
    generator
        .constant("GROUPS_UNROLLED", if unrolls_groups { unrolled(8, 4 * shape.items) } else { 1 });
    shape
}
