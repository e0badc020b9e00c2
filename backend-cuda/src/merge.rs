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
    let (len, sides) =
        (a.len() + b.len(), Sides { names: ["First", "Second"], views: (a, b), order });
    let trace = || sides.trace().view("Output", output).number("SEAM");
    let mut arguments = sides.arguments();
    output.visit(&mut arguments);
    arguments.push(&a.len());
    gpu.raw_as_one_call(|gpu| {
        let passes = Passes::new(gpu, gpu.tuning().merge, &trace, kernel_file!("two_runs.cuh"))?;
        let tiles = passes.merge.require_room_for(len)?;
        // SAFETY: the caller's promise; the arguments are in the order of the trace.
        unsafe { passes.launch(gpu, arguments, &mut passes.cuts(gpu, tiles)?, (len, tiles), 1) }
    })
}

/// The two kernels of a pass.
pub struct Passes {
    cut: &'static Kernel,
    merge: &'static Kernel,
    ways: usize,
}

impl Passes {
    /// `runs` is the source of their `Runs`, and `trace` gives the parameters which that needs.
    pub fn new(
        gpu: &CudaPar,
        tuning: MergeTuning,
        trace: &impl Fn() -> Traced,
        runs: &str,
    ) -> Result<Self> {
        let plan = |name, threads, own| {
            let draft = trace().buffer::<usize>("Cuts").number("TILES").number("PASS").draft()?;
            plan_rows(tuning, draft, name, threads, &[runs, kernel_file!("cuts.cuh"), own])
        };
        Ok(Self {
            cut: gpu
                .kernel(0, &|| plan("cut_runs", Some(CUT_THREADS), kernel_file!("cut_runs.cu")))?,
            merge: gpu.kernel(0, &|| plan("merge_runs", None, kernel_file!("merge_runs.cu")))?,
            ways: tuning.ways,
        })
    }

    pub fn cuts(&self, gpu: &CudaPar, tiles: usize) -> Result<Vector<usize, Cuda>> {
        gpu.vector((tiles + 1) * self.ways)
    }

    /// Runs the passes from 1 to `last`.
    ///
    /// # Safety
    /// As for `CudaPar::launch`, with the arguments of the trace, and new cuts for that many tiles.
    pub unsafe fn launch(
        &self,
        gpu: &CudaPar,
        mut arguments: Arguments,
        cuts: &mut Vector<usize, Cuda>,
        (len, tiles): (usize, usize),
        last: usize,
    ) -> Result<()> {
        cuts.slice_mut(..).visit(&mut arguments);
        arguments.push(&tiles);
        let call = |blocks| Call { len, blocks: Some(blocks), ..Call::default() };
        // SAFETY: the caller's promise.
        (1..=last).try_for_each(|pass| unsafe {
            let arguments = arguments.and(&pass);
            gpu.launch(self.cut, &arguments, call(tiles.div_ceil(31 * self.cut.warps())))?;
            gpu.launch(self.merge, &arguments, call(tiles))
        })
    }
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
