use impel_core::backend::{Exact, Sink, View, derived_count, read_only};
use impel_core::kernel::Argument;
use impel_core::view::{ViewExt, counting};
use impel_core::{IndexType, Result, op};

use super::fold::{Fold, Table};
use crate::CudaPar;
use crate::runtime::Call;

/// One block writes them all out.
const MAX_BINS: usize = 1 << 15;

/// # Safety
/// As for `Backend::raw_count`.
pub unsafe fn count<K: IndexType>(
    gpu: &CudaPar,
    keys: &impl View<Item = K>,
    bins: Option<&impl View<Item = usize>>,
    counts: &impl Sink<Item = u32>,
) -> Result<()> {
    let (moves, same) =
        (read_only(keys).map(op!(|key: K| (true, key, 1u32))), counting(0..counts.len()));
    let table = bins.map_or(Argument::view(&same), Argument::view);
    let fold = Fold::new::<K>(gpu, Exact::Plus, table.len, size_of::<u32>());
    // SAFETY: both ways have this function's contract.
    unsafe {
        if fold.table == Table::Cache || counts.len() > MAX_BINS {
            return derived_count(gpu, keys, bins, counts);
        }
        launch(gpu, fold, [Argument::view(&moves), table, Argument::view(counts)])
    }
}

unsafe fn launch(gpu: &CudaPar, fold: Fold, [moves, bins, counts]: [Argument; 3]) -> Result<()> {
    let own = [("Bins", bins), ("Output", counts), ("OUTPUT_LEN", Argument::number(counts.len))];
    let (bound, call) = fold.bind(gpu, ("scatter/count.cu", true), moves, &own)?;
    let zeroed_bytes = counts.len * size_of::<u32>();
    // SAFETY: the kernel checks each key and bin, and has a zero for each bin.
    unsafe { bound.launch(gpu, Call { zeroed_bytes, leaves_zeroes: true, ..call }) }
}
