//! Plans and launches the kernels that go by offsets, each after `kernels/check_offsets.cu`.

use std::mem::MaybeUninit;

use impel_core::backend::{Sink, View};
use impel_core::ir::{Builder, FunctionId, Node};
use impel_core::view::discard;
use impel_core::{BinaryOp, Element, Result};

use crate::by_key::segmented_call;
use crate::codegen::{Generator, Program, kernel_file};
use crate::offsets::{Checked, OFFSET_PAST_END, SHORT_OUTPUT, with_offsets};
use crate::runtime::{Arguments, Call};
use crate::tile::{Heads, Shape, plan_tile, tile_files};
use crate::tuning::TileTuning;
use crate::{CudaPar, scan};

const EXPAND: Shape = Shape { threads: 256, items: 32 };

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
    // SAFETY: the caller's promise.
    unsafe { on_tiles::<false, _>(gpu, values, offsets, (output, &discard()), init, op) }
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
    // SAFETY: the caller's promise.
    unsafe { on_tiles::<true, _>(gpu, values, offsets, (output, output), Some(init), op) }
}

/// `empties` gets `init` for each empty segment.
unsafe fn on_tiles<const REDUCES: bool, T: Element>(
    gpu: &CudaPar,
    values: &impl View<Item = T>,
    offsets: &impl View<Item = usize>,
    (output, empties): (&impl Sink<Item = T>, &impl Sink<Item = T>),
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    let (len, tuning) = (values.len(), gpu.tuning());
    let is_short = tuning.is_short::<T>(len);
    let generate = || {
        let builder = Builder::default();
        let (values, output, op) =
            (values.trace(&builder), output.trace(&builder), builder.operator(op));
        let views = [&values, &output, &Node::Constant { value: builder.param::<T>() }];
        let generator = with_offsets(offsets.trace(&builder), builder)?;
        match REDUCES {
            true => plan_reduce(
                if is_short { tuning.short_scan } else { tuning.reduce_segments },
                generator,
                views,
                op,
            ),
            false => scan::plan_scan(
                if is_short { tuning.short_scan } else { tuning.scan },
                generator,
                views,
                op,
                Heads::InOffsets,
            ),
        }
    };
    let kernel = gpu.kernel(is_short.into(), &generate)?;
    let seed = init.map_or(MaybeUninit::zeroed(), MaybeUninit::new);
    let mut arguments = Arguments::new();
    values.visit(&mut arguments);
    output.visit(&mut arguments);
    op.visit(&mut arguments);
    arguments.push(&seed);
    let call = Call { exclusive: init.is_some(), ..segmented_call::<T>(len, kernel.tile_len) };
    let checked = Checked {
        offsets,
        empties: (empties, init),
        past_end: OFFSET_PAST_END,
        stretch: kernel.warp_len(),
    };
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe { checked.launch(gpu, kernel, arguments, call) }
}

/// # Safety
/// As for `Backend::raw_expand`.
pub unsafe fn expand(
    gpu: &CudaPar,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = (usize, usize)>,
) -> Result<()> {
    let generate = || {
        let builder = Builder::default();
        let output = output.trace(&builder);
        let mut generator = with_offsets(offsets.trace(&builder), builder)?;
        generator.view("Output", &output);
        let files =
            [kernel_file!("warp.cuh"), kernel_file!("search.cuh"), kernel_file!("expand.cu")];
        generator.finish("expand", EXPAND.threads, EXPAND.items, &files)
    };
    let (kernel, mut arguments) = (gpu.kernel(0, &generate)?, Arguments::new());
    output.visit(&mut arguments);
    let checked = Checked {
        offsets,
        empties: (&discard::<u8>(), None),
        past_end: SHORT_OUTPUT,
        stretch: kernel.warp_len(),
    };
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe { checked.launch(gpu, kernel, arguments, Call { len: output.len(), ..Call::default() }) }
}

fn plan_reduce(
    tuning: TileTuning,
    mut generator: Generator,
    [values, output, seed]: [&Node; 3],
    op: FunctionId,
) -> Result<Program> {
    let input = generator.view("Input", values);
    generator.view("Output", output);
    generator.view("Seed", seed);
    let Shape { threads, items } =
        plan_tile(&mut generator, tuning, (&input, &input.item), Heads::InOffsets, op, true);
    let own = [
        kernel_file!("search.cuh"),
        kernel_file!("offsets.cuh"),
        kernel_file!("totals.cuh"),
        kernel_file!("reduce_segments.cu"),
    ];
    generator.finish("reduce_segments", threads, items, &tile_files(&own))
}
