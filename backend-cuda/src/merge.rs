//! Plans and launches `kernels/cut_runs.cu` and `kernels/merge_runs.cu`, which merge two inputs or
//! the runs of a sort.

use impel_core::backend::{Backend, Order, Sequence, Sink, View};
use impel_core::internal::{MOST_SORTED_BYTES, derived_merge};
use impel_core::{Element, ExecutionPolicy, Result, Vector};

use crate::codegen::{Program, kernel_file};
use crate::runtime::{Arguments, Call, Kernel};
use crate::sort::{Draft, SORT_FILES, Sides, Traced};
use crate::tuning::MergeTuning;
use crate::{Cuda, CudaPar};

pub const TWO_RUNS: &str = kernel_file!("two_runs.cuh");
const CUT_THREADS: usize = 64;

/// # Safety
/// As for `Backend::raw_merge`.
pub unsafe fn merge<T: Element>(
    gpu: &CudaPar,
    a: &impl View<Item = T>,
    b: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<()> {
    if const { size_of::<T>() > MOST_SORTED_BYTES } {
        return gpu.raw_as_one_call(|gpu| derived_merge(gpu, a, b, output, order));
    }
    let (len, sides) = (a.len() + b.len(), Sides::of_merge(a, b, order));
    let passes = Passes::new(gpu, gpu.tuning().merge, &|| sides.trace_merge(output), TWO_RUNS)?;
    let (tiles, arguments) = (passes.merge.require_room_for(len)?, sides.merge_arguments(output));
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    gpu.raw_as_one_call(|gpu| unsafe {
        passes.launch(gpu, &arguments, &mut passes.cutter.table(gpu, tiles)?, (len, tiles), 1)
    })
}

/// The kernel that finds where each tile of a pass starts in each of its runs.
pub struct Cutter {
    kernel: &'static Kernel,
    ways: usize,
}

impl Cutter {
    /// `runs` is the source of its `Runs`, and `trace` gives the parameters which that needs.
    pub fn new(
        gpu: &CudaPar,
        tuning: MergeTuning,
        trace: &impl Fn() -> Traced,
        runs: &str,
        keeps_pairs: bool,
    ) -> Result<Self> {
        let kernel = gpu.kernel(0, &|| {
            let draft =
                Self::add_parameters(trace()).constant("KEEPS_PAIRS", keeps_pairs).draft()?;
            let own = [kernel_file!("cut_runs.cu")];
            plan_on_cuts(tuning, draft, "cut_runs", Some(CUT_THREADS), runs, &own)
        })?;
        Ok(Self { kernel, ways: tuning.ways })
    }

    /// Those that it shares with the kernel that follows it.
    pub fn add_parameters(traced: Traced) -> Traced {
        traced.buffer::<usize>("Cuts").number("TILES").number("PASS")
    }

    pub fn table(&self, gpu: &CudaPar, tiles: usize) -> Result<Vector<usize, Cuda>> {
        gpu.vector((tiles + 1) * self.ways)
    }

    /// Gives the arguments of the kernel that follows it. Passes count from 1.
    ///
    /// # Safety
    /// As for `CudaPar::launch`, with the arguments of the trace. The table is for that many tiles,
    /// has served only earlier passes, and outlives the arguments that are given back.
    pub unsafe fn launch(
        &self,
        gpu: &CudaPar,
        arguments: &Arguments,
        table: &mut Vector<usize, Cuda>,
        (len, tiles): (usize, usize),
        pass: usize,
    ) -> Result<Arguments> {
        let mut arguments = arguments.clone();
        table.slice_mut(..).visit(&mut arguments);
        arguments.push(&tiles);
        arguments.push(&pass);
        let blocks = Some(tiles.div_ceil(31 * self.kernel.warps()));
        // SAFETY: the caller's promise.
        unsafe { gpu.launch(self.kernel, &arguments, Call { len, blocks, ..Call::default() })? };
        Ok(arguments)
    }
}

/// The two kernels of a pass.
pub struct Passes {
    pub cutter: Cutter,
    merge: &'static Kernel,
}

impl Passes {
    /// As for `Cutter::new`.
    pub fn new(
        gpu: &CudaPar,
        tuning: MergeTuning,
        trace: &impl Fn() -> Traced,
        runs: &str,
    ) -> Result<Self> {
        let merge = gpu.kernel(0, &|| {
            let draft = Cutter::add_parameters(trace()).draft()?;
            plan_on_cuts(tuning, draft, "merge_runs", None, runs, &[kernel_file!("merge_runs.cu")])
        })?;
        Ok(Self { cutter: Cutter::new(gpu, tuning, trace, runs, false)?, merge })
    }

    /// Runs the passes from 1 to `last`.
    ///
    /// # Safety
    /// As for `Cutter::launch`, with a new table.
    pub unsafe fn launch(
        &self,
        gpu: &CudaPar,
        arguments: &Arguments,
        cuts: &mut Vector<usize, Cuda>,
        (len, tiles): (usize, usize),
        last: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        (1..=last).try_for_each(|pass| unsafe {
            let arguments = self.cutter.launch(gpu, arguments, cuts, (len, tiles), pass)?;
            gpu.launch(self.merge, &arguments, Call { len, blocks: Some(tiles), ..Call::default() })
        })
    }
}

/// `plan_rows`, for a kernel that has a table of cuts in `runs`.
pub fn plan_on_cuts(
    tuning: MergeTuning,
    mut draft: Draft,
    name: &'static str,
    own_threads: Option<usize>,
    runs: &str,
    own: &[&str],
) -> Result<Program> {
    let size = draft.data.item.size();
    let tile_bytes = tuning.shape(size, draft.weight).tile_len() * size;
    draft.generator.constant("PREFETCH_TILES", tuning.prefetch_bytes / tile_bytes);
    let shared = [runs, kernel_file!("cuts.cuh"), kernel_file!("merge_path.cuh")];
    plan_rows(tuning, draft, name, own_threads, &[&shared, own].concat())
}

/// Finishes a kernel on the tiles of `kernels/merge_rows.cuh`. One with `own_threads` only finds its
/// way among them, and holds none.
pub fn plan_rows(
    tuning: MergeTuning,
    Draft { mut generator, data, weight, .. }: Draft,
    name: &'static str,
    own_threads: Option<usize>,
    own: &[&str],
) -> Result<Program> {
    let size = data.item.size();
    let shape = tuning.shape(size, weight);
    generator.constant("WAYS", tuning.ways);
    generator.constant("ROWS", shape.rows);
    generator.constant("TILE", format!("int({})", shape.tile_len()));
    if own_threads.is_none() {
        generator.least_blocks = if size <= tuning.row_bytes / 3 { tuning.least_blocks } else { 1 };
        // Three words for each row beside its items, and a little to align them.
        generator.shared_bytes =
            ((shape.rows + tuning.ways / 2) * shape.items + 1) * size + 12 * shape.rows + 64;
    }
    let files = [&SORT_FILES[..], &[kernel_file!("merge_rows.cuh")], own].concat();
    let program = generator.finish(name, own_threads.unwrap_or(shape.rows), shape.items, &files)?;
    Ok(Program { tile_len: shape.tile_len(), ..program })
}
