//! The first few items of a short sequence, by counting those that go before each.

use impel_core::Result;
use impel_core::backend::{Order, Sink, View, derived_sort_prefix};
use impel_core::kernel::Argument;

use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::primitives::merge::plan_order;
use crate::primitives::plan::{Bound, Plan};
use crate::primitives::tuning::Tuning;
use crate::runtime::Call;

const MAX_ITEM_BYTES: usize = 16;
const THREADS: usize = 256;

/// # Safety
/// As for `Backend::raw_sort_prefix`.
pub unsafe fn sort_prefix<D: View + Sink, O: Order<D::Item>>(
    gpu: &CudaPar,
    data: &D,
    output: &impl Sink<Item = D::Item>,
    order: &O,
) -> Result<()> {
    let (len, tuning) = (data.len(), Tuning::of(gpu));
    // Only an order with digits is sure to give each item a rank of its own.
    let counts = const { O::RADIX.is_some() && size_of::<D::Item>() <= MAX_ITEM_BYTES };
    if !counts || len > tuning.counted_len || len * output.len() > tuning.counted_pairs {
        return derived_sort_prefix(gpu, data, output, order);
    }
    let arguments = [
        ("Data", Argument::view(data)),
        ("Output", Argument::view(output)),
        ("KEY", Argument::operator(order.key())),
        ("LESS", Argument::operator(order.less())),
        ("OUTPUT_LEN", Argument::number(output.len())),
    ];
    // SAFETY: the kernel writes only within `OUTPUT_LEN`.
    unsafe { Bound::new(gpu, PrefixPlan, &arguments)?.launch(gpu, Call { len, ..Call::default() }) }
}

#[derive(Clone, PartialEq)]
struct PrefixPlan;

impl Plan for PrefixPlan {
    fn program(&self, mut generator: Generator, _: &Tuning) -> Result<Program> {
        // The kernel takes its items in threes.
        let items = if plan_order(&mut generator) <= 8 { 9 } else { 3 };
        let program = generator.finish("sort/sort_prefix.cu", Shape { threads: THREADS, items })?;
        Ok(Program { tile_len: items, ..program })
    }
}
