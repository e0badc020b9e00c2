//! The merge sort, of all the data or of each segment.

use impel_core::backend::Backend;
use impel_core::kernel::{Argument, FaultReport, Named};
use impel_core::{ExecutionPolicy, Result, Vector};

use super::Sort;
use crate::primitives::merge::{Pass, Purpose, RowsPlan};
use crate::primitives::offsets::{Check, offset_arguments};
use crate::primitives::plan::Bound;
use crate::primitives::tuning::Tuning;
use crate::runtime::Call;
use crate::{Cuda, CudaPar};

/// Mirrors kernels/sort/runs.cuh.
type LongTile = [usize; 3];

/// # Safety
/// As for `Backend::raw_sort`.
pub unsafe fn sort(gpu: &CudaPar, sort: &Sort) -> Result<()> {
    let (len, own) = (sort.data.len, [("LongTiles", Argument::no_buffer::<LongTile>())]);
    // SAFETY: each pass writes the spare items that the next reads, and a single tile needs none.
    gpu.raw_as_one_call(|gpu| unsafe {
        let mut spare = (sort.new_spare)(gpu, 0)?;
        let tiles = sort_tiles(gpu, Purpose::Sort, &sort.arguments(&*spare, &own))?
            .kernel
            .require_blocks_for(len)?;
        if tiles > 1 {
            spare = (sort.new_spare)(gpu, len)?;
        }
        Passes::new(gpu, Purpose::Sort, &sort.arguments(&*spare, &own), tiles, tiles)?
            .launch(gpu, len, tiles)
    })
}

/// # Safety
/// As for `Backend::raw_sort_segments`. `longest_segment` fails unless the offsets are good.
pub unsafe fn sort_segments(
    gpu: &CudaPar,
    sort: &Sort,
    offsets: Argument,
    longest_segment: &dyn Fn(&CudaPar) -> Result<usize>,
) -> Result<()> {
    let (len, purpose) = (sort.data.len, Purpose::SegmentedSort);
    // SAFETY: each pass writes the spare items that the next reads. Without a long segment no kernel
    // touches them or the list of tiles, and with one the list has room for all that there can be.
    gpu.raw_as_one_call(|gpu| unsafe {
        let none = (sort.new_spare)(gpu, 0)?;
        let own = [
            ("LongTiles", Argument::no_buffer::<LongTile>()),
            ("LongCount", Argument::no_buffer::<usize>()),
            ("PASS", Argument::number(0)),
        ];
        let arguments = sort.arguments(&*none, &[own, offset_arguments(offsets)].concat());
        let short =
            Bound::new(gpu, RowsPlan { purpose, file: "sort/sort_segments.cu" }, &arguments)?;
        let (tile_len, longest) = (short.kernel.tile_len, longest_segment(gpu)?);
        if longest < 2 {
            return Ok(());
        }

        // A block takes the segments that start in one chunk. Chunks are shorter than tiles, so that the
        // last of those fits too, unless it is long.
        let chunk_len = tile_len - longest.min(tile_len / 4);
        let (chunks, has_long) = (len.div_ceil(chunk_len), longest > tile_len / 4);
        let (spare_len, max_tiles) = if has_long { (len, len / tile_len + chunks) } else { (0, 0) };
        let spare = (sort.new_spare)(gpu, spare_len)?;
        let (mut long_tiles, mut long_count) =
            (gpu.vector::<LongTile>(max_tiles)?, gpu.vector::<usize>(has_long.into())?);
        let long_tiles = Argument::buffer(long_tiles.slice_mut(..));
        let arguments = sort.arguments(&*spare, &[("LongTiles", long_tiles)]);
        let passes =
            || Passes::new(gpu, purpose, &arguments, longest.div_ceil(tile_len), max_tiles);
        let passes = has_long.then(passes).transpose()?;

        let short = short
            .with("LongTiles", long_tiles)
            .with("LongCount", Argument::buffer(long_count.slice_mut(..)));
        let check =
            Check { offsets, empties: None, past_end: FaultReport::OFFSET_PAST_END, chunk_len };
        check.launch(gpu, short, Call { len, blocks: Some(chunks), ..Call::default() })?;
        passes.map_or(Ok(()), |passes| passes.launch(gpu, len, long_count.get(0)?))
    })
}

fn sort_tiles<'a>(gpu: &CudaPar, purpose: Purpose, arguments: &[Named<'a>]) -> Result<Bound<'a>> {
    let plan = RowsPlan { purpose, file: "sort/sort_tiles.cu" };
    Bound::new(gpu, plan, &[arguments, &[("PASS", Argument::number(0))]].concat())
}

/// The pass that sorts each tile, and those that then merge them, with their table of cuts.
struct Passes<'a> {
    first: Bound<'a>,
    merges: Option<(Pass<'a>, Vector<usize, Cuda>, usize)>,
}

impl<'a> Passes<'a> {
    /// For segments of up to `longest` tiles, and `max_tiles` in all.
    fn new(
        gpu: &CudaPar,
        purpose: Purpose,
        arguments: &[Named<'a>],
        longest: usize,
        max_tiles: usize,
    ) -> Result<Self> {
        let first = sort_tiles(gpu, purpose, arguments)?;
        if longest < 2 {
            return Ok(Self { first, merges: None });
        }
        let pass = Pass::new(gpu, purpose, "sort/merge_runs.cu", arguments)?;
        let count = (longest - 1).ilog(purpose.tuning(Tuning::of(gpu)).ways) as usize + 1;
        let cuts = pass.new_cuts(gpu, max_tiles)?;
        Ok(Self { first, merges: Some((pass, cuts, count)) })
    }

    /// # Safety
    /// As for `Bound::launch`, with at most the tiles that `new` was told of.
    unsafe fn launch(self, gpu: &CudaPar, len: usize, tiles: usize) -> Result<()> {
        if tiles == 0 {
            return Ok(());
        }
        let call = || Call { len, blocks: Some(tiles), ..Call::default() };
        // SAFETY: the table has room for these tiles, and serves the passes in order.
        unsafe {
            self.first.launch(gpu, call())?;
            let Some((pass, mut cuts, count)) = self.merges else { return Ok(()) };
            (1..=count).try_for_each(|number| {
                pass.cut(gpu, &mut cuts, (len, tiles), number)?.launch(gpu, call())
            })
        }
    }
}
