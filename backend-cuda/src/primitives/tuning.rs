//! The shapes of kernels, as data. None of it can change a result.

use crate::CudaPar;
use crate::codegen::ViewShape;

/// The shape of a kernel whose tiles look back.
#[derive(Clone, Copy, Debug)]
pub struct TileTuning {
    /// A power of two, from 32 to 1,024.
    pub threads: usize,
    /// The most bytes of items for each thread. With `threads`, at most 32 KiB, or 44 for a selection.
    pub row_bytes: usize,
    /// The bytes that a thread has in flight while it loads its part of a tile.
    pub batch_bytes: usize,
    /// How far ahead of the tiles being read their input is asked into L2.
    pub prefetch_bytes: usize,
    /// How many blocks a multiprocessor must have the registers for. Zero leaves it to the compiler.
    pub min_blocks: usize,
}

/// The shape of a reduction whose lanes hold their rows in registers.
#[derive(Clone, Copy, Debug)]
pub struct ReduceTuning {
    /// A power of two, from 32 to 1,024.
    pub threads: usize,
    /// The bytes that a thread loads at once from the input's widest buffer.
    pub row_bytes: usize,
    /// Tiles grow as long as each multiprocessor still gets this many.
    pub tiles_each: usize,
}

/// The shape of the kernel that totals the groups of a few places.
#[derive(Clone, Copy, Debug)]
pub struct GroupTuning {
    /// The bytes of registers in which each thread holds its items and their ranks.
    pub row_bytes: usize,
    /// For each multiprocessor.
    pub blocks: usize,
    /// The most for one block's groups.
    pub shared_bytes: usize,
    pub prefetches: bool,
}

/// The shape of a kernel that takes an array in boxes.
#[derive(Clone, Copy, Debug)]
pub struct BoxTuning {
    /// A power of two, from 32 to 1,024.
    pub threads: usize,
    /// The bytes of registers in which each thread holds its items.
    pub row_bytes: usize,
    pub min_blocks: usize,
}

/// The shape of a radix sort's sweep.
#[derive(Clone, Copy, Debug)]
pub struct SweepTuning {
    /// At least 256.
    pub threads: usize,
    /// The bytes of registers in which each thread holds its items.
    pub row_bytes: usize,
    /// How many tiles it looks back at with each read.
    pub window: usize,
    pub prefetch_bytes: usize,
    pub min_blocks: usize,
}

/// The shape of a kernel that merges in shared memory.
#[derive(Clone, Copy, Debug)]
pub struct MergeTuning {
    /// A power of two.
    pub threads: usize,
    pub row_bytes: usize,
    /// How many runs a pass merges: 2, 4 or 8. With 8, 2^28 items take six passes, and not sixteen.
    pub ways: usize,
    /// Whether each tile finds its own cuts, which spares a launch. It needs two ways.
    pub finds_cuts: bool,
    /// For each thread; at most 31.
    pub max_items: usize,
    pub prefetch_bytes: usize,
    pub min_blocks: usize,
}

#[derive(Clone, Copy)]
pub struct MergeShape {
    pub rows: usize,
    pub items: usize,
    ways: usize,
}

impl MergeTuning {
    /// For items of this size, whose comparison has this weight.
    pub fn shape(&self, size: usize, weight: usize) -> MergeShape {
        /// The tables of cuts and of long segments then stay within a tenth of the data.
        const MIN_TILE_BYTES: usize = 2048;
        let fitting = (self.row_bytes / size.max(4))
            .min(2 * UNROLLING_BUDGET / weight.max(1))
            .min(self.max_items)
            .max(MIN_TILE_BYTES.div_ceil(self.threads * size) | 1);
        let rows = self.threads.min(power_of_two_within(self.threads * self.row_bytes / size));
        MergeShape { rows, items: (fitting - 1) | 1, ways: self.ways }
    }
}

impl MergeShape {
    /// Each pair of a tile's pieces starts a row, so all but the last may leave one part empty.
    pub fn tile_len(&self) -> usize {
        (self.rows + 1 - self.ways / 2) * self.items
    }
}

