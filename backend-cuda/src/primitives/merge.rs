//! Merges of two inputs, and what sorts and set operations share with them.

use impel_core::backend::{Backend, MAX_SORTED_BYTES, Order, Sink, View, derived_merge};
use impel_core::kernel::{Argument, FaultReport, Named};
use impel_core::{Element, Result};

use super::plan::{Bound, Plan};
use super::scratch::Scratch;
use super::tuning::{MergeTuning, Tuning, UNROLLING_BUDGET};
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::runtime::Call;

const CUT_THREADS: usize = 64;

/// What a set operation gives for a count when its tiles' cuts cross.
pub const BROKEN_ORDER: usize = usize::MAX;

/// # Safety
/// As for `Backend::raw_merge`.
pub unsafe fn merge<T: Element>(
    gpu: &CudaPar,
    a: &impl View<Item = T>,
    b: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<()> {
    // SAFETY: both ways have this function's contract.
    unsafe {
        if const { size_of::<T>() > MAX_SORTED_BYTES } {
            return gpu.raw_as_one_call(|gpu| derived_merge(gpu, a, b, output, order));
        }
        launch(gpu, &arguments(a, b, output, order), a.len() + b.len())
    }
}

/// What `kernels/merge/runs.cuh` takes.
#[inline]
pub fn arguments<'a, T: Element>(
    a: &'a impl View<Item = T>,
    b: &'a impl View<Item = T>,
    output: &'a impl Sink<Item = T>,
    order: &'a impl Order<T>,
) -> [Named<'a>; 6] {
    [
        ("First", Argument::view(a)),
        ("Second", Argument::view(b)),
        ("Output", Argument::view(output)),
        ("KEY", Argument::operator(order.key())),
        ("LESS", Argument::operator(order.less())),
        ("SEAM", Argument::number(a.len())),
    ]
}

unsafe fn launch(gpu: &CudaPar, arguments: &[Named], len: usize) -> Result<()> {
    let item = arguments[0].1.item;
    let pass = Pass::new(
        gpu,
        Tiling::new(gpu, Purpose::Merge, len, item.size()),
        "merge/merge_inputs.cu",
        arguments,
    )?;
    let tiles = pass.work.kernel.require_blocks_for(len)?;
    let call = Call { len, ..Call::default() };
    // SAFETY: the output is as long as both inputs, and the table of cuts is for those tiles.
    unsafe {
        if pass.cut.is_none() {
            return pass.work.launch(gpu, call);
        }
        gpu.raw_as_one_call(|gpu| {
            pass.cut(gpu, &pass.new_cuts(gpu, tiles)?, (len, tiles), 1)?.launch(gpu, call)
        })
    }
}

/// A kernel that works on tiles, and unless that does so itself, one that finds where each starts in each
/// of its runs.
pub struct Pass<'a> {
    cut: Option<Bound<'a>>,
    pub work: Bound<'a>,
    pub ways: usize,
}

impl<'a> Pass<'a> {
    pub fn new(
        gpu: &CudaPar,
        tiling: Tiling,
        file: &'static str,
        arguments: &[Named<'a>],
    ) -> Result<Self> {
        let zero = Argument::number(0);
        let own = [("Cuts", Argument::no_buffer::<usize>()), ("TILES", zero), ("PASS", zero)];
        let arguments = [arguments, &own].concat();
        let bind = |file| Bound::new(gpu, RowsPlan { tiling, file }, &arguments);
        let MergeTuning { ways, finds_cuts, .. } = tiling.tuning(Tuning::of(gpu));
        let cut = (!finds_cuts).then(|| bind(tiling.cut_file())).transpose()?;
        Ok(Self { work: bind(file)?, cut, ways })
    }

    pub fn new_cuts(&self, gpu: &CudaPar, tiles: usize) -> Result<Scratch<usize>> {
        Scratch::new(gpu, if self.cut.is_some() { (tiles + 1) * self.ways } else { 0 })
    }

    /// Launches the kernel that cuts, if there is one, and gives the other. Passes count from 1.
    ///
    /// # Safety
    /// As for `Bound::launch`.  The table is for that many tiles.
    pub unsafe fn cut<'b>(
        &'b self,
        gpu: &CudaPar,
        cuts: &'b Scratch<usize>,
        (len, tiles): (usize, usize),
        pass: usize,
    ) -> Result<Bound<'b>> {
        // SAFETY: the first kernel writes what the second reads.
        let cuts = unsafe { cuts.argument() };
        let complete = |bound: &Bound<'a>| {
            bound
                .clone()
                .with("Cuts", cuts)
                .with("TILES", Argument::number(tiles))
                .with("PASS", Argument::number(pass))
        };
        let work = complete(&self.work);
        let Some(cut) = self.cut.as_ref().map(complete) else { return Ok(work) };
        // The last lane of each warp repeats the first of the next.
        let blocks = Some(tiles.div_ceil(31 * cut.kernel.warps()));
        // SAFETY: the kernel writes only the table, which has room for that many tiles.
        unsafe { cut.launch(gpu, Call { len, blocks, ..Call::default() }) }.map(|()| work)
    }
}

