use impel_core::backend::{Sink, View};
use impel_core::kernel::{Argument, FaultReport, Named};
use impel_core::{BinaryOp, Element, Result};

use super::offsets::{Check, offset_arguments};
use super::plan::{Bound, Plan};
use super::scan::{arguments, bind};
use super::tile::{self, Heads, plan_reading, plan_tile, seed};
use super::tuning::{Tuning, power_of_two_within};
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::runtime::Call;

/// # Safety
/// As for `Backend::raw_scan_segments`.
pub unsafe fn scan<T: Element>(
    gpu: &CudaPar,
    values: &impl View<Item = T>,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = T>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe {
        let offsets = Argument::view(offsets);
        let seed = seed(init);
        launch_scan(gpu, &arguments(values, output, op, &seed), offsets, init.is_some())
    }
}

unsafe fn launch_scan(
    gpu: &CudaPar,
    arguments: &[Named],
    offsets: Argument,
    exclusive: bool,
) -> Result<()> {
    let arguments = [arguments, &offset_arguments(offsets)].concat();
    let (bound, call) = bind(gpu, &arguments, Heads::InOffsets)?;
    let (past_end, chunk_len) = (Some(FaultReport::OFFSET_PAST_END), bound.kernel.warp_len());
    // SAFETY: the output is as long as the values, and the kernel trusts no offset.
    unsafe {
        let check = Check { offsets, empties: None, past_end, chunk_len };
        check.launch(gpu, bound, Call { exclusive, ..call })
    }
}

/// # Safety
/// As for `Backend::raw_reduce_segments`.
pub unsafe fn reduce<T: Element>(
    gpu: &CudaPar,
    values: &impl View<Item = T>,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = T>,
    init: T,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe {
        let offsets = Argument::view(offsets);
        launch_reduce(gpu, &arguments(values, output, op, &seed(Some(init))), offsets, true)
    }
}

/// How many empty segments in a row a tile may leave to another block.
const SPAN: usize = 1 << 13;

/// # Safety
/// As for `Backend::raw_reduce_segments`. Unless `seeded`, an empty segment's result is the seed all the same.
pub unsafe fn launch_reduce(
    gpu: &CudaPar,
    arguments: &[Named; 4],
    offsets: Argument,
    seeded: bool,
) -> Result<()> {
    let ([values, output, _, seed], tuning) =
        (arguments.map(|(_, argument)| argument), Tuning::of(gpu));
    let searches = values.len <= tuning.searched_bytes / values.item.size();
    let plan = ReduceSegmentsPlan { is_short: searches };
    let bound = Bound::new(gpu, plan, &[&arguments[..], &offset_arguments(offsets)].concat())?;
    let kernel = bound.kernel;

    // SAFETY: the output has a place for each segment, and neither kernel trusts an offset.
    unsafe {
        if kernel.name == "reduce_segments" {
            let call = tile::call(kernel, values.len, values.item, Heads::InOffsets);
            let (past_end, chunk_len) = (Some(FaultReport::OFFSET_PAST_END), kernel.warp_len());
            let check = Check { offsets, empties: Some([output, seed]), past_end, chunk_len };
            return check.launch(gpu, bound, Call { seeded, ..call });
        }
        // The position after the last has a tile too.
        let tiles = kernel.require_blocks_for(values.len.saturating_add(1))?;
        let covered = tiles.max(offsets.len / SPAN).saturating_mul(kernel.tile_len);
        let blocks = Some(kernel.require_blocks_for(covered)?);
        let call = tile::call(kernel, covered, values.item, Heads::InOffsets);
        let call = Call { len: values.len, blocks, seeded, ..call };
        if searches {
            return bound.launch(gpu, call);
        }
        Check { offsets, empties: None, past_end: None, chunk_len: kernel.tile_len }
            .launch(gpu, bound, call)
    }
}

#[derive(Clone, PartialEq)]
struct ReduceSegmentsPlan {
    is_short: bool,
}

impl Plan for ReduceSegmentsPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        /// A tree of larger items would hold too few.
        const MAX_FOLDED_BYTES: usize = 64;
        const MAX_HALO: usize = 512;

        let (input, size, cost) = (
            generator.view("Input"),
            generator.operand("COMBINE").size(),
            generator.cost("COMBINE"),
        );
        if !(cost.always_safe && cost.is_inlined && size <= MAX_FOLDED_BYTES) {
            let tuning = if self.is_short { tuning.short_scan } else { tuning.reduce_segments };
            let shape = plan_tile(&mut generator, tuning, Heads::InOffsets, true);
            return generator.finish("segments/reduce_segments.cu", shape);
        }
        // A short tile of wider items would be too small beside the total that it publishes.
        let tuning = tuning.fold_segments[usize::from(!self.is_short || size > 8)];
        let shape = plan_reading(&mut generator, tuning, &input, size, |space, _| {
            power_of_two_within(space.items)
        });
        generator.constant("GROUP", power_of_two_within(32 / size).clamp(2, 8));
        generator.constant("SEARCHES", self.is_short);
        generator.constant("HALO", (shape.threads * shape.items / 4).min(MAX_HALO));
        generator.constant("SPAN", SPAN);
        generator.constant("PAST_END", FaultReport::OFFSET_PAST_END);
        generator.constant("SEGMENTED", true);
        generator.constant("ALWAYS_SAFE", true);
        generator.constant("LEVELS_UNROLLED", 5);
        generator.finish("segments/fold_segments.cu", shape)
    }
}

/// # Safety
/// As for `Backend::raw_expand`.
pub unsafe fn expand(
    gpu: &CudaPar,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = (usize, usize)>,
) -> Result<()> {
    let (offsets, output) = (Argument::view(offsets), Argument::view(output));
    let arguments = [&[("Output", output)][..], &offset_arguments(offsets)].concat();
    let bound = Bound::new(gpu, ExpandPlan, &arguments)?;
    let (past_end, chunk_len) = (Some(FaultReport::SHORT_OUTPUT), bound.kernel.warp_len());
    let call = Call { len: output.len, ..Call::default() };
    // SAFETY: the kernel goes by the output's positions, whatever the offsets are.
    unsafe { Check { offsets, empties: None, past_end, chunk_len }.launch(gpu, bound, call) }
}

#[derive(Clone, PartialEq)]
struct ExpandPlan;

impl Plan for ExpandPlan {
    fn program(&self, generator: Generator, _: &Tuning) -> Result<Program> {
        generator.finish("segments/expand.cu", Shape { threads: 256, items: 32 })
    }
}
