//! Plans and launches `kernels/copy.cu`.

use impel_core::Result;
use impel_core::backend::{Sink, View};
use impel_core::ir::{Builder, Node};

use crate::CudaPar;
use crate::codegen::{Generator, Program, ViewShape, kernel_file};
use crate::runtime::{Arguments, Call, DeviceMemory};
use crate::tuning::{Tuning, copies_within_budget, power_of_two_within, run_len};

/// # Safety
/// As for `Backend::raw_copy`.
pub unsafe fn copy<V: View, O: Sink<Item = V::Item>>(
    gpu: &CudaPar,
    input: &V,
    output: &O,
) -> Result<()> {
    if let (Some(from), Some(to)) = (input.as_span(), output.as_span())
        && let (Some(source), Some(target)) = (DeviceMemory::behind(from), DeviceMemory::behind(to))
        && from.address() != to.address()
    {
        // SAFETY: the caller's promise.
        return unsafe {
            gpu.copy_bytes((source, from.address()), (target, to.address()), from.bytes())
        };
    }
    let generate = || {
        let builder = Builder::default();
        let (input, output) = (input.trace(&builder), output.trace(&builder));
        plan(gpu.tuning(), builder, &input, &output)
    };
    let kernel = gpu.kernel(0, &generate)?;
    let mut arguments = Arguments::new();
    input.visit(&mut arguments);
    output.visit(&mut arguments);
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe { gpu.launch(kernel, &arguments, Call { len: input.len(), ..Call::default() }) }
}

fn plan(tuning: &Tuning, builder: Builder, input: &Node, output: &Node) -> Result<Program> {
    let mut generator = Generator::new(builder.finish()?);
    let (input, output) = (generator.view("Input", input), generator.view("Output", output));
    let items = items_per_thread(tuning, &input, &output);
    generator.constant("RUN", run_len(&[&input, &output]).min(items));
    generator.finish("copy", tuning.stream_threads, items, &[kernel_file!("copy.cu")])
}

/// For a kernel that streams its items through registers.
pub fn items_per_thread(tuning: &Tuning, input: &ViewShape, output: &ViewShape) -> usize {
    let bytes = input.bytes().max(output.bytes()).max(input.item.size());
    power_of_two_within(tuning.stream_bytes / bytes)
        .min(copies_within_budget(input.weight + output.weight))
}
