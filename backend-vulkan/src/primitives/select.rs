use impel_core::Result;
use impel_core::backend::{Backend, Sink, Spare, View};
use impel_core::kernel::Argument;

use super::chain::{Chain, Links};
use super::elementwise::copy_first;
use crate::VulkanPar;

/// # Safety
/// As for `Backend::raw_partition`.
pub unsafe fn partition(
    gpu: &VulkanPar,
    items: &impl View,
    yes: &impl Sink,
    no: &impl Sink,
) -> Result<usize> {
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe { select(gpu, [Argument::view(items), Argument::view(yes), Argument::view(no)]) }
}

/// A tile could overwrite items that an earlier one has yet to read, so those that are kept go by way of scratch.
///
/// # Safety
/// As for `Backend::raw_partition_in_place`.
pub unsafe fn partition_in_place<D: Sink>(
    gpu: &VulkanPar,
    items: &impl View,
    data: &D,
    no: &impl Sink,
) -> Result<usize> {
    /// # Safety
    /// As for `partition_in_place`, and `spare` is as long as `data`.
    unsafe fn erased(gpu: &VulkanPar, [items, data, spare, no]: [Argument; 4]) -> Result<usize> {
        // SAFETY: only the items that were written are copied.
        gpu.raw_as_one_call(|gpu| unsafe {
            let kept = select(gpu, [items, spare, no])?;
            copy_first(gpu, kept, spare, data).map(|()| kept)
        })
    }
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe {
        let spare = Spare::<D>::new(gpu, data.len())?;
        erased(
            gpu,
            [
                Argument::view(items),
                Argument::view(data),
                Argument::view(&*spare),
                Argument::view(no),
            ],
        )
    }
}

/// # Safety
/// As for `Backend::raw_partition`.
unsafe fn select(gpu: &VulkanPar, [items, yes, no]: [Argument; 3]) -> Result<usize> {
    let links = Links {
        file: "select/select.rs",
        len: items.len,
        item_bytes: size_of::<usize>(),
        only_last: false,
        views_and_operators: &[("Input", items), ("Yes", yes), ("No", no)],
        numbers: &[("YES_LEN", yes.len), ("NO_LEN", no.len), ("TOTAL", 0)],
    };
    // SAFETY: the kernel heeds the length of each output.
    unsafe { Chain::new(gpu, links)?.run_for_total(gpu) }
}
