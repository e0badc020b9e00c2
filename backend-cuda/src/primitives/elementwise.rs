use impel_core::Result;
use impel_core::backend::{Sink, View};
use impel_core::kernel::Argument;

use super::plan::{Bound, Plan};
use super::tuning::{Tuning, UNROLLING_BUDGET, copies_within_budget, power_of_two_within, run_len};
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::runtime::{Call, DeviceMemory};

/// # Safety
/// As for `Backend::raw_copy`.
pub unsafe fn copy<V: View>(
    gpu: &CudaPar,
    input: &V,
    output: &impl Sink<Item = V::Item>,
) -> Result<()> {
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe { launch(gpu, Argument::view(input), Argument::view(output)) }
}

unsafe fn launch(gpu: &CudaPar, input: Argument, output: Argument) -> Result<()> {
    // A kernel can be gathered with others, where a copy would part them.
    if !gpu.launcher().gathers(input.len)
        && let (Some(from), Some(to)) = (input.span, output.span)
        && let (Some(source), Some(target)) = (DeviceMemory::behind(from), DeviceMemory::behind(to))
        && from.address() != to.address()
    {
        let (source, target) = ((source, from.address().cast_const()), (target, to.address()));
        // SAFETY: the spans are equally long, and those that start apart do not overlap.
        return unsafe { gpu.launcher().copy_bytes(source, target, from.bytes()) };
    }
    let bound = Bound::new(gpu, CopyPlan, &[("Input", input), ("Output", output)])?;
    let (len, tuning) = (input.len, Tuning::of(gpu));
    let is_short = len <= tuning.short_stream_len * gpu.queue().device.processors;
    let blocks = is_short.then(|| len.div_ceil(32 * bound.kernel.warps()));
    // SAFETY: the output is as long as the input.
    unsafe { bound.launch(gpu, Call { len, blocks, ..Call::default() }) }
}

#[derive(Clone, PartialEq)]
struct CopyPlan;

impl Plan for CopyPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let mut shape = streaming_shape(&generator, tuning);
        // A thread would wait for one item's loads before it issued the next one's.
        if generator.view("Input").loops_over_slice {
            shape.items = 1;
        }
        generator.move_through_registers(
            generator.view("Input").item.size().max(generator.widest_stored()),
        );
        generator.inline_up_to(UNROLLING_BUDGET / shape.items);
        let run = run_len(&[&generator.view("Input"), &generator.view("Output")]);
        generator.constant("RUN", run.min(shape.items));
        generator.finish("elementwise/copy.cu", shape)
    }
}

/// For a kernel that streams `Input` to `Output` through registers.
pub fn streaming_shape(generator: &Generator, tuning: &Tuning) -> Shape {
    let (input, output) = (generator.view("Input"), generator.view("Output"));
    let bytes = input.bytes().max(output.bytes()).max(input.item.size());
    let (wanted, affordable) = (
        power_of_two_within(tuning.stream_bytes / bytes),
        copies_within_budget(input.weight + output.weight),
    );
    // A block that computes for long holds its place until its last warp ends, so it is better small.
    let threads = tuning.stream_threads / if affordable < wanted { 2 } else { 1 };
    Shape { threads, items: wanted.min(affordable) }
}
