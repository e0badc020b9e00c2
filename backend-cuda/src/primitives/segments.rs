use impel_core::backend::{Sink, View};
use impel_core::kernel::{Argument, FaultReport, Named};
use impel_core::{BinaryOp, Element, Result};

use super::offsets::{Check, offset_arguments};
use super::plan::{Bound, Plan};
use super::scan::{arguments, bind};
use super::tile::{self, Heads, plan_tile, seed};
use super::tuning::Tuning;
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
    let (past_end, chunk_len) = (FaultReport::OFFSET_PAST_END, bound.kernel.warp_len());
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
        launch_reduce(gpu, &arguments(values, output, op, &seed(Some(init))), offsets)
    }
}

unsafe fn launch_reduce(gpu: &CudaPar, arguments: &[Named; 4], offsets: Argument) -> Result<()> {
    let [values, output, _, seed] = arguments.map(|(_, argument)| argument);
    let plan =
        ReduceSegmentsPlan { is_short: Tuning::of(gpu).is_short(values.len, values.item.size()) };
    let bound = Bound::new(gpu, plan, &[&arguments[..], &offset_arguments(offsets)].concat())?;
    let call = tile::call(bound.kernel, values.len, values.item, Heads::InOffsets);
    let (past_end, chunk_len) = (FaultReport::OFFSET_PAST_END, bound.kernel.warp_len());
    let check = Check { offsets, empties: Some([output, seed]), past_end, chunk_len };
    // SAFETY: the output has a place for each segment, and the kernel trusts no offset.
    unsafe { check.launch(gpu, bound, Call { exclusive: true, ..call }) }
}

#[derive(Clone, PartialEq)]
struct ReduceSegmentsPlan {
    is_short: bool,
}

impl Plan for ReduceSegmentsPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let tuning = if self.is_short { tuning.short_scan } else { tuning.reduce_segments };
        let shape = plan_tile(&mut generator, tuning, Heads::InOffsets, true);
        generator.finish("segments/reduce_segments.cu", shape)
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
    let (past_end, chunk_len) = (FaultReport::SHORT_OUTPUT, bound.kernel.warp_len());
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
