//! Plans and launches `kernels/scan.cu` and `kernels/reduce.cu`, which share their tiles.

use std::mem::MaybeUninit;

use impel_core::backend::{ScanKind, Sink, View};
use impel_core::ir::{Builder, FunctionId, Node};
use impel_core::{BinaryOp, Result};

use crate::CudaPar;
use crate::codegen::{Generator, Program, kernel_file};
use crate::runtime::{Arguments, Call};
use crate::tile::{Heads, Shape, plan_tile, table_bytes, tile_files};
use crate::tuning::{TileTuning, run_len};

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
    let (len, tuning) = (input.len(), gpu.tuning());
    let is_short = family == Family::Scan && tuning.is_short::<V::Item>(len);
    let generate = || {
        let builder = Builder::default();
        let (input, output, op) =
            (input.trace(&builder), trace_output(&builder), builder.operator(op));
        let seed = Node::Constant { value: builder.param::<V::Item>() };
        let (generator, views) = (Generator::new(builder.finish()?), [&input, &output, &seed]);
        match family {
            Family::Scan if is_short => {
                plan_scan(tuning.short_scan, generator, views, op, Heads::Nowhere)
            }
            Family::Scan => plan_scan(tuning.scan, generator, views, op, Heads::Nowhere),
            Family::Reduce if size_of::<V::Item>() > 8 => {
                plan_reduce(tuning.wide_reduce, generator, views, op)
            }
            Family::Reduce => plan_reduce(tuning.reduce, generator, views, op),
        }
    };
    let kernel = gpu.kernel(is_short.into(), &generate)?;

    let mut arguments = Arguments::new();
    input.visit(&mut arguments);
    visit_output(&mut arguments);
    op.visit(&mut arguments);
    arguments.push(&init.map_or(MaybeUninit::zeroed(), MaybeUninit::new));
    let totals_bytes = table_bytes(len.div_ceil(kernel.tile_len), size_of::<V::Item>());
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe {
        gpu.launch(kernel, &arguments, Call { len, seeded: init.is_some(), totals_bytes, ..call })
    }
}

pub fn plan_scan(
    tuning: TileTuning,
    mut generator: Generator,
    [input, output, seed]: [&Node; 3],
    op: FunctionId,
    heads: Heads,
) -> Result<Program> {
    let (input, output) = (generator.view("Input", input), generator.view("Output", output));
    generator.view("Seed", seed);
    let Shape { threads, items } =
        plan_tile(&mut generator, tuning, (&input, &output.item), heads, op, true);
    generator.constant("OUTPUT_RUN", run_len(&[&output]).min(items));
    let own: &[_] = match heads {
        Heads::InOffsets => {
            &[kernel_file!("search.cuh"), kernel_file!("offsets.cuh"), kernel_file!("scan.cu")]
        }
        _ => &[kernel_file!("no_offsets.cuh"), kernel_file!("scan.cu")],
    };
    generator.finish("scan", threads, items, &tile_files(own))
}

fn plan_reduce(
    tuning: TileTuning,
    mut generator: Generator,
    [input, output, seed]: [&Node; 3],
    op: FunctionId,
) -> Result<Program> {
    let input = generator.view("Input", input);
    generator.view("Output", output);
    generator.view("Seed", seed);
    let Shape { threads, items } =
        plan_tile(&mut generator, tuning, (&input, &input.item), Heads::Nowhere, op, false);
    generator.finish("reduce", threads, items, &tile_files(&[kernel_file!("reduce.cu")]))
}
