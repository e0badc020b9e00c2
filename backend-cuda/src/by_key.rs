//! Plans and launches `kernels/reduce_runs.cu`, and `kernels/scan.cu` over flagged items.

use std::mem::MaybeUninit;

use impel_core::backend::{Sequence, Sink, View};
use impel_core::internal::read_only;
use impel_core::ir::{Builder, FunctionId, Node};
use impel_core::view::zip;
use impel_core::{BinaryOp, Element, Result};

use crate::codegen::{Generator, Program, kernel_file};
use crate::runtime::{Arguments, Call};
use crate::tile::{Heads, Shape, flagged_bytes, plan_tile, table_bytes, tile_files};
use crate::tuning::TileTuning;
use crate::{CudaPar, scan};

/// # Safety
/// As for `Backend::raw_scan_runs`.
pub unsafe fn scan<T: Element>(
    gpu: &CudaPar,
    heads: &impl View<Item = bool>,
    values: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    let (input, len, tuning) =
        (zip((read_only(heads), read_only(values))), values.len(), gpu.tuning());
    let is_short = tuning.is_short::<T>(len);
    let generate = || {
        let builder = Builder::default();
        let (input, output, op) =
            (input.trace(&builder), output.trace(&builder), builder.operator(op));
        let seed = Node::Constant { value: builder.param::<T>() };
        let tuning = if is_short { tuning.short_scan } else { tuning.runs };
        scan::plan_scan(
            tuning,
            Generator::new(builder.finish()?),
            [&input, &output, &seed],
            op,
            Heads::InInput,
        )
    };
    let kernel = gpu.kernel(is_short.into(), &generate)?;
    let mut arguments = Arguments::new();
    input.visit(&mut arguments);
    output.visit(&mut arguments);
    op.visit(&mut arguments);
    arguments.push(&init.map_or(MaybeUninit::zeroed(), MaybeUninit::new));
    let call = Call { exclusive: init.is_some(), ..segmented_call::<T>(len, kernel.tile_len) };
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe { gpu.launch(kernel, &arguments, call) }
}

pub fn segmented_call<T>(len: usize, tile_len: usize) -> Call<'static> {
    let totals_bytes =
        table_bytes(len.div_ceil(tile_len), flagged_bytes(size_of::<T>(), align_of::<T>()));
    Call { len, totals_bytes, ..Call::default() }
}

/// # Safety
/// As for `Backend::raw_reduce_runs`.
pub unsafe fn reduce<K: View, V: View>(
    gpu: &CudaPar,
    heads: &impl View<Item = bool>,
    (keys, out_keys): (&K, &impl Sink<Item = K::Item>),
    (values, out_values): (&V, &impl Sink<Item = V::Item>),
    op: &impl BinaryOp<V::Item>,
) -> Result<usize> {
    let (input, len, tuning) =
        (zip((read_only(heads), read_only(values))), values.len(), gpu.tuning());
    let is_short = tuning.is_short::<V::Item>(len);
    let generate = || {
        let builder = Builder::default();
        let views = [
            input.trace(&builder),
            keys.trace(&builder),
            out_keys.trace(&builder),
            out_values.trace(&builder),
        ];
        let op = builder.operator(op);
        plan_reduce(if is_short { tuning.short_scan } else { tuning.runs }, builder, &views, op)
    };
    let kernel = gpu.kernel(is_short.into(), &generate)?;
    let mut arguments = Arguments::new();
    input.visit(&mut arguments);
    keys.visit(&mut arguments);
    out_keys.visit(&mut arguments);
    out_values.visit(&mut arguments);
    op.visit(&mut arguments);
    arguments.push(&out_keys.len());
    arguments.push(&out_values.len());
    let counts_bytes = table_bytes(len.div_ceil(kernel.tile_len), size_of::<u64>());
    let call = Call { counts_bytes, ..segmented_call::<V::Item>(len, kernel.tile_len) };
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe { gpu.launch_for_count(kernel, &arguments, call) }
}

fn plan_reduce(
    tuning: TileTuning,
    builder: Builder,
    [input, keys, out_keys, out_values]: &[Node; 4],
    op: FunctionId,
) -> Result<Program> {
    let (keys_len, totals_len) = (builder.param::<usize>(), builder.param::<usize>());
    let mut generator = Generator::new(builder.finish()?);
    let (input, output) = (generator.view("Input", input), generator.view("Output", out_values));
    generator.view("Keys", keys);
    generator.view("OutKeys", out_keys);
    generator.parameter("KEYS_LEN", keys_len);
    generator.parameter("TOTALS_LEN", totals_len);
    let Shape { threads, items } =
        plan_tile(&mut generator, tuning, (&input, &output.item), Heads::InInput, op, true);
    let own =
        [kernel_file!("counts.cuh"), kernel_file!("totals.cuh"), kernel_file!("reduce_runs.cu")];
    generator.finish("reduce_runs", threads, items, &tile_files(&own))
}
