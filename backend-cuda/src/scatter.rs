//! Plans and launches `kernels/scatter.cu`.

use impel_core::Result;
use impel_core::backend::{Sink, View};
use impel_core::ir::{Builder, Node};

use crate::CudaPar;
use crate::codegen::{Generator, Program, kernel_file};
use crate::elementwise::items_per_thread;
use crate::runtime::{Arguments, Call};
use crate::tuning::Tuning;

/// # Safety
/// As for `Backend::raw_scatter`.
pub unsafe fn scatter<V, O>(gpu: &CudaPar, moves: &V, output: &O) -> Result<()>
where
    V: View<Item = (bool, usize, O::Item)>,
    O: Sink,
{
    let generate = || {
        let builder = Builder::default();
        let (moves, output) = (moves.trace(&builder), output.trace(&builder));
        plan(gpu.tuning(), builder, &moves, &output, O::ATOMIC)
    };
    let kernel = gpu.kernel(0, &generate)?;
    let mut arguments = Arguments::new();
    moves.visit(&mut arguments);
    output.visit(&mut arguments);
    arguments.push(&output.len());
    let call = Call {
        len: moves.len(),
        zeroed_bytes: if O::ATOMIC { 0 } else { output.len().div_ceil(32) * 4 },
        ..Call::default()
    };
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe { gpu.launch(kernel, &arguments, call) }
}

fn plan(
    tuning: &Tuning,
    builder: Builder,
    moves: &Node,
    output: &Node,
    atomic: bool,
) -> Result<Program> {
    let output_len = builder.param::<usize>();
    let mut generator = Generator::new(builder.finish()?);
    let (moves, output) = (generator.view("Input", moves), generator.view("Output", output));
    generator.index_bound("OUTPUT_LEN", output_len);
    generator.constant("ATOMIC", atomic);
    generator.finish(
        "scatter",
        tuning.stream_threads,
        items_per_thread(tuning, &moves, &output),
        &[kernel_file!("scatter.cu")],
    )
}
