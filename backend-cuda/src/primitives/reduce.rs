use std::ops::RangeInclusive;

use impel_core::backend::{Sink, View};
use impel_core::kernel::ir::{BinOp, ScalarTy, Ty};
use impel_core::kernel::{Argument, Named};
use impel_core::view::discard;
use impel_core::{BinaryOp, Result};

use super::plan::{Bound, Plan};
use super::scan::arguments;
use super::tile::{self, Heads, plan_tile, seed, table_bytes};
use super::tuning::{
    ReduceTuning, Tuning, UNROLLING_BUDGET, copies_within_budget, power_of_two_within,
};
use crate::CudaPar;
use crate::codegen::{Generator, MAX_REGISTER_BYTES, Program, Shape};
use crate::runtime::Call;

/// # Safety
/// As for `Backend::raw_reduce`.
pub unsafe fn reduce<V: View, F: BinaryOp<V::Item>>(
    gpu: &CudaPar,
    input: &V,
    init: Option<V::Item>,
    op: &F,
) -> Result<V::Item> {
    let (nowhere, seed) = (discard(), seed(init));
    let (bound, call) = bind(gpu, &arguments(input, &nowhere, op, &seed), true, F::FIELDWISE)?;
    // SAFETY: the kernel reads only the input, and gives one of its items.
    unsafe { bound.launch_for(gpu, Call { seeded: init.is_some(), ..call }) }
}

/// # Safety
/// As for `Backend::raw_reduce_into`.
pub unsafe fn reduce_into<V: View, F: BinaryOp<V::Item>>(
    gpu: &CudaPar,
    input: &V,
    output: &impl Sink<Item = V::Item>,
    init: V::Item,
    op: &F,
) -> Result<()> {
    let seed = seed(Some(init));
    let (bound, call) = bind(gpu, &arguments(input, output, op, &seed), false, F::FIELDWISE)?;
    // SAFETY: the kernel writes only the output's one place.
    unsafe { bound.launch(gpu, Call { seeded: true, ..call }) }
}

/// A warp merges up to 32 stripes.
const MAX_LEVELS: u32 = 5;
/// Items of these sizes fill a thread's registers, and those of 32 lanes would overflow the cache.
const BY_COLUMNS_BYTES: RangeInclusive<usize> = 65..=MAX_REGISTER_BYTES;

fn bind<'a>(
    gpu: &CudaPar,
    arguments: &[Named<'a>; 4],
    returns: bool,
    fieldwise: Option<BinOp>,
) -> Result<(Bound<'a>, Call<'static>)> {
    let ([input, output, op, seed], Argument { len, item, .. }) = (*arguments, arguments[0].1);
    let arguments = [input, output, op, seed, ("LEVELS", Argument::number(0))];
    let in_rows = item.size() > 8 || len <= Tuning::of(gpu).short_reduce_bytes / item.size();
    let bound = Bound::new(gpu, ReducePlan { returns, fieldwise, in_rows }, &arguments)?;
    if !in_rows {
        let call = tile::call(bound.kernel, len, item, Heads::Nowhere);
        return Ok((bound, call));
    }
    let tuning = row_tuning(Tuning::of(gpu), item.size());

    // Longer tiles cost less, as long as there are enough to keep the GPU busy to the end.
    let shortest_tiles = bound.kernel.require_blocks_for(len)?;
    let enough = tuning.tiles_each * gpu.queue().device.processors;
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

fn row_tuning(tuning: &Tuning, item_bytes: usize) -> ReduceTuning {
    tuning.reduce_rows[[8, 64].partition_point(|&most| most < item_bytes)]
}

#[derive(Clone, PartialEq)]
struct ReducePlan {
    returns: bool,
    fieldwise: Option<BinOp>,
    /// Whether lanes hold their rows in registers. Only a long input of narrow items gains from shared memory.
    in_rows: bool,
}

/// The one type of scalar that fills an item.
fn only_scalar(ty: &Ty) -> Option<ScalarTy> {
    if let Ty::Scalar(scalar) = *ty {
        return Some(scalar);
    }
    ty.parts().map(|(_, part)| only_scalar(part)).reduce(|a, b| a.filter(|_| a == b))?
}

impl Plan for ReducePlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        generator.constant("RETURNS", self.returns);
        generator.tells_host = true;
        if self.in_rows {
            let tuning = row_tuning(tuning, generator.operand("COMBINE").size());
            return self.row_program(generator, tuning);
        }
        let shape = plan_tile(&mut generator, tuning.reduce, Heads::Nowhere, false);
        generator.finish("reduce/reduce.cu", shape)
    }
}

impl ReducePlan {
    fn row_program(&self, mut generator: Generator, tuning: ReduceTuning) -> Result<Program> {
        /// What is left of a row must fit in a warp, and its loads in a thread's registers.
        const MAX_ROW_LEN: usize = 32;
        const MAX_LOADED_BYTES: usize = 160;
        const MAX_SHARED_BYTES: usize = 47 << 10;

        let (input, size) = (generator.view("Input"), generator.operand("COMBINE").size());
        let weight = generator.cost("COMBINE").weight;
        let widest = input.buffers.iter().copied().max().unwrap_or(size);
        let fitting = (tuning.row_bytes / widest).min(MAX_LOADED_BYTES / input.bytes().max(1));
        let items = power_of_two_within(fitting.min(MAX_ROW_LEN))
            .min(copies_within_budget((input.weight + weight) / 4));

        generator.inline_up_to(UNROLLING_BUDGET / 4);
        generator.keep_in_registers(size);

        generator.constant("SEGMENTED", false);
        generator.constant("ALWAYS_SAFE", false);
        generator
            .constant("LEVELS_UNROLLED", if copies_within_budget(weight) >= 64 { 5 } else { 1 });
        generator.constant("MAX_LEVELS", MAX_LEVELS);

        let field =
            only_scalar(generator.operand("COMBINE")).filter(|_| BY_COLUMNS_BYTES.contains(&size));
        let mut threads = tuning.threads;
        if let Some((op, field)) = self.fieldwise.zip(field.filter(|field| field.size() >= 4)) {
            generator.field_operator(op, field);
            generator.part("reduce/columns.cuh");
            // Each warp has its columns with their gaps, an item for each level, and its total.
            let items_each = 32 + 16 / field.size() + MAX_LEVELS as usize + 2;
            threads = threads.min(32 * power_of_two_within(MAX_SHARED_BYTES / (items_each * size)));
        } else {
            generator.part("reduce/butterfly.cuh");
        }
        generator.finish("reduce/reduce_rows.cu", Shape { threads, items })
    }
}
