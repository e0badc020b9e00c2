//! The shapes of kernels, as data. None of it can change a result.

use crate::codegen::ViewShape;

/// The shape of a kernel whose tiles look back.
#[derive(Clone, Copy, Debug)]
pub struct TileTuning {
    /// A power of two, from 32 to 1,024.
    pub threads: usize,
    /// The most bytes of items for each thread. With `threads`, at most 32 KiB.
    pub row_bytes: usize,
    /// The bytes that a thread has in flight while it loads its part of a tile.
    pub batch_bytes: usize,
    /// How far ahead of the tiles being read their input is asked into L2.
    pub prefetch_bytes: usize,
}

#[derive(Clone, Copy)]
pub struct Tuning {
    /// Inputs up to this size lie mostly in L2, and use `short_scan`.
    pub short_scan_bytes: usize,
    pub short_scan: TileTuning,
    pub scan: TileTuning,
    pub reduce: TileTuning,
    pub select: TileTuning,
    pub scan_runs: TileTuning,
    pub reduce_runs: TileTuning,
    pub reduce_segments: TileTuning,
    /// The threads of `scatter_reduce`, the bytes that each has in flight, and its blocks for each
    /// multiprocessor.
    pub fold_threads: usize,
    pub fold_bytes: usize,
    pub fold_blocks: usize,
    /// The threads of an element-wise kernel, and the bytes that each has in flight.
    pub stream_threads: usize,
    pub stream_bytes: usize,
}

const fn tile(
    threads: usize,
    row_bytes: usize,
    batch_bytes: usize,
    prefetch_bytes: usize,
) -> TileTuning {
    TileTuning { threads, row_bytes, batch_bytes, prefetch_bytes }
}

/// Not measured: chosen to fit the 64 KiB of shared memory and the small L2 of sm_75.
const DEFAULT: Tuning = Tuning {
    short_scan_bytes: 0,
    short_scan: tile(128, 128, 256, 0),
    scan: tile(128, 128, 256, 0),
    reduce: tile(256, 64, 256, 0),
    select: tile(128, 128, 128, 0),
    scan_runs: tile(128, 128, 128, 0),
    reduce_runs: tile(128, 128, 128, 0),
    reduce_segments: tile(128, 128, 128, 0),
    fold_threads: 512,
    fold_bytes: 32,
    fold_blocks: 2,
    stream_threads: 256,
    stream_bytes: 64,
};

/// Measured on an H100 with `cargo bench --bench peers`. For the long scan, rows of 128 bytes cost
/// 5%, no prefetch 7% and a prefetch of 4 MiB 2%. A prefetch only slows a reduction.
const HOPPER: Tuning = Tuning {
    short_scan_bytes: 64 << 20,
    short_scan: tile(256, 128, 256, 0),
    scan: tile(128, 256, 256, 3 << 19),
    reduce: tile(512, 64, 256, 0),
    select: tile(128, 256, 256, 3 << 19),
    scan_runs: tile(128, 256, 128, 3 << 19),
    reduce_runs: tile(128, 256, 128, 3 << 19),
    reduce_segments: tile(128, 256, 256, 3 << 19),
    fold_threads: 512,
    fold_bytes: 32,
    fold_blocks: 4,
    stream_threads: 256,
    stream_bytes: 32,
};

impl Tuning {
    pub fn is_short<T>(&self, len: usize) -> bool {
        len <= self.short_scan_bytes / size_of::<T>()
    }

    pub fn of(architecture: i32) -> &'static Self {
        if architecture / 10 == 9 { &HOPPER } else { &DEFAULT }
    }
}

/// The largest power of two that is at most `limit`, or 1.
pub fn power_of_two_within(limit: usize) -> usize {
    1 << limit.max(1).ilog2()
}

/// How many adjacent items a thread moves at once. The widest buffer moves in whole 16-byte
/// words, and a narrow one beside it in at least 4 bytes.
pub fn run_len(views: &[&ViewShape]) -> usize {
    const MOST_RUN_BYTES: usize = 64;
    let sizes = || views.iter().flat_map(|view| &view.buffers);
    let to_fill = |word: usize, size: &usize| word >> size.trailing_zeros().min(word.ilog2());
    let wide = sizes().map(|size| to_fill(16, size)).min().unwrap_or(1);
    let narrow = sizes().map(|size| to_fill(4, size)).max().unwrap_or(1);
    let largest =
        sizes().copied().chain(views.iter().map(|view| view.item.size())).max().unwrap_or(1);
    wide.max(narrow).min(power_of_two_within(MOST_RUN_BYTES / largest))
}

/// How many copies of code of this weight a thread may unroll, for a kernel to compile quickly.
pub fn copies_within_budget(weight: usize) -> usize {
    const BUDGET: usize = 512;
    power_of_two_within(BUDGET / weight.max(1))
}
