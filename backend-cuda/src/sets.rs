//! Plans and launches `kernels/set_operation.cu`.

use impel_core::backend::{Backend, Order, SetOperation, Sink, View};
use impel_core::internal::{MOST_SORTED_BYTES, derived_set_operation, kept_bits};
use impel_core::{Element, Error, Result};

use crate::CudaPar;
use crate::codegen::kernel_file;
use crate::merge::{Cutter, TWO_RUNS, plan_on_cuts};
use crate::runtime::Call;
use crate::sort::Sides;
use crate::tile::{LOOK_BACK_FILES, table_bytes};

/// What the kernel gives for a count when its tiles' cuts cross.
const BROKEN_ORDER: usize = usize::MAX;

/// # Safety
/// As for `Backend::raw_set_operation`.
pub unsafe fn set_operation<T: Element>(
    gpu: &CudaPar,
    operation: SetOperation,
    (a, b): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<usize> {
    if const { size_of::<T>() > MOST_SORTED_BYTES } {
        return derived_set_operation(gpu, operation, (a, b), output, order);
    }
    let (len, tuning, sides) = (a.len() + b.len(), gpu.tuning().sets, Sides::of_merge(a, b, order));
    let trace = || sides.trace_merge(output).number("OUTPUT_LEN").number("KEPT");
    let cutter = Cutter::new(gpu, tuning, &trace, TWO_RUNS, true)?;
    let kernel = gpu.kernel(0, &|| {
        let mut draft = Cutter::add_parameters(trace()).draft()?;
        draft.generator.constant("BROKEN_ORDER", format!("{BROKEN_ORDER}ull"));
        draft.generator.constant("LEVELS_UNROLLED", 5);
        let own = [kernel_file!("counts.cuh"), kernel_file!("set_operation.cu")];
        // The sorts' files have the first already.
        let own = [&LOOK_BACK_FILES[1..], &own].concat();
        plan_on_cuts(tuning, draft, "set_operation", None, TWO_RUNS, &own)
    })?;

    let tiles = kernel.require_room_for(len)?;
    let mut arguments = sides.merge_arguments(output);
    arguments.push(&output.len());
    arguments.push(&kept_bits(operation));
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    let count = gpu.raw_as_one_call(|gpu| unsafe {
        let mut cuts = cutter.table(gpu, tiles)?;
        let arguments = cutter.launch(gpu, &arguments, &mut cuts, (len, tiles), 1)?;
        let counts_bytes = table_bytes(tiles, size_of::<u64>());
        gpu.launch_for_count(kernel, &arguments, Call { len, counts_bytes, ..Call::default() })
    })?;
    if count == BROKEN_ORDER { Err(Error::BrokenOrder) } else { Ok(count) }
}
