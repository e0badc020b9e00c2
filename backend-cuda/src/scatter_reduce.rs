//! Plans and launches `kernels/scatter_reduce.cu`.

use impel_core::backend::{Sink, View};
use impel_core::internal::{Exact, derived_scatter_reduce};
use impel_core::ir::{Builder, Node, Ty};
use impel_core::{BinaryOp, IndexType, Result};

use crate::CudaPar;
use crate::codegen::{Generator, Program, ViewShape, kernel_file};
use crate::runtime::{Arguments, Call};
use crate::tuning::{Tuning, copies_within_budget, power_of_two_within, run_len};

const SHARED_BYTES: usize = 32 << 10;
/// Each has an index of 8 bytes beside its total.
const CACHE_SLOTS: usize = 2048;
const MOST_ITEMS: usize = 64;

/// What the kernel's source takes from the length of the data.
#[derive(Clone, Copy)]
struct Layout {
    copies: usize,
    checks_indices: bool,
}

/// # Safety
/// As for `Backend::raw_scatter_reduce`.
pub unsafe fn scatter_reduce<I: IndexType, D: View + Sink, F: BinaryOp<D::Item>>(
    gpu: &CudaPar,
    moves: &impl View<Item = (bool, I, D::Item)>,
    data: &D,
    op: &F,
) -> Result<()> {
    if const { F::EXACT.is_none() || size_of::<D::Item>() > 8 } {
        // SAFETY: the caller's promise.
        return unsafe { derived_scatter_reduce(gpu, moves, data, op) };
    }
    let (len, slots) = (data.len(), SHARED_BYTES / size_of::<D::Item>().max(4));
    // Few sizes of table, so that few kernels are compiled.
    let copies = [32, 4, 1].into_iter().find(|&copies| len <= slots / copies).unwrap_or(0);
    let layout = Layout { copies, checks_indices: len <= I::MAX.__to_usize() };
    let generate = || {
        let builder = Builder::default();
        let (moves, data) = (moves.trace(&builder), data.trace(&builder));
        plan(gpu.tuning(), builder, [&moves, &data], F::EXACT.expect("checked above"), layout)
    };
    let kernel = gpu.kernel(2 * copies + usize::from(layout.checks_indices), &generate)?;
    let mut arguments = Arguments::new();
    moves.visit(&mut arguments);
    data.visit(&mut arguments);
    arguments.push(&len);
    let most_blocks = gpu.tuning().fold_blocks * gpu.queue().device.processors;
    let blocks = Some(moves.len().div_ceil(kernel.tile_len).min(most_blocks));
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe { gpu.launch(kernel, &arguments, Call { len: moves.len(), blocks, ..Call::default() }) }
}

fn plan(
    tuning: &Tuning,
    builder: Builder,
    [moves, data]: [&Node; 2],
    fold: Exact,
    layout: Layout,
) -> Result<Program> {
    let data_len = builder.param::<usize>();
    let mut generator = Generator::new(builder.finish()?);
    let (moves, data) = (generator.view("Input", moves), generator.view("Data", data));
    generator.index_bound("DATA_LEN", data_len);
    let slots =
        if layout.copies > 0 { SHARED_BYTES / data.item.size().max(4) } else { CACHE_SLOTS };
    // A cache takes several times the code for each item.
    let weight = moves.weight.max(if layout.copies == 32 { 1 } else { 32 });
    let items = power_of_two_within(tuning.fold_bytes / moves.bytes().max(1))
        .min(copies_within_budget(weight))
        .min(MOST_ITEMS);
    generator.constant("FOLD", fold as u8);
    generator.constant("SLOTS", slots);
    generator.constant("COPIES", layout.copies);
    generator.constant("CHECKED", layout.checks_indices);
    // A run's moves are used up one by one, so their size does not limit it.
    generator.constant("RUN", run_len(&[&ViewShape { item: Ty::BOOL, ..moves }]).min(items));
    let files = [kernel_file!("exact.cuh"), kernel_file!("scatter_reduce.cu")];
    generator.finish("scatter_reduce", tuning.fold_threads, items, &files)
}
