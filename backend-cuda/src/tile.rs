//! Plans the tiles of `kernels/tile.cuh`, which scans and reductions of every kind share.

use impel_core::ir::{FunctionId, Ty};

use crate::codegen::{Generator, ViewShape, kernel_file};
use crate::tuning::{TileTuning, copies_within_budget, power_of_two_within, run_len};

/// Larger items stay with their threads, and not in shared memory.
const MOST_STAGED_BYTES: usize = 128;
const UNSTAGED_THREADS: usize = 128;
/// With the padding of its rows, a tile must fit in 48 KiB of shared memory.
const MOST_TILE_BYTES: usize = 32 << 10;
/// A tile is at least this many times the size of its published total, so scratch is under 1%.
const LEAST_TILE_PER_ENTRY: usize = 128;
/// Each of a batch's items may take a register, however small it is.
const MOST_BATCH_LEN: usize = 64;

/// What every kernel that looks back is built on.
pub const LOOK_BACK_FILES: [&str; 4] = [
    kernel_file!("warp.cuh"),
    kernel_file!("tree.cuh"),
    kernel_file!("ticket.cuh"),
    kernel_file!("look_back.cuh"),
];
const TILE_FILES: [&str; 2] = [kernel_file!("node.cuh"), kernel_file!("tile.cuh")];

/// Where a tile learns of the starts of segments.
#[derive(Clone, Copy, PartialEq)]
pub enum Heads {
    Nowhere,
    /// `Input` is tuples of a flag and an item.
    InInput,
    InOffsets,
}

/// The threads of a block, and the items of each.
#[derive(Clone, Copy)]
pub struct Shape {
    pub threads: usize,
    pub items: usize,
}

/// The size of a table of `kernels/look_back.cuh`.
pub fn table_bytes(tiles: usize, total_bytes: usize) -> usize {
    let levels = std::iter::successors(Some(tiles), |&entries| Some(entries.div_ceil(32)));
    levels
        .take_while(|&entries| entries > 1)
        .sum::<usize>()
        .saturating_mul(entry_bytes(total_bytes))
}

fn entry_bytes(total_bytes: usize) -> usize {
    8 * total_bytes.div_ceil(4)
}

/// The size of `Flagged` in `kernels/node.cuh`.
pub fn flagged_bytes(size: usize, align: usize) -> usize {
    (size.next_multiple_of(4) + 4).next_multiple_of(align)
}

/// How a warp reads its stretch of `Input`, for items of `size` that wait in shared memory if they
/// fit. `fit` turns the items that a thread has room for into the number that it takes.
pub fn plan_reading(
    generator: &mut Generator,
    tuning: TileTuning,
    input: &ViewShape,
    size: usize,
    fit: impl Fn(Shape) -> usize,
) -> Shape {
    let staged = size <= MOST_STAGED_BYTES;
    let most_threads =
        if staged { power_of_two_within(MOST_TILE_BYTES / (2 * size)) } else { UNSTAGED_THREADS };
    let threads = tuning.threads.min(most_threads);
    let items =
        fit(Shape { threads, items: if staged { (tuning.row_bytes / size).max(1) } else { 1 } });
    let input_run = run_len(&[input]).min(power_of_two_within(items));
    let most_batch = (tuning.batch_bytes / input.bytes().max(1))
        .min(copies_within_budget(input.weight))
        .min(MOST_BATCH_LEN);
    let items = items / input_run * input_run;
    let mut batches = (1..=most_batch / input_run).map(|runs| runs * input_run);
    let batch = batches.rfind(|&batch| items.is_multiple_of(batch)).unwrap_or(input_run);
    let tiles_ahead = tuning.prefetch_bytes.checked_div(threads * items * input.bytes());

    generator.least_blocks = if staged { tuning.least_blocks } else { 0 };
    generator.constant("STAGED", staged);
    generator.constant("INPUT_RUN", input_run);
    generator.constant("BATCH", batch);
    generator.constant("PREFETCH_TILES", tiles_ahead.unwrap_or(0));
    Shape { threads, items }
}

/// Defines all that `tile.cuh` needs but the views. `unrolls_groups` suits a kernel in which every
/// tile descends.
pub fn plan_tile(
    generator: &mut Generator,
    tuning: TileTuning,
    (input, item): (&ViewShape, &Ty),
    heads: Heads,
    op: FunctionId,
    unrolls_groups: bool,
) -> Shape {
    generator.operator(op);
    let (size, cost, segmented) = (item.size(), generator.cost(op), heads != Heads::Nowhere);
    // A row's heads are the bits of one word.
    let longest_group = if size == 1 && !segmented { 16 } else { 8 };
    let total_bytes = if segmented { flagged_bytes(size, item.align()) } else { size };
    // The flag may add a little, but must not double the tile.
    let least_tile_bytes = LEAST_TILE_PER_ENTRY * entry_bytes(total_bytes.min(size.max(8)));
    let shape = plan_reading(generator, tuning, input, size, |room| {
        let least_items = least_tile_bytes.div_ceil(size * room.threads).next_power_of_two();
        let items =
            power_of_two_within(room.items).min(longest_group * longest_group).max(least_items);
        let fitting = power_of_two_within(MOST_TILE_BYTES / (size * room.threads));
        if size <= MOST_STAGED_BYTES { items.min(fitting) } else { items }
    });
    let group = power_of_two_within(MOST_STAGED_BYTES / size).min(longest_group).min(shape.items);

    let unrolled = |times: usize, copies: usize| {
        if copies_within_budget(cost.weight) >= copies { times } else { 1 }
    };
    generator.constant("GROUP", group);
    generator.constant("SEGMENTED", segmented);
    generator.constant("FLAGGED_INPUT", heads == Heads::InInput);
    generator.constant("ALWAYS_SAFE", cost.always_safe && cost.is_inlined());
    generator.constant("LEVELS_UNROLLED", unrolled(5, 64));
    generator
        .constant("GROUPS_UNROLLED", if unrolls_groups { unrolled(8, 4 * shape.items) } else { 1 });
    shape
}

/// The sources of a kernel on such tiles, ending with its own.
pub fn tile_files<'a>(own: &[&'a str]) -> Vec<&'a str> {
    [&LOOK_BACK_FILES, &TILE_FILES[..], own].concat()
}
