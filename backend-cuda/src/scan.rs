//! Plans and launches `kernels/scan.cu` and `kernels/reduce.cu`, which share their tiles.

use std::mem::MaybeUninit;

use impel_core::backend::{ScanKind, Sink, View};
use impel_core::ir::{Builder, FunctionId, Node};
use impel_core::{BinaryOp, Result};

use crate::CudaPar;
use crate::codegen::{Generator, Program, kernel_file};
use crate::runtime::{Arguments, Call};
use crate::tuning::{TileTuning, Tuning, copies_within_budget, power_of_two_within, run_len};

/// Larger items stay with their threads, and not in shared memory.
const MOST_STAGED_BYTES: usize = 128;
const UNSTAGED_THREADS: usize = 128;
/// With the padding of its rows, a tile must fit in 48 KiB of shared memory.
const MOST_TILE_BYTES: usize = 32 << 10;
/// A tile is at least this many times the size of its published total, so scratch is under 1%.
const LEAST_TILE_PER_ENTRY: usize = 128;
/// The bytes that a thread has in flight while it loads its part of a tile.
const BATCH_BYTES: usize = 256;
/// Each of them may take a register, however small it is.
const MOST_BATCH_LEN: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Scan,
    Reduce,
}

/// # Safety
/// As for `Backend::raw_scan`.
pub unsafe fn scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
    gpu: &CudaPar,
    input: &V,
    output: &O,
    kind: ScanKind<V::Item>,
    op: &F,
) -> Result<()> {
    let call = Call { exclusive: kind.is_exclusive(), ..Call::default() };
    // SAFETY: the caller's promise.
    unsafe {
        run(
            gpu,
            Family::Scan,
            input,
            (|b| output.trace(b), |a| output.visit(a)),
            kind.init(),
            op,
            call,
        )
    }
}

/// # Safety
/// As for `Backend::raw_reduce`.
pub unsafe fn reduce<V: View, F: BinaryOp<V::Item>>(
    gpu: &CudaPar,
    input: &V,
    init: Option<V::Item>,
    op: &F,
) -> Result<V::Item> {
    let mut total = MaybeUninit::<V::Item>::uninit();
    // SAFETY: the caller's promise; a launch that succeeds fills in the result's bytes.
    unsafe {
        let result =
            std::slice::from_raw_parts_mut(total.as_mut_ptr().cast(), size_of::<V::Item>());
        let mailbox = (
            |builder: &Builder| Node::Buffer(builder.param::<&[V::Item]>()),
            |arguments: &mut Arguments| arguments.push_slice(gpu.result_address(), 1),
        );
        run(gpu, Family::Reduce, input, mailbox, init, op, Call { result, ..Call::default() })?;
        Ok(total.assume_init())
    }
}

/// # Safety
/// As for `Backend::raw_reduce_into`.
pub unsafe fn reduce_into<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
    gpu: &CudaPar,
    input: &V,
    output: &O,
    init: V::Item,
    op: &F,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        run(
            gpu,
            Family::Reduce,
            input,
            (|b| output.trace(b), |a| output.visit(a)),
            Some(init),
            op,
            Call::default(),
        )
    }
}

