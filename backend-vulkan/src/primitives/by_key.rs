use impel_core::backend::{Sink, View};
use impel_core::kernel::Argument;
use impel_core::{BinaryOp, Result};

use super::chain::{Chain, Links};
use crate::VulkanPar;

/// # Safety
/// As for `Backend::raw_reduce_runs`.
pub unsafe fn reduce<V: View>(
    gpu: &VulkanPar,
    heads: &impl View,
    (keys, out_keys): (&impl View, &impl Sink),
    (values, out_values): (&V, &impl Sink),
    op: &impl BinaryOp<V::Item>,
) -> Result<usize> {
    let links = Links {
        file: "by_key/reduce_runs.rs",
        len: values.len(),
        item_bytes: size_of::<V::Item>(),
        only_last: false,
        views_and_operators: &[
            ("Heads", Argument::view(heads)),
            ("Keys", Argument::view(keys)),
            ("Values", Argument::view(values)),
            ("OutKeys", Argument::view(out_keys)),
            ("OutValues", Argument::view(out_values)),
            ("OP", Argument::operator(op)),
        ],
        numbers: &[
            ("OUT_KEYS_LEN", out_keys.len()),
            ("OUT_VALUES_LEN", out_values.len()),
            ("TOTAL", 0),
        ],
    };
    // SAFETY: the inputs are equally long, and the kernel heeds the length of each output.
    unsafe { Chain::new(gpu, links)?.run_for_total(gpu) }
}
