use impel_core::backend::{Backend, Exact, Sink, View, derived_scatter_reduce};
use impel_core::kernel::Argument;
use impel_core::{BinaryOp, ExecutionPolicy, IndexType, Result};

use super::few_places;
use super::fold::{Fold, Table};
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::primitives::plan::{Bound, Plan};
use crate::primitives::tuning::Tuning;
use crate::runtime::Call;

/// # Safety
/// As for `Backend::raw_scatter_reduce`.
pub unsafe fn scatter_reduce<I: IndexType, D: View + Sink, F: BinaryOp<D::Item>>(
    gpu: &CudaPar,
    moves: &impl View<Item = (bool, I, D::Item)>,
    data: &D,
    op: &F,
) -> Result<()> {
    let size = size_of::<D::Item>();
    // SAFETY: every way has this function's contract.
    unsafe {
        if const { F::EXACT.is_some() && size_of::<D::Item>() <= 8 } {
            let operator = F::EXACT.expect("checked above");
            let fold = Fold::new::<I>(gpu, operator, data.len(), size);
            // No atomic multiplies, and a loop of swaps takes quadratic time where many lanes meet.
            if const { matches!(F::EXACT, Some(Exact::Times)) }
                && fold.table != Table::CopyForEachLane
            {
                return derived_scatter_reduce(gpu, moves, data, op);
            }
            launch(gpu, fold, operator, Argument::view(moves), Argument::view(data))
        } else if few_places::suits(gpu, data.len(), size) {
            few_places::scatter_reduce(gpu, moves, data, op)
        } else {
            derived_scatter_reduce(gpu, moves, data, op)
        }
    }
}

unsafe fn launch(
    gpu: &CudaPar,
    fold: Fold,
    operator: Exact,
    moves: Argument,
    data: Argument,
) -> Result<()> {
    let (tallies, words) = tally_table(data.item.size(), data.len, moves.len);
    let own = [
        ("Data", data),
        ("Tallies", Argument::no_buffer::<u32>()),
        ("SLOTS_OF_TALLIES", Argument::number(tallies)),
        ("PLACES", Argument::number(data.len)),
    ];
    let (fold, call) = fold.bind(gpu, ("scatter/scatter_reduce.cu", false), moves, &own[..3])?;
    // SAFETY: an index is checked unless its type keeps it in range, and the table has that many slots.
    unsafe {
        if tallies == 0 {
            return fold.launch(gpu, call);
        }
        let apply = Bound::new(gpu, ApplyPlan(operator), &own)?;
        gpu.raw_as_one_call(|gpu| {
            let mut words = gpu.vector::<u32>(words)?;
            let words = Argument::buffer(words.slice_mut(..));
            fold.with("Tallies", words).launch(gpu, call)?;
            apply.with("Tallies", words).launch(gpu, Call { len: tallies, ..Call::default() })
        })
    }
}

/// The slots of the smaller of the tables that `kernels/scatter/tallies.cuh` describes, and its 32-bit words.
fn tally_table(item_bytes: usize, places: usize, moves: usize) -> (usize, usize) {
    let hashed = (2 * moves.min(places)).next_power_of_two();
    match item_bytes {
        4.. => (0, 0),
        _ if 3 * hashed < places => (hashed, 3 * hashed),
        _ => (places, places),
    }
}

#[derive(Clone, PartialEq)]
struct ApplyPlan(Exact);

impl Plan for ApplyPlan {
    fn program(&self, mut generator: Generator, _: &Tuning) -> Result<Program> {
        generator.alias("FOLDED", &generator.view("Data").item);
        generator.constant("FOLD", self.0 as u8);
        generator.finish("scatter/apply_tallies.cu", Shape { threads: 256, items: 4 })
    }
}
