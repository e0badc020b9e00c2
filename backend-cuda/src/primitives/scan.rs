use impel_core::backend::{ScanKind, Sink, View};
use impel_core::kernel::{Argument, Named};
use impel_core::{BinaryOp, Result};

use super::plan::{Bound, Plan};
use super::tile::{self, Heads, plan_tile, seed};
use super::tuning::{Tuning, run_len};
use crate::CudaPar;
use crate::codegen::{Generator, Program};
use crate::runtime::Call;

/// # Safety
/// As for `Backend::raw_scan`.
pub unsafe fn scan<V: View>(
    gpu: &CudaPar,
    input: &V,
    output: &impl Sink<Item = V::Item>,
    kind: ScanKind<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    let seed = seed(kind.init());
    let (bound, call) = bind(gpu, &arguments(input, output, op, &seed), Heads::Nowhere)?;
    let call = Call { seeded: kind.init().is_some(), exclusive: kind.is_exclusive(), ..call };
    // SAFETY: the output is as long as the input, and the call has room for every tile's total.
    unsafe { bound.launch(gpu, call) }
}

/// What every scan and most reductions take.
#[inline]
pub fn arguments<'a, O: Sink>(
    input: &'a impl View,
    output: &'a O,
    op: &'a impl BinaryOp<O::Item>,
    seed: &'a impl View<Item = O::Item>,
) -> [Named<'a>; 4] {
    [
        ("Input", Argument::view(input)),
        ("Output", Argument::view(output)),
        ("COMBINE", Argument::operator(op)),
        ("Seed", Argument::view(seed)),
    ]
}

/// The list starts with those.
pub fn bind<'a>(
    gpu: &CudaPar,
    arguments: &[Named<'a>],
    heads: Heads,
) -> Result<(Bound<'a>, Call<'static>)> {
    let (len, item) = (arguments[0].1.len, arguments[1].1.item);
    let plan = ScanPlan { heads, is_short: Tuning::of(gpu).is_short(len, item.size()) };
    let bound = Bound::new(gpu, plan, arguments)?;
    let call = tile::call(bound.kernel, len, item, heads);
    Ok((bound, call))
}

#[derive(Clone, PartialEq)]
struct ScanPlan {
    heads: Heads,
    is_short: bool,
}

impl Plan for ScanPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let (file, long) = match self.heads {
            Heads::Nowhere => ("scan/scan.cu", tuning.scan),
            Heads::InInput => ("scan/scan.cu", tuning.runs),
            Heads::InOffsets => ("segments/scan_segments.cu", tuning.scan),
        };
        let tuning = if self.is_short { tuning.short_scan } else { long };
        let shape = plan_tile(&mut generator, tuning, self.heads, true);
        generator.constant("OUTPUT_RUN", run_len(&[&generator.view("Output")]).min(shape.items));
        generator.finish(file, shape)
    }
}
