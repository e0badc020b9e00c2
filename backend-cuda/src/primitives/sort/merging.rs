//! The merge sort, of all the data or of each segment.

use std::mem::MaybeUninit;

use impel_core::Result;
use impel_core::backend::Backend;
use impel_core::kernel::{Argument, Named};

use super::Sort;
use crate::CudaPar;
use crate::primitives::merge::{Pass, Purpose, RowsPlan, Tiling};
use crate::primitives::offsets::{Check, offset_arguments};
use crate::primitives::plan::Bound;
use crate::primitives::scratch::Scratch;
use crate::primitives::tuning::Tuning;
use crate::runtime::Call;

/// Mirrors kernels/sort/runs.cuh.
type LongTile = [usize; 3];

/// # Safety
/// As for `Backend::raw_sort`.
pub unsafe fn sort(gpu: &CudaPar, sort: &Sort) -> Result<()> {
    let (len, own) = (sort.data.len, [("LongTiles", Argument::no_buffer::<LongTile>())]);
    let tiling = Tiling::new(gpu, Purpose::Sort, len, sort.data.item.size());
    // SAFETY: each pass writes the spare items that the next reads, and a single tile needs none.
    unsafe {
        let none = (sort.new_spare)(gpu, 0)?;
        let first = sort_tiles(gpu, tiling, &sort.arguments(&*none, &own))?;
        let tiles = first.kernel.require_blocks_for(len)?;
        if tiles == 1 {
            return first.launch(gpu, Call { len, ..Call::default() });
        }
        gpu.raw_as_one_call(|gpu| {
            let spare = (sort.new_spare)(gpu, len)?;
            Passes::new(gpu, tiling, &sort.arguments(&*spare, &own), tiles)?.launch(
                gpu,
                (len, tiles),
                tiles,
            )
        })
    }
}

/// Every block can check this many offsets sooner than a kernel and a wait for it would.
const MAX_SURVEYED: usize = 1 << 15;

/// # Safety
/// As for `Backend::raw_sort_segments`. `longest_segment` fails unless the offsets are good.
pub unsafe fn sort_segments(
    gpu: &CudaPar,
    sort: &Sort,
    offsets: Argument,
    longest_segment: &dyn Fn(&CudaPar) -> Result<usize>,
) -> Result<()> {
    let len = sort.data.len;
    let tiling = Tiling::new(gpu, Purpose::SegmentedSort, len, sort.data.item.size());
    let surveys =
        len > 0 && offsets.len <= MAX_SURVEYED && tiling.tuning(Tuning::of(gpu)).finds_cuts;
    // SAFETY: each pass writes the spare items that the next reads. Without a long segment no kernel
    // touches them or the list of tiles, and with one the list has room for all that there can be.
    gpu.raw_as_one_call(|gpu| unsafe {
        let none = (sort.new_spare)(gpu, 0)?;
        let own = [
            ("LongTiles", Argument::no_buffer::<LongTile>()),
            ("PASS", Argument::number(0)),
            ("SURVEYS", Argument::number(surveys.into())),
            ("CHUNK_LEN", Argument::number(0)),
        ];
        let arguments = sort.arguments(&*none, &[&own[..], &offset_arguments(offsets)].concat());
        let short =
            Bound::new(gpu, RowsPlan { tiling, file: "sort/sort_segments.cu" }, &arguments)?;
        let (tile_len, longest) =
            (short.kernel.tile_len, if surveys { len.max(2) } else { longest_segment(gpu)? });
        if longest < 2 {
            return Ok(());
        }
        // A block takes the segments that start in one chunk. Chunks are shorter than tiles, so that the
        // last of those fits too, unless it is long.
        let chunk_len =
            if len <= tile_len { tile_len } else { tile_len - longest.min(tile_len / 4) };
        let (chunks, may_have_long) =
            (len.div_ceil(chunk_len), len > tile_len && longest > tile_len / 4);
        let (spare_len, max_tiles) =
            if may_have_long { (len, len / tile_len + chunks) } else { (0, 0) };

        let (spare, long_tiles) =
            ((sort.new_spare)(gpu, spare_len)?, Scratch::<LongTile>::new(gpu, max_tiles)?);
        let arguments = sort.arguments(&*spare, &[("LongTiles", long_tiles.argument())]);
        let passes =
            may_have_long.then(|| Passes::new(gpu, tiling, &arguments, max_tiles)).transpose()?;
        // In place of the findings, an earlier call's fault would leave the long segments unsorted.
        gpu.queue().take_turn().hear_earlier_faults()?;

        let short = short
            .with("LongTiles", long_tiles.argument())
            .with("CHUNK_LEN", Argument::number(chunk_len));
        let mut findings = [MaybeUninit::uninit(); 16];
        let call = Call {
            len,
            blocks: Some(chunks),
            zeroed_bytes: 16,
            leaves_zeroes: true,
            result: &mut findings,
            ..Call::default()
        };
        let check = Check { offsets, empties: None, past_end: None, chunk_len };
        if surveys { short.launch(gpu, call) } else { check.launch(gpu, short, call) }?;
        let [tiles, longest] = std::mem::transmute::<[MaybeUninit<u8>; 16], [usize; 2]>(findings);
        passes
            .filter(|_| tiles > 0)
            .map_or(Ok(()), |passes| passes.launch(gpu, (len, tiles), longest.div_ceil(tile_len)))
    })
}

fn sort_tiles<'a>(gpu: &CudaPar, tiling: Tiling, arguments: &[Named<'a>]) -> Result<Bound<'a>> {
    let plan = RowsPlan { tiling, file: "sort/sort_tiles.cu" };
    Bound::new(gpu, plan, &[arguments, &[("PASS", Argument::number(0))]].concat())
}

/// The pass that sorts each tile, and those that then merge them, with their table of cuts.
struct Passes<'a> {
    first: Bound<'a>,
    merge: Pass<'a>,
    cuts: Scratch<usize>,
}

impl<'a> Passes<'a> {
    fn new(
        gpu: &CudaPar,
        tiling: Tiling,
        arguments: &[Named<'a>],
        max_tiles: usize,
    ) -> Result<Self> {
        let merge = Pass::new(gpu, tiling, "sort/merge_runs.cu", arguments)?;
        Ok(Self {
            first: sort_tiles(gpu, tiling, arguments)?,
            cuts: merge.new_cuts(gpu, max_tiles)?,
            merge,
        })
    }

    /// For segments of up to `longest` tiles.
    ///
    /// # Safety
    /// As for `Bound::launch`, with at most the tiles that `new` was told of.
    unsafe fn launch(
        self,
        gpu: &CudaPar,
        (len, tiles): (usize, usize),
        longest: usize,
    ) -> Result<()> {
        let call = || Call { len, blocks: Some(tiles), ..Call::default() };
        let merges = (longest - 1).checked_ilog(self.merge.ways).map_or(0, |log| log as usize + 1);
        // SAFETY: the table has room for these tiles.
        unsafe {
            self.first.launch(gpu, call())?;
            (1..=merges).try_for_each(|number| {
                self.merge.cut(gpu, &self.cuts, (len, tiles), number)?.launch(gpu, call())
            })
        }
    }
}
