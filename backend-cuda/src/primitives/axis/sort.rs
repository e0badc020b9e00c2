//! The first items of each row: a thread keeps a few in its registers, and a block sorts rows that fit in its tile.

use impel_core::Result;
use impel_core::backend::{MAX_SORTED_BYTES, Order, Sink, View, derived_sort_rows};
use impel_core::kernel::{Argument, Named};

use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::primitives::merge::{Purpose, RowsPlan, Tiling, plan_order};
use crate::primitives::plan::{Bound, Plan};
use crate::primitives::tuning::Tuning;
use crate::runtime::Call;

const THREADS: usize = 128;
/// The most items that a thread keeps, and the most bytes of them.
const MAX_KEPT: usize = 16;
const MAX_KEPT_BYTES: usize = 256;
const MAX_KEPT_WIDTH: usize = 1024;

/// # Safety
/// As for `Backend::raw_sort_rows`.
pub unsafe fn sort_rows<V: View, O: Order<V::Item>>(
    gpu: &CudaPar,
    input: &V,
    width: usize,
    output: &impl Sink<Item = V::Item>,
    kept: usize,
    order: &O,
) -> Result<()> {
    let arguments = [
        ("Input", Argument::view(input)),
        ("Output", Argument::view(output)),
        ("KEY", Argument::operator(order.key())),
        ("LESS", Argument::operator(order.less())),
        ("WIDTH", Argument::number(width)),
        ("KEPT", Argument::number(kept)),
    ];
    if const { size_of::<V::Item>() <= MAX_SORTED_BYTES }
        && let Some((bound, blocks)) = bind(gpu, &arguments, (width, kept), O::RADIX.is_some())?
    {
        let blocks =
            bound.kernel.require_blocks_for(blocks.saturating_mul(bound.kernel.tile_len))?;
        // SAFETY: the blocks cover the rows, and the output has `kept` places for each.
        return unsafe {
            bound.launch(gpu, Call { len: input.len(), blocks: Some(blocks), ..Call::default() })
        };
    }
    derived_sort_rows(gpu, input, width, output, kept, order)
}

/// A kernel and its number of blocks, unless the rows are too long. An order with digits is a true one, and cheap.
fn bind<'a>(
    gpu: &CudaPar,
    arguments: &[Named<'a>],
    (width, kept): (usize, usize),
    has_digits: bool,
) -> Result<Option<(Bound<'a>, usize)>> {
    let (Argument { len, item, .. }, tuning) = (arguments[0].1, Tuning::of(gpu));
    let (rows, places) = (len / width, kept.next_power_of_two().max(4));
    let fills_gpu = rows >= THREADS * gpu.queue().device.processors;
    let suits_threads = width <= if fills_gpu { MAX_KEPT_WIDTH } else { tuning.kept_width };
    if has_digits && places <= MAX_KEPT && places * item.size() <= MAX_KEPT_BYTES && suits_threads {
        return Ok(Some((
            Bound::new(gpu, KeepPlan { places }, arguments)?,
            rows.div_ceil(THREADS),
        )));
    }

    let tiling = Tiling::new(gpu, Purpose::SegmentedSort, len, item.size());
    // The tile is shorter still for a heavy order, but this spares most long rows a kernel that they cannot use.
    if width > tiling.tuning(tuning).shape(item.size(), 0).tile_len() {
        return Ok(None);
    }
    let bound = Bound::new(gpu, RowsPlan { tiling, file: "axis/sort_lines.cu" }, arguments)?;
    let rows_each = bound.kernel.tile_len / width;
    Ok((rows_each > 0).then(|| (bound, rows.div_ceil(rows_each))))
}

#[derive(Clone, PartialEq)]
struct KeepPlan {
    places: usize,
}

impl Plan for KeepPlan {
    fn program(&self, mut generator: Generator, _: &Tuning) -> Result<Program> {
        plan_order(&mut generator);
        generator.constant("RUN", 4);
        generator.finish("axis/keep_firsts.cu", Shape { threads: THREADS, items: self.places })
    }
}
