//! Plans the boxes of `kernels/axis/box.cuh`, in which reductions, scans and transpositions take an array.

mod sort;

use impel_core::backend::{
    Lines, ScanKind, Sink, View, derived_reduce_along, derived_scan_along, derived_transpose,
};
use impel_core::kernel::{Argument, Named};
use impel_core::{BinaryOp, Result};

pub use self::sort::sort_rows;
use super::plan::{Bound, Plan};
use super::scan::arguments;
use super::tile::{entry_bytes, seed};
use super::tuning::{Tuning, UNROLLING_BUDGET, copies_within_budget, power_of_two_within, run_len};
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::runtime::Call;

/// Shared memory would not hold a tree over a warp's larger items.
const MAX_ITEM_BYTES: usize = 256;
const MAX_SHARED_BYTES: usize = 40 << 10;

/// # Safety
/// As for `Backend::raw_reduce_along`.
pub unsafe fn reduce<V: View>(
    gpu: &CudaPar,
    input: &V,
    lines: Lines,
    output: &impl Sink<Item = V::Item>,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    // SAFETY: both ways have this function's contract.
    unsafe {
        if const { size_of::<V::Item>() > MAX_ITEM_BYTES } {
            return derived_reduce_along(gpu, input, lines, output, init, op);
        }
        let call = Call { seeded: init.is_some(), ..Call::default() };
        launch(gpu, BoxPlan::Reduce, &arguments(input, output, op, &seed(init)), lines, call)
    }
}

/// # Safety
/// As for `Backend::raw_scan_along`.
pub unsafe fn scan<V: View>(
    gpu: &CudaPar,
    input: &V,
    lines: Lines,
    output: &impl Sink<Item = V::Item>,
    kind: ScanKind<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    // SAFETY: both ways have this function's contract.
    unsafe {
        if const { size_of::<V::Item>() > MAX_ITEM_BYTES } {
            return derived_scan_along(gpu, input, lines, output, kind, op);
        }
        let call = Call {
            seeded: kind.init().is_some(),
            exclusive: kind.is_exclusive(),
            ..Call::default()
        };
        launch(gpu, BoxPlan::Scan, &arguments(input, output, op, &seed(kind.init())), lines, call)
    }
}

/// # Safety
/// As for `Backend::raw_transpose`.
pub unsafe fn transpose<V: View>(
    gpu: &CudaPar,
    input: &V,
    lines: Lines,
    output: &impl Sink<Item = V::Item>,
) -> Result<()> {
    // Such an item fills whole sectors of memory, wherever it lies.
    if const { size_of::<V::Item>() >= 64 } {
        return derived_transpose(gpu, input, lines, output);
    }
    let arguments = [("Input", Argument::view(input)), ("Output", Argument::view(output))];
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe { launch(gpu, BoxPlan::Transpose, &arguments, lines, Call::default()) }
}

/// The list starts with `Input`.
unsafe fn launch(
    gpu: &CudaPar,
    plan: BoxPlan,
    arguments: &[Named],
    lines: Lines,
    call: Call,
) -> Result<()> {
    let shape = [
        ("OUTER", lines.outer),
        ("LEN", lines.len),
        ("INNER", lines.inner),
        ("INNER_BITS", 0),
        ("ALONG_BITS", 0),
        ("ACROSS", 0),
    ];
    let bound = Bound::new(
        gpu,
        plan,
        &[arguments, &shape.map(|(name, it)| (name, Argument::number(it)))].concat(),
    )?;
    let (kernel, size) = (bound.kernel, arguments[0].1.item.size());

    // A box is as long as its lines if that leaves it wide enough, and then as wide as it can be.
    let bits_for = |count: usize| count.next_power_of_two().ilog2();
    let (slots, steps) = (kernel.tile_len / kernel.step, lines.len.div_ceil(kernel.step));
    let enough = match plan {
        BoxPlan::Transpose => slots.ilog2() / 2,
        _ => (Tuning::of(gpu).box_width_bytes / size).clamp(1, (slots / 2).min(32)).ilog2(),
    };
    let inner_bits =
        bits_for(lines.inner).min(enough.max(slots.ilog2().saturating_sub(bits_for(steps))));
    let along_bits = bits_for(steps).min(slots.ilog2() - inner_bits);

    let across = lines.outer.div_ceil(slots >> (inner_bits + along_bits))
        * lines.inner.div_ceil(1 << inner_bits);
    let chunks = steps.div_ceil(1 << along_bits);
    let blocks = kernel.require_blocks_for((across * chunks).saturating_mul(kernel.tile_len))?;
    let entries = if plan == BoxPlan::Transpose { 0 } else { (blocks - across) << inner_bits };
    let call = Call {
        len: lines.items(),
        blocks: Some(blocks),
        totals_bytes: entries * entry_bytes(size),
        ..call
    };
    let bound = bound
        .with("INNER_BITS", Argument::number(inner_bits as usize))
        .with("ALONG_BITS", Argument::number(along_bits as usize))
        .with("ACROSS", Argument::number(across));
    // SAFETY: the boxes cover the array, and each chunk but the last has an entry for each column.
    unsafe { bound.launch(gpu, call) }
}

#[derive(Clone, Copy, PartialEq)]
enum BoxPlan {
    Reduce,
    Scan,
    Transpose,
}

impl Plan for BoxPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let (input, output) = (generator.view("Input"), generator.view("Output"));
        let (file, shape, shared_each) = match self {
            Self::Reduce => ("axis/reduce_along.cu", tuning.reduce_along, 2),
            Self::Scan => ("axis/scan_along.cu", tuning.scan_along, 2),
            Self::Transpose => ("axis/transpose.cu", tuning.transpose, 1),
        };
        let (size, mut weight, mut step) = (input.item.size(), input.weight + output.weight, 1);
        generator.move_through_registers(size);
        if *self != Self::Transpose {
            let cost = generator.cost("COMBINE");
            weight += if *self == Self::Scan { 2 * cost.weight } else { cost.weight };
            // A group of at least a few items keeps the tree above them small.
            step = run_len(&[&input])
                .max(power_of_two_within(64 / size).min(4))
                .min(copies_within_budget(weight / 4));
            generator.constant("FAN_BITS", if size <= 32 { 3 } else { 2 });
            generator.constant("SEGMENTED", false);
            generator.constant("ALWAYS_SAFE", cost.always_safe && cost.is_inlined);
            generator.constant("LEVELS_UNROLLED", 1);
        }

        let slots = power_of_two_within(MAX_SHARED_BYTES / (shared_each * size));
        let threads = shape.threads.min(slots);
        // Each item takes a register, however small it is.
        let items = (shape.row_bytes / size.max(input.bytes()).max(4))
            .min(2 * UNROLLING_BUDGET / weight.max(1));
        let rounds = power_of_two_within(items / step).min(slots / threads);
        generator.min_blocks = if size <= 8 { shape.min_blocks } else { 0 };
        generator.constant("STEP", format!("int({step})"));
        generator.constant("ROUNDS", rounds);
        // Such an input may be finished from what was never loaded, which spares a test.
        generator.constant("IS_STRAIGHT", generator.is_straight() && !generator.checks_indices);
        Ok(Program { step, ..generator.finish(file, Shape { threads, items: rounds * step })? })
    }
}
