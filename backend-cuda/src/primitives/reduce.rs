use impel_core::backend::{Sink, View};
use impel_core::kernel::Named;
use impel_core::view::discard;
use impel_core::{BinaryOp, Result};

use super::plan::{Bound, Plan};
use super::scan::arguments;
use super::tile::{self, Heads, plan_tile, seed};
use super::tuning::Tuning;
use crate::CudaPar;
use crate::codegen::{Generator, Program};
use crate::runtime::Call;

/// # Safety
/// As for `Backend::raw_reduce`.
pub unsafe fn reduce<V: View>(
    gpu: &CudaPar,
    input: &V,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<V::Item> {
    let (nowhere, seed) = (discard(), seed(init));
    let (bound, call) = bind(gpu, &arguments(input, &nowhere, op, &seed), true)?;
    // SAFETY: the kernel reads only the input, and gives one of its items.
    unsafe { bound.launch_for(gpu, Call { seeded: init.is_some(), ..call }) }
}

/// # Safety
/// As for `Backend::raw_reduce_into`.
pub unsafe fn reduce_into<V: View>(
    gpu: &CudaPar,
    input: &V,
    output: &impl Sink<Item = V::Item>,
    init: V::Item,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    let seed = seed(Some(init));
    let (bound, call) = bind(gpu, &arguments(input, output, op, &seed), false)?;
    // SAFETY: the kernel writes only the output's one place.
    unsafe { bound.launch(gpu, Call { seeded: true, ..call }) }
}

fn bind<'a>(
    gpu: &CudaPar,
    arguments: &[Named<'a>; 4],
    returns: bool,
) -> Result<(Bound<'a>, Call<'static>)> {
    let (bound, input) = (Bound::new(gpu, ReducePlan { returns }, arguments)?, arguments[0].1);
    let call = tile::call(bound.kernel, input.len, input.item, Heads::Nowhere);
    Ok((bound, call))
}

#[derive(Clone, PartialEq)]
struct ReducePlan {
    returns: bool,
}

impl Plan for ReducePlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let is_wide = generator.operand("COMBINE").size() > 8;
        let tuning = if is_wide { tuning.wide_reduce } else { tuning.reduce };
        let shape = plan_tile(&mut generator, tuning, Heads::Nowhere, false);
        generator.constant("RETURNS", self.returns);
        generator.finish("reduce/reduce.cu", shape)
    }
}
