//! Plans and launches `kernels/sort_tiles.cu`, `kernels/sort_segments.cu` and the merges after them.

use impel_core::backend::{Backend, Order, Sequence, Sink, View};
use impel_core::internal::{Spare, covered, read_only};
use impel_core::ops::Max;
use impel_core::view::{ViewExt, discard};
use impel_core::{Error, ExecutionPolicy, Result, Vector, op};

use crate::codegen::kernel_file;
use crate::merge::{Passes, plan_rows};
use crate::offsets::{Checked, OFFSET_PAST_END};
use crate::runtime::{Arguments, Call, Kernel};
use crate::sort::{Sides, Traced};
use crate::tuning::MergeTuning;
use crate::{Cuda, CudaPar};

/// Mirrors kernels/sort_runs.cuh.
type LongTile = [usize; 3];

const RUNS: &str = kernel_file!("sort_runs.cuh");

/// # Safety
/// As for `Backend::raw_sort`.
pub unsafe fn sort<D: View + Sink>(
    gpu: &CudaPar,
    data: &D,
    order: &impl Order<D::Item>,
) -> Result<()> {
    let (len, tuning) = (data.len(), gpu.tuning().merge_sort);
    // SAFETY: the caller's promise; each pass writes the spare items that the next reads.
    gpu.raw_as_one_call(|gpu| unsafe {
        let none = Spare::<D>::new(gpu, 0)?;
        let trace = || {
            Sides::of_sort(data, &*none, order)
                .trace()
                .constant("SEGMENTED", false)
                .buffer::<LongTile>("LongTiles")
        };
        let first = sort_tiles(gpu, tuning, &trace)?;
        let tiles = first.require_room_for(len)?;
        let spare = Spare::<D>::new(gpu, if tiles > 1 { len } else { 0 })?;
        let mut arguments = Sides::of_sort(data, &*spare, order).arguments();
        arguments.push_slice(std::ptr::null_mut(), 0);
        let later = Later::new(gpu, tuning, &trace, tiles, tiles)?;
        later.launch(gpu, first, arguments, (len, tiles))
    })
}

/// # Safety
/// As for `Backend::raw_sort_segments`.
pub unsafe fn sort_segments<D: View + Sink>(
    gpu: &CudaPar,
    data: &D,
    offsets: &impl View<Item = usize>,
    order: &impl Order<D::Item>,
) -> Result<()> {
    let tuning = gpu.tuning().segment_sort;
    // SAFETY: the caller's promise; each pass writes the spare items that the next reads.
    gpu.raw_as_one_call(|gpu| unsafe {
        let none = Spare::<D>::new(gpu, 0)?;
        let trace = || {
            Sides::of_sort(data, &*none, order)
                .trace()
                .constant("SEGMENTED", true)
                .buffer::<LongTile>("LongTiles")
        };
        let short = gpu.kernel(0, &|| {
            let traced = trace().number("PASS").buffer::<usize>("LongCount").offsets(offsets);
            let own = [RUNS, kernel_file!("sort_rows.cuh"), kernel_file!("sort_segments.cu")];
            plan_rows(tuning, traced.draft()?, "sort_segments", None, &own)
        })?;

        let (len, longest) = (data.len(), longest_segment(gpu, offsets, data.len())?);
        if longest < 2 {
            return Ok(());
        }
        // What a tile has beyond its stretch lets the last segment that starts there fit.
        let tile_len = short.tile_len;
        let stretch = tile_len - longest.min(tile_len / 4);
        let (stretches, has_long) = (len.div_ceil(stretch), longest > tile_len / 4);
        let (spare_len, most_tiles) =
            if has_long { (len, len / tile_len + stretches) } else { (0, 0) };
        let (spare, mut long_tiles) =
            (Spare::<D>::new(gpu, spare_len)?, gpu.vector::<LongTile>(most_tiles)?);
        let mut long_count = gpu.vector::<usize>(has_long.into())?;
        let first = has_long.then(|| sort_tiles(gpu, tuning, &trace)).transpose()?;
        let later = Later::new(gpu, tuning, &trace, longest.div_ceil(tile_len), most_tiles)?;

        let mut arguments = Sides::of_sort(data, &*spare, order).arguments();
        long_tiles.slice_mut(..).visit(&mut arguments);
        let mut own = arguments.and(&0usize);
        long_count.slice_mut(..).visit(&mut own);
        let checked = Checked {
            offsets,
            empties: (&discard::<u8>(), None),
            past_end: OFFSET_PAST_END,
            stretch,
        };
        checked.launch(
            gpu,
            short,
            own,
            Call { len, blocks: Some(stretches), ..Call::default() },
        )?;
        match first {
            Some(first) => later.launch(gpu, first, arguments, (len, long_count.get(0)?)),
            None => Ok(()),
        }
    })
}

/// It also checks the offsets, since segments that overlapped would lose items.
fn longest_segment(gpu: &CudaPar, offsets: &impl View<Item = usize>, len: usize) -> Result<usize> {
    let lengths = read_only(offsets).pairs().map(op!(|(start, end): (usize, usize)| {
        if start <= end && end <= len { end - start } else { usize::MAX }
    }));
    // SAFETY: the safe layer has checked the offsets.
    let longest = || unsafe { gpu.raw_reduce(&lengths, None, &Max) };
    match (!lengths.is_empty()).then(longest).transpose()? {
        None | Some(usize::MAX) => covered(gpu, offsets, len, Error::offset_past_end).map(|_| 0),
        Some(longest) => Ok(longest),
    }
}

fn sort_tiles(
    gpu: &CudaPar,
    tuning: MergeTuning,
    trace: &impl Fn() -> Traced,
) -> Result<&'static Kernel> {
    gpu.kernel(0, &|| {
        let own = [RUNS, kernel_file!("sort_rows.cuh"), kernel_file!("sort_tiles.cu")];
        plan_rows(tuning, trace().number("PASS").draft()?, "sort_tiles", None, &own)
    })
}

/// The passes after the first, with their scratch, if any are needed.
struct Later(Option<(Passes, Vector<usize, Cuda>, usize)>);

impl Later {
    /// For segments of up to `longest` tiles, and `most_tiles` in all.
    fn new(
        gpu: &CudaPar,
        tuning: MergeTuning,
        trace: &impl Fn() -> Traced,
        longest: usize,
        most_tiles: usize,
    ) -> Result<Self> {
        if longest < 2 {
            return Ok(Self(None));
        }
        let passes = Passes::new(gpu, tuning, trace, RUNS)?;
        let (cuts, last) =
            (passes.cutter.table(gpu, most_tiles)?, (longest - 1).ilog(tuning.ways) + 1);
        Ok(Self(Some((passes, cuts, last as usize))))
    }

    /// # Safety
    /// As for `Passes::launch`.
    unsafe fn launch(
        self,
        gpu: &CudaPar,
        first: &'static Kernel,
        arguments: Arguments,
        (len, tiles): (usize, usize),
    ) -> Result<()> {
        if tiles == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe {
            gpu.launch(
                first,
                &arguments.and(&0usize),
                Call { len, blocks: Some(tiles), ..Call::default() },
            )?;
            let Some((passes, mut cuts, last)) = self.0 else { return Ok(()) };
            passes.launch(gpu, &arguments, &mut cuts, (len, tiles), last)
        }
    }
}
