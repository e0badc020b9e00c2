use impel_core::backend::{Sink, View};
use impel_core::kernel::{Argument, Named};
use impel_core::view::discard;
use impel_core::{BinaryOp, Result};

use super::plan::{Bound, Plan};
use super::scan::arguments;
use super::tile::{seed, table_bytes};
use super::tuning::{
    ReduceTuning, Tuning, UNROLLING_BUDGET, copies_within_budget, power_of_two_within,
};
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::runtime::Call;

/// # Safety
/// As for `Backend::raw_reduce`.
pub unsafe fn reduce<V: View>(
    gpu: &CudaPar,
    input: &V,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<V::Item> {
    let (nowhere, seed) = (discard(), seed(init));
    let (bound, call) = bind(gpu, &arguments(input, &nowhere, op, &seed), true)?;
    // SAFETY: the kernel reads only the input, and gives one of its items.
    unsafe { bound.launch_for(gpu, Call { seeded: init.is_some(), ..call }) }
}

/// # Safety
/// As for `Backend::raw_reduce_into`.
pub unsafe fn reduce_into<V: View>(
    gpu: &CudaPar,
    input: &V,
    output: &impl Sink<Item = V::Item>,
    init: V::Item,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    let seed = seed(Some(init));
    let (bound, call) = bind(gpu, &arguments(input, output, op, &seed), false)?;
    // SAFETY: the kernel writes only the output's one place.
    unsafe { bound.launch(gpu, Call { seeded: true, ..call }) }
}

/// A warp merges up to 32 stripes.
const MAX_LEVELS: u32 = 5;

fn bind<'a>(
    gpu: &CudaPar,
    arguments: &[Named<'a>; 4],
    returns: bool,
) -> Result<(Bound<'a>, Call<'static>)> {
    let ([input, output, op, seed], Argument { len, item, .. }) = (*arguments, arguments[0].1);
    let arguments = [input, output, op, seed, ("LEVELS", Argument::number(0))];
    let bound = Bound::new(gpu, ReducePlan { returns }, &arguments)?;

    // Longer tiles cost less, as long as there are enough to keep the GPU busy to the end.
    let shortest_tiles = bound.kernel.require_blocks_for(len)?;
    let enough =
        tuning_for(Tuning::of(gpu), item.size()).tiles_each * gpu.queue().device.processors;
    let levels = (shortest_tiles / enough).max(1).ilog2().min(MAX_LEVELS);
    let tiles = shortest_tiles.div_ceil(1 << levels);
    let call = Call {
        len,
        blocks: Some(tiles),
        totals_bytes: table_bytes(tiles, item.size()),
        ..Call::default()
    };
    Ok((bound.with("LEVELS", Argument::number(levels as usize)), call))
}

fn tuning_for(tuning: &Tuning, item_bytes: usize) -> ReduceTuning {
    let mut it = if item_bytes > 64 { tuning.wide_reduce } else { tuning.reduce };
    static TUNE: std::sync::LazyLock<Vec<usize>> = std::sync::LazyLock::new(|| {
        std::env::var("TUNE")
            .unwrap_or_default()
            .split(',')
            .filter_map(|it| it.parse().ok())
            .collect()
    });
    if let [threads, row_bytes, tiles_each, min_blocks] = TUNE[..] {
        it = ReduceTuning { threads, row_bytes, tiles_each, min_blocks };
    }
    it
}

#[derive(Clone, PartialEq)]
struct ReducePlan {
    returns: bool,
}

impl Plan for ReducePlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        /// What is left of a row must fit in a warp, and its loads in a thread's registers.
        const MAX_ROW_LEN: usize = 32;
        const MAX_LOADED_BYTES: usize = 160;

        let (input, size) = (generator.view("Input"), generator.operand("COMBINE").size());
        let (tuning, weight) = (tuning_for(tuning, size), generator.cost("COMBINE").weight);
        let widest = input.buffers.iter().copied().max().unwrap_or(size);
        let fitting = (tuning.row_bytes / widest).min(MAX_LOADED_BYTES / input.bytes().max(1));
        let items = power_of_two_within(fitting.min(MAX_ROW_LEN))
            .min(copies_within_budget((input.weight + weight) / 4));

        generator.inline_up_to(input.weight.min(UNROLLING_BUDGET));
        generator.keep_in_registers(size);
        generator.min_blocks = tuning.min_blocks;
        generator.constant("SEGMENTED", false);
        generator.constant("ALWAYS_SAFE", false);
        generator
            .constant("LEVELS_UNROLLED", if copies_within_budget(weight) >= 64 { 5 } else { 1 });
        generator.constant("RETURNS", self.returns);
        generator.finish("reduce/reduce.cu", Shape { threads: tuning.threads, items })
    }
}