pub struct Tuning {
    /// Inputs up to this size lie mostly in L2, and use `short_scan` for all but a plain reduction.
    pub short_scan_bytes: usize,
    pub short_scan: TileTuning,
    pub scan: TileTuning,
    pub reduce: TileTuning,
    /// For items of up to 8 bytes, up to 64, and more.
    pub reduce_rows: [ReduceTuning; 3],
    /// Narrow items use the first of those up to this size, and `reduce` past it.
    pub short_reduce_bytes: usize,
    pub select: TileTuning,
    /// For scans and reductions by key.
    pub runs: TileTuning,
    pub reduce_segments: TileTuning,
    /// For narrow items up to `searched_bytes`, and for all others. It holds twice its tile.
    pub fold_segments: [TileTuning; 2],
    /// Up to this size, each of its tiles searches the offsets itself.
    pub searched_bytes: usize,
    /// The threads of `scatter_reduce`, the bytes that each has in flight, and its blocks for each
    /// multiprocessor.
    pub fold_threads: usize,
    pub fold_bytes: usize,
    pub fold_blocks: usize,

    /// The most for a block's totals. More places share a cache.
    pub fold_shared_bytes: usize,
    /// For short groups, and for long ones.
    pub groups: [GroupTuning; 2],
    /// The threads of an element-wise kernel, and the bytes that each has in flight.
    pub stream_threads: usize,
    pub stream_bytes: usize,
    /// Up to this many items for each multiprocessor, it has a thread for each item.
    pub short_stream_len: usize,
    /// The threads that count a radix sort's digits, and the most shared memory for their counts.
    pub count_threads: usize,
    pub count_bytes: usize,
    /// Up to this many items, long tiles would leave multiprocessors idle.
    pub short_sweep_len: usize,
    pub short_sweep: SweepTuning,
    pub sweep: SweepTuning,
    /// For items of more than one word.
    pub wide_sweep: SweepTuning,
    /// Up to this size, keys that have digits are merged all the same.
    pub merged_bytes: usize,
    /// The most items whose first few are found by counting, and the most pairs of those and these.
    pub counted_len: usize,
    pub counted_pairs: usize,
    /// Sorts and merges of up to this size use `short_merge`.
    pub short_merge_bytes: usize,
    pub short_merge: MergeTuning,
    /// Larger items are merged two runs at a time, since a search of more would not fit in registers.
    pub many_ways_item_bytes: usize,
    pub merge_sort: MergeTuning,
    pub segment_sort: MergeTuning,
    pub merge: MergeTuning,
    pub sets: MergeTuning,
    pub reduce_along: BoxTuning,
    pub scan_along: BoxTuning,
    pub transpose: BoxTuning,
    /// The piece of each row that a box of long columns takes.
    pub box_width_bytes: usize,
    /// Rows of up to this width have their first items kept by one thread, however few the rows are.
    pub kept_width: usize,
}

const SMALL: TileTuning =
    TileTuning { threads: 128, row_bytes: 128, batch_bytes: 256, prefetch_bytes: 0, min_blocks: 0 };
const LARGE: TileTuning = TileTuning { row_bytes: 256, ..SMALL };
const REDUCE_ROWS: [ReduceTuning; 3] = [
    ReduceTuning { threads: 512, row_bytes: 32, tiles_each: 32 },
    ReduceTuning { threads: 256, row_bytes: 64, tiles_each: 32 },
    ReduceTuning { threads: 128, row_bytes: 32, tiles_each: 8 },
];
const SMALL_SWEEP: SweepTuning =
    SweepTuning { threads: 512, row_bytes: 64, window: 8, prefetch_bytes: 0, min_blocks: 2 };
const SMALL_MERGE: MergeTuning = MergeTuning {
    threads: 256,
    row_bytes: 64,
    ways: 2,
    finds_cuts: false,
    max_items: 31,
    prefetch_bytes: 0,
    min_blocks: 4,
};
const SHORT_MERGE: MergeTuning =
    MergeTuning { row_bytes: 96, finds_cuts: true, max_items: 9, min_blocks: 0, ..SMALL_MERGE };
