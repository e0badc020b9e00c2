mod count;
mod few_places;
mod fold;
mod reduce;

pub use count::count;
use impel_core::Result;
use impel_core::backend::{Sink, View};
use impel_core::kernel::Argument;
pub use reduce::scatter_reduce;

use super::elementwise::streaming_shape;
use super::plan::{Bound, Plan};
use super::tuning::{Tuning, UNROLLING_BUDGET};
use crate::CudaPar;
use crate::codegen::{Generator, Program};
use crate::runtime::Call;

/// # Safety
/// As for `Backend::raw_scatter`.
pub unsafe fn scatter<O: Sink>(
    gpu: &CudaPar,
    moves: &impl View<Item = (bool, usize, O::Item)>,
    output: &O,
) -> Result<()> {
    let (input, len) = (Argument::view(moves), output.len());
    let arguments = [
        ("Input", input),
        ("Output", Argument::view(output)),
        ("OUTPUT_LEN", Argument::number(len)),
    ];
    let bound = Bound::new(gpu, ScatterPlan { is_atomic: O::ATOMIC }, &arguments)?;
    let zeroed_bytes = if O::ATOMIC { 0 } else { len.div_ceil(32) * 4 };
    // SAFETY: the kernel checks each index, and has a bit for each place that it must claim.
    unsafe { bound.launch(gpu, Call { len: input.len, zeroed_bytes, ..Call::default() }) }
}

#[derive(Clone, PartialEq)]
struct ScatterPlan {
    is_atomic: bool,
}

impl Plan for ScatterPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        generator.checks_indices = true;
        generator.constant("ATOMIC", self.is_atomic);
        let shape = streaming_shape(&generator, tuning);
        generator.move_through_registers(generator.widest_stored());
        generator.inline_up_to(UNROLLING_BUDGET / shape.items);
        generator.finish("scatter/scatter.cu", shape)
    }
}
