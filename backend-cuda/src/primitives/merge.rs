//! Merges of two inputs, and what sorts and set operations share with them.

use impel_core::backend::{Backend, MAX_SORTED_BYTES, Order, Sink, View, derived_merge};
use impel_core::kernel::{Argument, Named};
use impel_core::{Element, ExecutionPolicy, Result, Vector};

use super::plan::{Bound, Plan};
use super::tuning::{MergeTuning, Tuning};
use crate::codegen::{Generator, Program, Shape};
use crate::runtime::Call;
use crate::{Cuda, CudaPar};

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
    let pass = Pass::new(gpu, Purpose::Merge, "merge/merge_inputs.cu", arguments)?;
    let tiles = pass.work.kernel.require_blocks_for(len)?;
    // SAFETY: the output is as long as both inputs, and the table of cuts is new.
    gpu.raw_as_one_call(|gpu| unsafe {
        let mut cuts = pass.new_cuts(gpu, tiles)?;
        pass.cut(gpu, &mut cuts, (len, tiles), 1)?.launch(gpu, Call { len, ..Call::default() })
    })
}

/// A kernel that finds where each tile starts in each of its runs, and one that works on the tiles.
pub struct Pass<'a> {
    cut: Bound<'a>,
    pub work: Bound<'a>,
    ways: usize,
}

impl<'a> Pass<'a> {
    pub fn new(
        gpu: &CudaPar,
        purpose: Purpose,
        file: &'static str,
        arguments: &[Named<'a>],
    ) -> Result<Self> {
        let zero = Argument::number(0);
        let own = [("Cuts", Argument::no_buffer::<usize>()), ("TILES", zero), ("PASS", zero)];
        let arguments = [arguments, &own].concat();
        let bind = |file| Bound::new(gpu, RowsPlan { purpose, file }, &arguments);
        let ways = purpose.tuning(Tuning::of(gpu)).ways;
        Ok(Self { work: bind(file)?, cut: bind(purpose.cut_file())?, ways })
    }

    pub fn new_cuts(&self, gpu: &CudaPar, tiles: usize) -> Result<Vector<usize, Cuda>> {
        gpu.vector((tiles + 1) * self.ways)
    }

    /// Launches the first kernel, and gives the second. Passes count from 1.
    ///
    /// # Safety
    /// As for `Bound::launch`. The table is for that many tiles, and has served only earlier passes.
    pub unsafe fn cut<'b>(
        &'b self,
        gpu: &CudaPar,
        cuts: &'b mut Vector<usize, Cuda>,
        (len, tiles): (usize, usize),
        pass: usize,
    ) -> Result<Bound<'b>> {
        let cuts = Argument::buffer(cuts.slice_mut(..));
        let [cut, work] = [&self.cut, &self.work].map(|bound| {
            bound
                .clone()
                .with("Cuts", cuts)
                .with("TILES", Argument::number(tiles))
                .with("PASS", Argument::number(pass))
        });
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

impl Purpose {
    pub fn tuning(self, tuning: &Tuning) -> MergeTuning {
        match self {
            Self::Merge => tuning.merge,
            Self::SetOperation => tuning.sets,
            Self::Sort => tuning.merge_sort,
            Self::SegmentedSort => tuning.segment_sort,
        }
    }

    fn cut_file(self) -> &'static str {
        match self {
            Self::Merge | Self::SetOperation => "merge/cut_inputs.cu",
            Self::Sort | Self::SegmentedSort => "sort/cut_runs.cu",
        }
    }
}

/// A kernel on the tiles of `kernels/block/merge_rows.cuh`. All those of one purpose have the same tiles.
#[derive(Clone, PartialEq)]
pub struct RowsPlan {
    pub purpose: Purpose,
    pub file: &'static str,
}

impl Plan for RowsPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let (tuning, size) = (self.purpose.tuning(tuning), generator.operand("KEY").size());
        let shape = tuning.shape(size, plan_order(&mut generator));
        generator.constant("WAYS", tuning.ways);
        generator.constant("ROWS", shape.rows);
        generator.constant("TILE", format!("int({})", shape.tile_len()));
        generator.constant("PREFETCH_TILES", tuning.prefetch_bytes / (shape.tile_len() * size));
        generator.constant("SEGMENTED", self.purpose == Purpose::SegmentedSort);
        generator.constant("KEEPS_PAIRS", self.purpose == Purpose::SetOperation);
        generator.constant("BROKEN_ORDER", format!("{BROKEN_ORDER}ull"));
        generator.constant("LEVELS_UNROLLED", 5);

        // A kernel that cuts only finds its way among the tiles, and holds none.
        let holds_tile = self.file != self.purpose.cut_file();
        if holds_tile {
            generator.min_blocks = if size <= tuning.row_bytes / 3 { tuning.min_blocks } else { 1 };
            // Three words for each row beside its items, and a little to align them.
            generator.shared_bytes =
                ((shape.rows + tuning.ways / 2) * shape.items + 1) * size + 12 * shape.rows + 64;
        }
        let threads = if holds_tile { shape.rows } else { CUT_THREADS };
        let program = generator.finish(self.file, Shape { threads, items: shape.items })?;
        Ok(Program { tile_len: shape.tile_len(), ..program })
    }
}

/// Defines what `kernels/block/order.cuh` needs, and gives the weight of one comparison.
pub fn plan_order(generator: &mut Generator) -> usize {
    let [key, less] = ["KEY", "LESS"].map(|operator| generator.cost(operator));
    generator.constant("ALWAYS_SAFE", [key, less].iter().all(|it| it.always_safe && it.is_inlined));
    2 * key.weight + less.weight
}
