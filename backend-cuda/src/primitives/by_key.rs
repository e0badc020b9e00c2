use impel_core::backend::{Sink, View, read_only};
use impel_core::kernel::Argument;
use impel_core::view::zip;
use impel_core::{BinaryOp, Element, Result};

use super::plan::{Bound, Plan};
use super::scan::{arguments, bind};
use super::tile::{self, Heads, counts_bytes, plan_tile, seed};
use super::tuning::Tuning;
use crate::CudaPar;
use crate::codegen::{Generator, Program};
use crate::runtime::Call;

/// # Safety
/// As for `Backend::raw_scan_runs`.
pub unsafe fn scan<T: Element>(
    gpu: &CudaPar,
    heads: &impl View<Item = bool>,
    values: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    let (input, seed) = (zip((read_only(heads), read_only(values))), seed(init));
    let (bound, call) = bind(gpu, &arguments(&input, output, op, &seed), Heads::InInput)?;
    // SAFETY: the output is as long as the input, and the call has room for every tile's total.
    unsafe { bound.launch(gpu, Call { exclusive: init.is_some(), ..call }) }
}

/// # Safety
/// As for `Backend::raw_reduce_runs`.
pub unsafe fn reduce<K: View, V: View>(
    gpu: &CudaPar,
    heads: &impl View<Item = bool>,
    (keys, out_keys): (&K, &impl Sink<Item = K::Item>),
    (values, out_values): (&V, &impl Sink<Item = V::Item>),
    op: &impl BinaryOp<V::Item>,
) -> Result<usize> {
    let input = zip((read_only(heads), read_only(values)));
    let views = [
        Argument::view(&input),
        Argument::view(keys),
        Argument::view(out_keys),
        Argument::view(out_values),
    ];
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe { launch_reduce(gpu, views, Argument::operator(op)) }
}

unsafe fn launch_reduce(
    gpu: &CudaPar,
    [input, keys, out_keys, output]: [Argument; 4],
    op: Argument,
) -> Result<usize> {
    let arguments = [
        ("Input", input),
        ("Keys", keys),
        ("OutKeys", out_keys),
        ("Output", output),
        ("COMBINE", op),
        ("KEYS_LEN", Argument::number(out_keys.len)),
        ("TOTALS_LEN", Argument::number(output.len)),
    ];
    let is_short = Tuning::of(gpu).is_short(input.len, output.item.size());
    let bound = Bound::new(gpu, ReduceRunsPlan { is_short }, &arguments)?;
    let call = tile::call(bound.kernel, input.len, output.item, Heads::InInput);
    // SAFETY: the kernel writes only within the two lengths, and gives a count.
    unsafe {
        bound.launch_for(gpu, Call { counts_bytes: counts_bytes(bound.kernel, input.len), ..call })
    }
}

#[derive(Clone, PartialEq)]
struct ReduceRunsPlan {
    is_short: bool,
}

impl Plan for ReduceRunsPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let tuning = if self.is_short { tuning.short_scan } else { tuning.runs };
        let shape = plan_tile(&mut generator, tuning, Heads::InInput, true);
        generator.finish("by_key/reduce_runs.cu", shape)
    }
}