const TREE: TileTuning = TileTuning { threads: 256, row_bytes: 64, ..SMALL };
const SMALL_MERGE_SORT: MergeTuning =
    MergeTuning { row_bytes: 96, ways: 4, min_blocks: 2, ..SMALL_MERGE };

/// Not measured: chosen to fit the 64 KiB of shared memory and the small L2 of sm_75.
const DEFAULT: Tuning = Tuning {
    short_scan_bytes: 0,
    short_scan: SMALL,
    scan: SMALL,
    reduce: TileTuning { threads: 256, row_bytes: 64, ..SMALL },
    reduce_rows: REDUCE_ROWS,
    short_reduce_bytes: 1 << 20,
    select: SMALL,
    runs: SMALL,
    reduce_segments: SMALL,
    fold_segments: [TREE; 2],
    searched_bytes: 1 << 20,
    fold_threads: 512,
    fold_bytes: 32,
    fold_blocks: 2,

    fold_shared_bytes: 32 << 10,
    groups: [
        GroupTuning { row_bytes: 96, blocks: 2, shared_bytes: 40 << 10, prefetches: false },
        GroupTuning { row_bytes: 96, blocks: 2, shared_bytes: 56 << 10, prefetches: false },
    ],
    stream_threads: 256,
    stream_bytes: 64,
    short_stream_len: 512,
    count_threads: 512,
    count_bytes: 32 << 10,
    short_sweep_len: 0,
    short_sweep: SMALL_SWEEP,
    sweep: SMALL_SWEEP,
    wide_sweep: SMALL_SWEEP,
    merged_bytes: 64 << 10,
    counted_len: 1 << 14,
    counted_pairs: 1 << 23,
    short_merge_bytes: 1 << 20,
    short_merge: SHORT_MERGE,
    many_ways_item_bytes: 32,
    merge_sort: SMALL_MERGE_SORT,
    segment_sort: SMALL_MERGE_SORT,
    merge: SMALL_MERGE,
    sets: SMALL_MERGE,
    reduce_along: BoxTuning { threads: 256, row_bytes: 128, min_blocks: 0 },
    scan_along: BoxTuning { threads: 256, row_bytes: 128, min_blocks: 3 },
    transpose: BoxTuning { threads: 256, row_bytes: 128, min_blocks: 0 },
    box_width_bytes: 128,
    kept_width: 64,
};

