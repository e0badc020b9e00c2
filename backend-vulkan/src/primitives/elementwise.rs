use impel_core::Result;
use impel_core::backend::{Sink, View};
use impel_core::kernel::Argument;

use super::plan::Bound;
use crate::VulkanPar;

/// # Safety
/// As for `Backend::raw_copy`.
pub unsafe fn copy(gpu: &VulkanPar, input: &impl View, output: &impl Sink) -> Result<()> {
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe { copy_first(gpu, input.len(), Argument::view(input), Argument::view(output)) }
}

/// # Safety
/// As for `Backend::raw_copy`, and both have `len` items at least.
pub unsafe fn copy_first(
    gpu: &VulkanPar,
    len: usize,
    input: Argument,
    output: Argument,
) -> Result<()> {
    let bound = Bound::new(
        gpu,
        ("elementwise/copy.rs", &[]),
        &[("Input", input), ("Output", output)],
        &[("LEN", len)],
    )?;
    // SAFETY: the kernel keeps to the first `len` items.
    unsafe { bound.launch_over(gpu, len) }
}
