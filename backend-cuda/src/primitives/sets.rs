use impel_core::backend::{
    Backend, MAX_SORTED_BYTES, Order, SetOperation, Sink, View, derived_set_operation,
};
use impel_core::kernel::{Argument, Named};
use impel_core::{Element, Error, Result};

use super::merge::{BROKEN_ORDER, Pass, Purpose, Tiling, arguments};
use super::tile::counts_bytes;
use crate::CudaPar;
use crate::runtime::Call;

/// # Safety
/// As for `Backend::raw_set_operation`.
pub unsafe fn set_operation<T: Element>(
    gpu: &CudaPar,
    operation: SetOperation,
    (a, b): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<usize> {
    // SAFETY: both ways have this function's contract.
    unsafe {
        if const { size_of::<T>() > MAX_SORTED_BYTES } {
            return derived_set_operation(gpu, operation, (a, b), output, order);
        }
        launch(gpu, operation, &arguments(a, b, output, order))
    }
}

unsafe fn launch(gpu: &CudaPar, operation: SetOperation, arguments: &[Named; 6]) -> Result<usize> {
    let [(_, a), (_, b), (_, output), ..] = arguments;
    let own = [("OUTPUT_LEN", output.len), ("KEPT", operation.kept_bits())];
    let arguments = [&arguments[..], &own.map(|(name, it)| (name, Argument::number(it)))].concat();
    let tiling = Tiling::new(gpu, Purpose::SetOperation, a.len + b.len, a.item.size());
    let pass = Pass::new(gpu, tiling, "sets/set_operation.cu", &arguments)?;
    let (kernel, len) = (pass.work.kernel, a.len + b.len);
    let tiles = kernel.require_blocks_for(len)?;
    // SAFETY: the kernel writes only within `OUTPUT_LEN` and gives a count, and the table of cuts is new.
    let count = gpu.raw_as_one_call(|gpu| unsafe {
        let cuts = pass.new_cuts(gpu, tiles)?;
        let call = Call { len, counts_bytes: counts_bytes(kernel, len), ..Call::default() };
        pass.cut(gpu, &cuts, (len, tiles), 1)?.launch_for(gpu, call)
    })?;
    if count == BROKEN_ORDER { Err(Error::BrokenOrder) } else { Ok(count) }
}
