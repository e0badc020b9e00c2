//! Plans and launches the kernels that go by offsets, each after `kernels/check_offsets.cu`.

use std::mem::MaybeUninit;

use impel_core::backend::{Backend, Contents, Sequence, Sink, View};
use impel_core::ir::{Builder, FunctionId, Node};
use impel_core::view::discard;
use impel_core::{BinaryOp, Element, Error, Ptr, Result};

use crate::by_key::segmented_call;
use crate::codegen::{Generator, Program, kernel_file};
use crate::runtime::{Arguments, Call, Kernel};
use crate::tile::{Heads, Shape, plan_tile, tile_files};
use crate::tuning::TileTuning;
use crate::{Cuda, CudaPar, scan};

const CHECK: Shape = Shape { threads: 256, items: 8 };
const EXPAND: Shape = Shape { threads: 256, items: 32 };

/// The error of a last offset past the end, by its name in `kernels/context.cuh`.
const OFFSET_PAST_END: &str = "OFFSET_PAST_END";
const SHORT_OUTPUT: &str = "SHORT_OUTPUT";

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
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe {
        check_and_launch(gpu, offsets, (empties, seed), OFFSET_PAST_END, kernel, arguments, call)
    }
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
    let (call, nothing) =
        (Call { len: output.len(), ..Call::default() }, (&discard::<u8>(), MaybeUninit::new(0)));
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe { check_and_launch(gpu, offsets, nothing, SHORT_OUTPUT, kernel, arguments, call) }
}

/// Ends a kernel's parameters with those that `push_offsets` gives.
fn with_offsets(offsets: Node, builder: Builder) -> Result<Generator> {
    let (starts, entries) = (Node::Buffer(builder.param::<&[usize]>()), builder.param::<usize>());
    let mut generator = Generator::new(builder.finish()?);
    generator.view("Offsets", &offsets);
    generator.view("Starts", &starts);
    generator.parameter("ENTRIES", entries);
    Ok(generator)
}

fn push_offsets(arguments: &mut Arguments, offsets: &impl View, starts: &impl Sequence) {
    offsets.visit(arguments);
    starts.visit(arguments);
    arguments.push(&offsets.len());
}

/// # Safety
/// As for `CudaPar::launch`, once the offsets have been added to the arguments.
unsafe fn check_and_launch<T: Element>(
    gpu: &CudaPar,
    offsets: &impl View<Item = usize>,
    (empties, seed): (&impl Sink<Item = T>, MaybeUninit<T>),
    past_end: &'static str,
    kernel: &'static Kernel,
    mut arguments: Arguments,
    call: Call,
) -> Result<()> {
    let generate = || {
        let builder = Builder::default();
        let (empties, seed) =
            (empties.trace(&builder), Node::Constant { value: builder.param::<T>() });
        let lengths =
            [("POSITIONS", builder.param::<usize>()), ("STRETCH", builder.param::<usize>())];
        let mut generator = with_offsets(offsets.trace(&builder), builder)?;
        generator.view("Empties", &empties);
        generator.view("Seed", &seed);
        lengths.into_iter().for_each(|(name, param)| generator.parameter(name, param));
        generator.alias("PAST_END", past_end);
        generator.finish(
            "check_offsets",
            CHECK.threads,
            CHECK.items,
            &[kernel_file!("search.cuh"), kernel_file!("check_offsets.cu")],
        )
    };
    let check = gpu.kernel((past_end == SHORT_OUTPUT).into(), &generate)?;
    kernel.require_room_for(call.len)?;

    let stretch = kernel.tile_len / kernel.warps();
    let count = call.len.div_ceil(stretch) + 1;
    let layout = std::alloc::Layout::array::<usize>(count).map_err(|_| Error::TooLong)?;
    let memory = gpu.allocate(layout, Contents::Any)?;
    let starts = Ptr::<usize, Cuda>::__within(&*memory, memory.address().cast());

    let mut own = Arguments::new();
    empties.visit(&mut own);
    own.push(&seed);
    own.push(&call.len);
    own.push(&stretch);
    // The first launch makes room for the second, so that nothing is written before memory runs out.
    let first = Call {
        len: offsets.len().max(count * CHECK.items),
        totals_bytes: call.totals_bytes,
        ..Call::default()
    };
    // SAFETY: the caller's promise; the first kernel writes every start before the second reads any.
    gpu.raw_as_one_call(|gpu| unsafe {
        push_offsets(&mut own, offsets, &starts.as_mut_slice(count));
        push_offsets(&mut arguments, offsets, &starts.as_slice(count));
        gpu.launch(check, &own, first)?;
        if call.len == 0 { Ok(()) } else { gpu.launch(kernel, &arguments, call) }
    })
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
