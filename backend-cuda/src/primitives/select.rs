use impel_core::backend::{Sink, View};
use impel_core::kernel::Argument;
use impel_core::{Element, Result};

use super::plan::{Bound, Plan};
use super::tile::{counts_bytes, plan_reading};
use super::tuning::Tuning;
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::runtime::Call;

const MAX_ITEMS: usize = 128;

/// # Safety
/// As for `Backend::raw_partition`.
pub unsafe fn partition<T: Element>(
    gpu: &CudaPar,
    items: &impl View<Item = (bool, T)>,
    yes: &impl Sink<Item = T>,
    no: &impl Sink<Item = T>,
) -> Result<usize> {
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe { launch(gpu, [Argument::view(items), Argument::view(yes), Argument::view(no)]) }
}

/// # Safety
/// As for `Backend::raw_partition_in_place`.
pub unsafe fn partition_in_place<D: Sink>(
    gpu: &CudaPar,
    items: &impl View<Item = (bool, D::Item)>,
    data: &D,
    no: &impl Sink<Item = D::Item>,
) -> Result<usize> {
    // An error in place of the count would leave nobody knowing which items are kept.
    let turn = gpu.queue().take_turn();
    turn.hear_earlier_faults()?;
    // SAFETY: a tile writes only once every earlier one has been read.
    unsafe { partition(gpu, items, data, no) }
}

unsafe fn launch(gpu: &CudaPar, [input, yes, no]: [Argument; 3]) -> Result<usize> {
    let (yes_len, no_len, len) = (Argument::number(yes.len), Argument::number(no.len), input.len);
    let arguments =
        [("Input", input), ("Yes", yes), ("No", no), ("YES_LEN", yes_len), ("NO_LEN", no_len)];
    let is_short = Tuning::of(gpu).is_short(len, yes.item.size());
    let bound = Bound::new(gpu, SelectPlan { is_short, keeps_both: !no.fits_any_len }, &arguments)?;
    let counts_bytes = counts_bytes(bound.kernel, len);
    // SAFETY: the kernel writes only within the two lengths, and gives a count.
    unsafe { bound.launch_for(gpu, Call { len, counts_bytes, ..Call::default() }) }
}

#[derive(Clone, PartialEq)]
struct SelectPlan {
    is_short: bool,
    keeps_both: bool,
}

impl Plan for SelectPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        generator.constant("KEEPS_BOTH", self.keeps_both);
        // The only operator of its look-back is the sum of counts.
        generator.constant("ALWAYS_SAFE", true);
        generator.constant("LEVELS_UNROLLED", 5);
        // A whole number of batches, each of whole runs and nearly as long as may be.
        let fit = |Shape { items, .. }, max_batch: usize| {
            let (items, batches) = (items.min(MAX_ITEMS), items.min(MAX_ITEMS).div_ceil(max_batch));
            if items / batches < 8 { items } else { items / batches / 4 * 4 * batches }
        };
        let tuning = if self.is_short { tuning.short_scan } else { tuning.select };
        let (input, size) = (generator.view("Input"), generator.view("Yes").item.size());
        generator.move_through_registers(size);
        let shape = plan_reading(&mut generator, tuning, &input, size, fit);
        generator.finish("select/select.cu", shape)
    }
}