/// What a kernel merges for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Merge,
    SetOperation,
    Sort,
    SegmentedSort,
}

/// Kernels with the same tiling have the same tiles.
#[derive(Clone, Copy, PartialEq)]
pub struct Tiling {
    purpose: Purpose,
    is_short: bool,
    is_wide: bool,
}

impl Tiling {
    pub fn new(gpu: &CudaPar, purpose: Purpose, len: usize, item_bytes: usize) -> Self {
        let tuning = Tuning::of(gpu);
        let is_short =
            len <= tuning.short_merge_bytes / item_bytes && purpose != Purpose::SetOperation;
        Self { purpose, is_short, is_wide: item_bytes > tuning.many_ways_item_bytes }
    }

    pub fn tuning(self, tuning: &Tuning) -> MergeTuning {
        let shape = match self.purpose {
            _ if self.is_short => tuning.short_merge,
            Purpose::Merge => tuning.merge,
            Purpose::SetOperation => tuning.sets,
            Purpose::Sort => tuning.merge_sort,
            Purpose::SegmentedSort => tuning.segment_sort,
        };
        MergeTuning { ways: if self.is_wide { 2 } else { shape.ways }, ..shape }
    }

    fn cut_file(self) -> &'static str {
        match self.purpose {
            Purpose::Merge | Purpose::SetOperation => "merge/cut_inputs.cu",
            Purpose::Sort | Purpose::SegmentedSort => "sort/cut_runs.cu",
        }
    }
}

/// A kernel on the tiles of `kernels/block/merge_rows.cuh`.
#[derive(Clone, PartialEq)]
pub struct RowsPlan {
    pub tiling: Tiling,
    pub file: &'static str,
}

impl Plan for RowsPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let (tuning, size) = (self.tiling.tuning(tuning), generator.operand("KEY").size());
        let shape = tuning.shape(size, plan_order(&mut generator));
        generator.constant("WAYS", tuning.ways);
        generator.constant("ROWS", shape.rows);
        generator.constant("TILE", format!("int({})", shape.tile_len()));
        generator.constant("PREFETCH_TILES", tuning.prefetch_bytes / (shape.tile_len() * size));
        generator.constant("SEGMENTED", self.tiling.purpose == Purpose::SegmentedSort);
        generator.constant("KEEPS_PAIRS", self.tiling.purpose == Purpose::SetOperation);
        generator.constant("FINDS_CUTS", tuning.finds_cuts);
        generator.constant("PAST_END", FaultReport::OFFSET_PAST_END);
        generator.constant("BROKEN_ORDER", format!("{BROKEN_ORDER}ull"));
        generator.constant("LEVELS_UNROLLED", 5);

        generator.tells_host = match self.file {
            "merge/merge_inputs.cu" | "sort/merge_runs.cu" => tuning.finds_cuts,
            file => file == "sort/sort_segments.cu" || file == self.tiling.cut_file(),
        };
        // A kernel that cuts only finds its way among the tiles, and holds none.
        let holds_tile = self.file != self.tiling.cut_file();
        if holds_tile {
            generator.min_blocks = if size <= tuning.row_bytes / 3 { tuning.min_blocks } else { 1 };
            // Three words for each row beside its items, and a little to align them.
            generator.shared_bytes =
                ((shape.rows + tuning.ways / 2) * shape.items + 1) * size + 12 * shape.rows + 96;
        }
        let threads = if holds_tile { shape.rows } else { CUT_THREADS };
        let program = generator.finish(self.file, Shape { threads, items: shape.items })?;
        Ok(Program { tile_len: shape.tile_len(), ..program })
    }
}

/// Defines what `kernels/block/order.cuh` needs, and gives the weight of one comparison.
pub fn plan_order(generator: &mut Generator) -> usize {
    generator.move_through_registers(generator.operand("LESS").size());
    generator.inline_up_to(UNROLLING_BUDGET * 5 / 8);
    let [key, less] = ["KEY", "LESS"].map(|operator| generator.cost(operator));
    generator.constant("ALWAYS_SAFE", [key, less].iter().all(|it| it.always_safe && it.is_inlined));
    2 * key.weight + less.weight
}