/// Measured on an H100 with `cargo bench --bench peers`.
const HOPPER: Tuning = Tuning {
    short_scan_bytes: 64 << 20,
    short_scan: TileTuning { threads: 256, ..SMALL },
    // Rows of 128 bytes cost 5%, no prefetch 7% and a prefetch of 4 MiB 2%.
    scan: TileTuning { prefetch_bytes: 3 << 19, ..LARGE },
    // A prefetch only slows it, and the kernel for wide items takes 3% longer over a dot product than Thrust.
    reduce: TileTuning { threads: 512, row_bytes: 64, ..SMALL },
    reduce_rows: REDUCE_ROWS,
    short_reduce_bytes: 16 << 20,
    // Rows of 256 bytes cost 3%, and no prefetch 4% more.
    select: TileTuning {
        row_bytes: 352,
        batch_bytes: 176,
        prefetch_bytes: 3 << 19,
        min_blocks: 5,
        ..LARGE
    },
    // A prefetch costs 7 to 15%, and six blocks with shorter batches 5%.
    runs: TileTuning { min_blocks: 5, ..LARGE },
    reduce_segments: LARGE,
    fold_segments: [
        TileTuning { row_bytes: 32, ..TREE },
        TileTuning { prefetch_bytes: 3 << 19, ..TREE },
    ],
    searched_bytes: 4 << 20,
    // Half the threads in twice the blocks cost 2%.
    fold_threads: 1024,
    fold_bytes: 64,
    fold_blocks: 1,
    fold_shared_bytes: 192 << 10,
    // A prefetch costs the first 10%, and saves the second 5%.
    groups: [
        GroupTuning { row_bytes: 208, blocks: 2, shared_bytes: 192 << 10, prefetches: false },
        GroupTuning { row_bytes: 160, blocks: 3, shared_bytes: 192 << 10, prefetches: true },
    ],
    stream_threads: 256,
    stream_bytes: 32,
    short_stream_len: 512,
    count_threads: 1024,
    count_bytes: 32 << 10,
    short_sweep_len: 1 << 22,
    // Most shapes lie within 5%.
    short_sweep: SweepTuning { window: 16, ..SMALL_SWEEP },
    // Long tiles matter most: half the length costs 15 to 25%.
    sweep: SweepTuning {
        threads: 256,
        row_bytes: 320,
        window: 4,
        prefetch_bytes: 4 << 20,
        min_blocks: 2,
    },
    // Two blocks with shorter tiles cost 6% on `u64`, and 17% on pairs.
    wide_sweep: SweepTuning {
        threads: 512,
        row_bytes: 352,
        window: 4,
        prefetch_bytes: 4 << 20,
        min_blocks: 1,
    },
    merged_bytes: 72 << 10,
    counted_len: 1 << 15,
    counted_pairs: 1 << 25,
    short_merge_bytes: 16 << 20,
    short_merge: SHORT_MERGE,
    // Four ways are as fast, and two cost 60%.
    merge_sort: MergeTuning { row_bytes: 184, ways: 8, min_blocks: 3, ..SMALL_MERGE },
    segment_sort: MergeTuning { min_blocks: 5, ..SMALL_MERGE_SORT },
    // A dozen shapes lie within 4%. A prefetch of 6 MiB costs 12%.
    merge: MergeTuning {
        threads: 512,
        row_bytes: 76,
        prefetch_bytes: 1 << 19,
        min_blocks: 3,
        ..SMALL_MERGE
    },
    sets: MergeTuning { row_bytes: 128, prefetch_bytes: 1 << 20, min_blocks: 5, ..SMALL_MERGE },
    // Twice the threads cost a fused map 3%. For scans along an axis, six other shapes were no better than the default.
    reduce_along: BoxTuning { threads: 128, ..DEFAULT.reduce_along },
    ..DEFAULT
};

impl Tuning {
    pub fn is_short(&self, len: usize, item_bytes: usize) -> bool {
        len <= self.short_scan_bytes / item_bytes
    }

    pub fn of(gpu: &CudaPar) -> &'static Self {
        if gpu.queue().device.architecture / 10 == 9 { &HOPPER } else { &DEFAULT }
    }
}

/// The largest power of two that is at most `limit`, or 1.
pub fn power_of_two_within(limit: usize) -> usize {
    1 << limit.max(1).ilog2()
}

/// How many adjacent items a thread moves at once. The widest buffer moves in whole 16-byte
/// words, and a narrow one beside it in at least 4 bytes.
pub fn run_len(views: &[&ViewShape]) -> usize {
    const MAX_RUN_BYTES: usize = 64;
    let sizes = || views.iter().flat_map(|view| &view.buffers);
    let to_fill = |word: usize, size: &usize| word >> size.trailing_zeros().min(word.ilog2());
    let wide = sizes().map(|size| to_fill(16, size)).min().unwrap_or(1);
    let narrow = sizes().map(|size| to_fill(4, size)).max().unwrap_or(1);
    let largest =
        sizes().copied().chain(views.iter().map(|view| view.item.size())).max().unwrap_or(1);
    wide.max(narrow).min(power_of_two_within(MAX_RUN_BYTES / largest))
}

/// The weight of all the copies of its operators that a thread may have.
pub const UNROLLING_BUDGET: usize = 512;

/// How many copies of code of this weight a thread may unroll, for a kernel to compile quickly.
pub fn copies_within_budget(weight: usize) -> usize {
    power_of_two_within(UNROLLING_BUDGET / weight.max(1))
}
