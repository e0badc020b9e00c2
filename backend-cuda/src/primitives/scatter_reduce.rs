use impel_core::backend::{Backend, Exact, Sink, View, derived_scatter_reduce};
use impel_core::kernel::Argument;
use impel_core::kernel::ir::Ty;
use impel_core::{BinaryOp, ExecutionPolicy, IndexType, Result};

use super::plan::{Bound, Plan};
use super::tuning::{Tuning, copies_within_budget, power_of_two_within, run_len};
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape, ViewShape};
use crate::runtime::Call;

const SHARED_BYTES: usize = 32 << 10;
/// Each has an index of 8 bytes beside its total.
const CACHE_SLOTS: usize = 2048;
const MAX_ITEMS: usize = 64;

/// # Safety
/// As for `Backend::raw_scatter_reduce`.
pub unsafe fn scatter_reduce<I: IndexType, D: View + Sink, F: BinaryOp<D::Item>>(
    gpu: &CudaPar,
    moves: &impl View<Item = (bool, I, D::Item)>,
    data: &D,
    op: &F,
) -> Result<()> {
    let copies = copies(data.len(), size_of::<D::Item>());
    // SAFETY: both ways have this function's contract.
    unsafe {
        if const { F::EXACT.is_none() || size_of::<D::Item>() > 8 } {
            return derived_scatter_reduce(gpu, moves, data, op);
        }
        // No atomic multiplies, and a loop of swaps takes quadratic time where many lanes meet.
        if const { matches!(F::EXACT, Some(Exact::Times)) } && copies < 32 {
            return derived_scatter_reduce(gpu, moves, data, op);
        }
        let checks_indices =
            I::MIN < I::ZERO || data.len().unbounded_shr(8 * size_of::<I>() as u32) == 0;
        let plan = FoldPlan { fold: F::EXACT.expect("checked above"), copies, checks_indices };
        launch(gpu, plan, Argument::view(moves), Argument::view(data))
    }
}

/// How often the places fit in shared memory. There are few answers, so that few kernels are compiled.
fn copies(places: usize, item_bytes: usize) -> usize {
    let slots = SHARED_BYTES / item_bytes.max(4);
    [32, 4, 1].into_iter().find(|&copies| places <= slots / copies).unwrap_or(0)
}

unsafe fn launch(gpu: &CudaPar, plan: FoldPlan, moves: Argument, data: Argument) -> Result<()> {
    let (tallies, words) = tally_table(data.item.size(), data.len, moves.len);
    let arguments = [
        ("Data", data),
        ("Tallies", Argument::no_buffer::<u32>()),
        ("DATA_LEN", Argument::number(data.len)),
        ("SLOTS_OF_TALLIES", Argument::number(tallies)),
        ("Input", moves),
    ];
    let fold = Bound::new(gpu, plan, &arguments)?;
    let apply = (tallies > 0)
        .then(|| Bound::new(gpu, ApplyPlan(plan.fold), &arguments[..4]))
        .transpose()?;
    let max_blocks = Tuning::of(gpu).fold_blocks * gpu.queue().device.processors;
    let blocks = Some(fold.kernel.require_blocks_for(moves.len)?.min(max_blocks));

    // SAFETY: an index is checked unless its type keeps it in range, and the table has that many slots.
    gpu.raw_as_one_call(|gpu| unsafe {
        let mut words = gpu.vector::<u32>(words)?;
        let words = Argument::buffer(words.slice_mut(..));
        fold.with("Tallies", words)
            .launch(gpu, Call { len: moves.len, blocks, ..Call::default() })?;
        let call = Call { len: tallies, ..Call::default() };
        apply.map_or(Ok(()), |apply| apply.with("Tallies", words).launch(gpu, call))
    })
}

/// The slots of the smaller of the tables that `kernels/scatter/exact.cuh` describes, and its 32-bit words.
fn tally_table(item_bytes: usize, places: usize, moves: usize) -> (usize, usize) {
    let hashed = (2 * moves.min(places)).next_power_of_two();
    match item_bytes {
        4.. => (0, 0),
        _ if 3 * hashed < places => (hashed, 3 * hashed),
        _ => (places, places),
    }
}

#[derive(Clone, Copy, PartialEq)]
struct FoldPlan {
    fold: Exact,
    copies: usize,
    checks_indices: bool,
}

impl Plan for FoldPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let (moves, size) = (generator.view("Input"), generator.view("Data").item.size());
        // A cache takes several times the code for each item.
        let weight = moves.weight.max(if self.copies == 32 { 1 } else { 32 });
        let items = power_of_two_within(tuning.fold_bytes / moves.bytes().max(1))
            .min(copies_within_budget(weight))
            .min(MAX_ITEMS);
        generator.checks_indices = true;
        generator.constant("FOLD", self.fold as u8);
        generator.constant(
            "SLOTS",
            if self.copies > 0 { SHARED_BYTES / size.max(4) } else { CACHE_SLOTS },
        );
        generator.constant("COPIES", self.copies);
        generator.constant("CHECKED", self.checks_indices);
        // A run's moves are used up one by one, so their size does not limit it.
        generator.constant("RUN", run_len(&[&ViewShape { item: Ty::BOOL, ..moves }]).min(items));
        generator.finish("scatter/scatter_reduce.cu", Shape { threads: tuning.fold_threads, items })
    }
}

#[derive(Clone, PartialEq)]
struct ApplyPlan(Exact);

impl Plan for ApplyPlan {
    fn program(&self, mut generator: Generator, _: &Tuning) -> Result<Program> {
        generator.constant("FOLD", self.0 as u8);
        generator.finish("scatter/apply_tallies.cu", Shape { threads: 256, items: 4 })
    }
}