/// The closures that trace and visit the output tell the callers apart, and so their families.
///
/// # Safety
/// The arguments are valid on the policy's GPU, and the output suits the family.
unsafe fn run<V: View, F: BinaryOp<V::Item>>(
    gpu: &CudaPar,
    family: Family,
    input: &V,
    (trace_output, visit_output): (impl Fn(&Builder) -> Node, impl Fn(&mut Arguments)),
    init: Option<V::Item>,
    op: &F,
    call: Call,
) -> Result<()> {
    let (len, item_bytes, tuning) =
        (input.len(), size_of::<V::Item>(), Tuning::of(gpu.queue().device.architecture));
    let is_short = family == Family::Scan && len <= tuning.short_scan_bytes / item_bytes;
    let generate = || {
        let builder = Builder::default();
        let (input, output, op) =
            (input.trace(&builder), trace_output(&builder), builder.operator(op));
        let seed = Node::Constant { value: builder.param::<V::Item>() };
        let tile = match family {
            Family::Scan if is_short => tuning.short_scan,
            Family::Scan => tuning.scan,
            Family::Reduce => tuning.reduce,
        };
        plan(family, tile, builder, [&input, &output, &seed], op)
    };
    let kernel = gpu.queue().device.kernel(is_short.into(), &generate)?;

    let mut arguments = Arguments::new();
    input.visit(&mut arguments);
    visit_output(&mut arguments);
    op.visit(&mut arguments);
    arguments.push(&init.map_or(MaybeUninit::zeroed(), MaybeUninit::new));
    let totals_bytes = totals_bytes(len.div_ceil(kernel.tile_len), item_bytes);
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe {
        gpu.launch(kernel, &arguments, Call { len, seeded: init.is_some(), totals_bytes, ..call })
    }
}

/// The size of the table of `kernels/look_back.cuh`.
fn totals_bytes(tiles: usize, item_bytes: usize) -> usize {
    let levels = std::iter::successors(Some(tiles), |&entries| Some(entries.div_ceil(32)));
    levels.take_while(|&entries| entries > 1).sum::<usize>().saturating_mul(entry_bytes(item_bytes))
}

fn entry_bytes(item_bytes: usize) -> usize {
    8 * item_bytes.div_ceil(4)
}

fn plan(
    family: Family,
    tuning: TileTuning,
    builder: Builder,
    [input, output, seed]: [&Node; 3],
    op: FunctionId,
) -> Result<Program> {
    let mut generator = Generator::new(builder.finish()?);
    let (input, output) = (generator.view("Input", input), generator.view("Output", output));
    generator.view("Seed", seed);
    generator.operator(op);
    let (size, cost) = (input.item.size(), generator.cost(op));

    let staged = size <= MOST_STAGED_BYTES;
    let threads = tuning.threads.min(if staged {
        power_of_two_within(MOST_TILE_BYTES / size)
    } else {
        UNSTAGED_THREADS
    });
    let least_items = (LEAST_TILE_PER_ENTRY * entry_bytes(size)).div_ceil(size * threads);
    let longest_group = if size == 1 { 16 } else { 8 };
    let items = power_of_two_within(tuning.row_bytes / size)
        .min(longest_group * longest_group)
        .max(least_items.next_power_of_two());
    let group = power_of_two_within(MOST_STAGED_BYTES / size).min(longest_group).min(items);
    let input_run = run_len(&[&input]).min(items);
    let batch = power_of_two_within(BATCH_BYTES / input.bytes().max(1))
        .min(copies_within_budget(input.weight))
        .min(MOST_BATCH_LEN);
    let tile_bytes = threads * items * input.bytes();

    generator.constant("STAGED", staged);
    generator.constant("GROUP", group);
    generator.constant("INPUT_RUN", input_run);
    generator.constant("OUTPUT_RUN", run_len(&[&output]).min(items));
    generator.constant("BATCH", batch.clamp(input_run, items));
    generator
        .constant("PREFETCH_TILES", tuning.prefetch_bytes.checked_div(tile_bytes).unwrap_or(0));
    generator.constant("ALWAYS_SAFE", cost.always_safe && cost.is_inlined());
    let unrolled = |times: usize, copies: usize| {
        if copies_within_budget(cost.weight) >= copies { times } else { 1 }
    };
    generator.constant("LEVELS_UNROLLED", unrolled(5, 64));
    generator.constant(
        "GROUPS_UNROLLED",
        if family == Family::Scan { unrolled(8, 4 * items) } else { 1 },
    );
    let (name, kernel) = match family {
        Family::Scan => ("scan", kernel_file!("scan.cu")),
        Family::Reduce => ("reduce", kernel_file!("reduce.cu")),
    };
    generator.finish(
        name,
        threads,
        items,
        &[
            kernel_file!("tree.cuh"),
            kernel_file!("look_back.cuh"),
            kernel_file!("tile.cuh"),
            kernel,
        ],
    )
}
