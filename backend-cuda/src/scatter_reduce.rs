//! Plans and launches `kernels/scatter_reduce.cu`, and `kernels/apply_tallies.cu` after it.

use impel_core::backend::{Backend, Sequence, Sink, View};
use impel_core::internal::{Exact, derived_scatter_reduce};
use impel_core::ir::{Builder, Node, Ty};
use impel_core::{BinaryOp, ExecutionPolicy, IndexType, Result};

use crate::CudaPar;
use crate::codegen::{Generator, Program, ViewShape, kernel_file};
use crate::runtime::{Arguments, Call};
use crate::tile::Shape;
use crate::tuning::{Tuning, copies_within_budget, power_of_two_within, run_len};

const SHARED_BYTES: usize = 32 << 10;
/// Each has an index of 8 bytes beside its total.
const CACHE_SLOTS: usize = 2048;
const MOST_ITEMS: usize = 64;
const APPLY: Shape = Shape { threads: 256, items: 4 };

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
    // No atomic multiplies, and a loop of swaps takes quadratic time where many lanes meet.
    if const { matches!(F::EXACT, Some(Exact::Times)) } && copies < 32 {
        // SAFETY: the caller's promise.
        return unsafe { derived_scatter_reduce(gpu, moves, data, op) };
    }
    let layout = Layout { copies, checks_indices: len <= I::MAX.__to_usize() };
    let fold = F::EXACT.expect("checked above");
    let generate = || {
        let builder = Builder::default();
        let (data, moves) = (data.trace(&builder), |builder: &_| moves.trace(builder));
        plan(gpu.tuning(), builder, &data, moves, fold, layout)
    };
    let kernel = gpu.kernel(2 * copies + usize::from(layout.checks_indices), &generate)?;
    let most_blocks = gpu.tuning().fold_blocks * gpu.queue().device.processors;
    let blocks = Some(kernel.require_room_for(moves.len())?.min(most_blocks));
    let (tallies, words) = tally_table(size_of::<D::Item>(), len, moves.len());
    let apply = (tallies > 0).then(|| {
        gpu.kernel(0, &|| {
            let builder = Builder::default();
            plan_apply(&data.trace(&builder), builder, fold)
        })
    });
    let apply = apply.transpose()?;

    // SAFETY: the caller's promise; the arguments are in the order of the traces.
    gpu.raw_as_one_call(|gpu| unsafe {
        let (mut words, mut places) = (gpu.vector::<u32>(words)?, Arguments::new());
        data.visit(&mut places);
        words.slice_mut(..).visit(&mut places);
        places.push(&len);
        places.push(&tallies);
        let mut all = places.clone();
        moves.visit(&mut all);
        gpu.launch(kernel, &all, Call { len: moves.len(), blocks, ..Call::default() })?;
        let call = Call { len: tallies, ..Call::default() };
        apply.map_or(Ok(()), |apply| gpu.launch(apply, &places, call))
    })
}

/// The slots of the smaller of the tables that `kernels/exact.cuh` describes, and its 32-bit words.
fn tally_table(item_bytes: usize, places: usize, moves: usize) -> (usize, usize) {
    let hashed = (2 * moves).next_power_of_two();
    match item_bytes {
        4.. => (0, 0),
        _ if 3 * hashed < places => (hashed, 3 * hashed),
        _ => (places, places),
    }
}

/// A generator whose parameters are the data, its tallies, and what `more` traces.
fn with_places<T>(
    builder: Builder,
    data: &Node,
    fold: Exact,
    more: impl FnOnce(&Builder) -> T,
) -> Result<(Generator, ViewShape, T)> {
    let tallies = Node::Buffer(builder.param::<&[u32]>());
    let (data_len, slots, more) =
        (builder.param::<usize>(), builder.param::<usize>(), more(&builder));
    let mut generator = Generator::new(builder.finish()?);
    let data = generator.view("Data", data);
    generator.view("Tallies", &tallies);
    generator.index_bound("DATA_LEN", data_len);
    generator.parameter("SLOTS_OF_TALLIES", slots);
    generator.constant("FOLD", fold as u8);
    Ok((generator, data, more))
}

fn plan_apply(data: &Node, builder: Builder, fold: Exact) -> Result<Program> {
    let files = [kernel_file!("exact.cuh"), kernel_file!("apply_tallies.cu")];
    let (generator, ..) = with_places(builder, data, fold, |_| ())?;
    generator.finish("apply_tallies", APPLY.threads, APPLY.items, &files)
}

fn plan(
    tuning: &Tuning,
    builder: Builder,
    data: &Node,
    moves: impl FnOnce(&Builder) -> Node,
    fold: Exact,
    layout: Layout,
) -> Result<Program> {
    let (mut generator, data, moves) = with_places(builder, data, fold, moves)?;
    let moves = generator.view("Input", &moves);
    let slots =
        if layout.copies > 0 { SHARED_BYTES / data.item.size().max(4) } else { CACHE_SLOTS };
    // A cache takes several times the code for each item.
    let weight = moves.weight.max(if layout.copies == 32 { 1 } else { 32 });
    let items = power_of_two_within(tuning.fold_bytes / moves.bytes().max(1))
        .min(copies_within_budget(weight))
        .min(MOST_ITEMS);
    generator.constant("SLOTS", slots);
    generator.constant("COPIES", layout.copies);
    generator.constant("CHECKED", layout.checks_indices);
    // A run's moves are used up one by one, so their size does not limit it.
    generator.constant("RUN", run_len(&[&ViewShape { item: Ty::BOOL, ..moves }]).min(items));
    let files = [kernel_file!("exact.cuh"), kernel_file!("scatter_reduce.cu")];
    generator.finish("scatter_reduce", tuning.fold_threads, items, &files)
}
