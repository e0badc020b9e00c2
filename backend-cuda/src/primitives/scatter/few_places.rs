//! `scatter_reduce` into a few places, for an operator whose grouping matters. It reads the indices twice
//! and the values once, as `kernels/scatter/chunks.cuh` describes.

use impel_core::backend::{Backend, Exact, ScanKind, Sink, View, read_only};
use impel_core::kernel::Argument;
use impel_core::ops::Plus;
use impel_core::view::ViewExt;
use impel_core::{BinaryOp, Element, IndexType, Result, op};

use super::fold::Fold;
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::primitives::plan::{Bound, Plan};
use crate::primitives::scratch::Scratch;
use crate::primitives::segments::launch_reduce;
use crate::primitives::tile::seed;
use crate::primitives::tuning::{GroupTuning, Tuning, UNROLLING_BUDGET, copies_within_budget};
use crate::runtime::Call;

/// There is one for each piece of a group of each place.
const THREADS: usize = 256;
/// The items that one thread totals. A short group is one such piece.
const PIECE: usize = 8;
const LONG_GROUP: usize = 32;
/// Groups are long if one of each place fits in this.
const MAX_OPEN_BYTES: usize = 12 << 10;
const MAX_ITEM_BYTES: usize = 128;
/// A chunk's counts take 32 bits.
const MAX_CHUNK_LEN: usize = 1 << 31;
/// A chunk has moves for at least this many groups in each place, which keeps its edges few.
const MIN_GROUPS_PER_PLACE: usize = 4;

impl GroupTuning {
    fn of(tuning: &Tuning, group: usize) -> Self {
        tuning.groups[usize::from(group == LONG_GROUP)]
    }

    fn max_items(&self, size: usize) -> usize {
        (self.row_bytes / (size.next_multiple_of(4) + 4)).max(1)
    }

    /// Each place has an open group, and up to two in a tile that it does not fill.
    fn needed_bytes(&self, places: usize, size: usize) -> usize {
        let group = group_len(places, size);
        (THREADS * self.max_items(size) / group + 3 * places) * (group / PIECE) * piece_bytes(size)
    }
}

fn group_len(places: usize, size: usize) -> usize {
    let is_few =
        places * LONG_GROUP / PIECE <= THREADS && places * LONG_GROUP * size <= MAX_OPEN_BYTES;
    if is_few { LONG_GROUP } else { PIECE }
}

/// Long pieces lie an odd number of words apart, and so in different banks.
fn piece_bytes(size: usize) -> usize {
    let words = (PIECE * size).div_ceil(16);
    16 * if words > 2 { words | 1 } else { words }
}

pub fn suits(gpu: &CudaPar, places: usize, size: usize) -> bool {
    let fits = |tuning: GroupTuning| tuning.needed_bytes(places, size) <= tuning.shared_bytes;
    (1..=THREADS).contains(&places)
        && size <= MAX_ITEM_BYTES
        && fits(GroupTuning::of(Tuning::of(gpu), group_len(places, size)))
}

/// # Safety
/// As for `Backend::raw_scatter_reduce`, and the data [`suits`] it.
pub unsafe fn scatter_reduce<I: IndexType, T: Element, D: View<Item = T> + Sink>(
    gpu: &CudaPar,
    moves: &impl View<Item = (bool, I, T)>,
    data: &D,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    let (len, places) = (moves.len(), data.len());
    let group = group_len(places, size_of::<T>());
    let chunk_len = chunk_len(gpu, len, places, group);
    let ones = read_only(moves).map(op!(|(keep, index, _): (bool, I, T)| (keep, index, 1u32)));
    let fold = Fold::new::<I>(gpu, Exact::Plus, places, size_of::<u32>());
    let [totals, edges, sums] = [len / group, places * len.div_ceil(chunk_len) * 2 * group, places]
        .map(|len| Scratch::<T>::new(gpu, len));
    let (totals, edges, sums, seed) = (totals?, edges?, sums?, seed::<T>(None));
    // SAFETY: each kernel writes what the next uses of the scratch.
    unsafe {
        let job = Job {
            moves: Argument::view(moves),
            ones: Argument::view(&ones),
            data: Argument::view(data),
            op: Argument::operator(op),
            seed: Argument::view(&seed),
            scratch: [&totals, &edges, &sums].map(|it| it.argument()),
        };
        gpu.raw_as_one_call(|gpu| job.launch(gpu, fold, chunk_len, group))
    }
}

fn chunk_len(gpu: &CudaPar, len: usize, places: usize, group: usize) -> usize {
    let chunks = GroupTuning::of(Tuning::of(gpu), group).blocks * gpu.queue().device.processors;
    len.div_ceil(chunks)
        .clamp(places * group * MIN_GROUPS_PER_PLACE, MAX_CHUNK_LEN)
        .next_multiple_of(4 * THREADS)
}

struct Job<'a> {
    moves: Argument<'a>,
    /// The moves with a value of one each.
    ones: Argument<'a>,
    data: Argument<'a>,
    op: Argument<'a>,
    seed: Argument<'a>,
    scratch: [Argument<'a>; 3],
}

impl Job<'_> {
    unsafe fn launch(
        &self,
        gpu: &CudaPar,
        fold: Fold,
        chunk_len: usize,
        group: usize,
    ) -> Result<()> {
        let Self { moves, ones, data, op, seed, scratch: [totals, edges, sums] } = *self;
        let (len, places, chunks) = (moves.len, data.len, moves.len.div_ceil(chunk_len));
        let starts = Scratch::<usize>::new(gpu, places * chunks + 2)?;
        // SAFETY: the first kernel writes every start. The others check each index, and keep within the
        // scratch whatever the moves are then.
        unsafe {
            let (chunk_len, table) =
                (("CHUNK_LEN", Argument::number(chunk_len)), ("Starts", starts.argument()));
            let common = [
                table,
                ("Totals", totals),
                ("Edges", edges),
                ("COMBINE", op),
                ("PLACES", Argument::number(places)),
                ("CHUNKS", Argument::number(chunks)),
            ];
            let (count, call) =
                fold.bind(gpu, ("scatter/count_chunks.cu", false), ones, &[table, chunk_len])?;
            let total = Bound::new(
                gpu,
                GroupPlan(group),
                &[&common[..], &[("Input", moves), chunk_len]].concat(),
            )?;
            let own = [("Sums", sums), ("Data", data), ("FINISHES", Argument::number(0))];
            let join = Bound::new(gpu, JoinPlan(group), &[&common[..], &own].concat())?;
            let for_groups = |groups| Call { len: groups * group, ..Call::default() };

            count.launch(gpu, Call { blocks: Some(chunks), ..call })?;
            let counts = starts.items().slice(..=places * chunks);
            gpu.raw_scan(&counts, &counts, ScanKind::Exclusive(0), &Plus)?;
            let shared_bytes = Some(
                GroupTuning::of(Tuning::of(gpu), group).needed_bytes(places, data.item.size()),
            );
            total
                .launch(gpu, Call { len, blocks: Some(chunks), shared_bytes, ..Call::default() })?;
            join.launch(gpu, for_groups(places * chunks))?;

            let levels = group.ilog2();
            let offsets = counts.step_by(chunks).map(op!(|start: usize| start >> levels));
            let arguments = [("Input", totals), ("Output", sums), ("COMBINE", op), ("Seed", seed)];
            launch_reduce(gpu, &arguments, Argument::view(&offsets), false)?;
            join.with("FINISHES", Argument::number(1)).launch(gpu, for_groups(places))
        }
    }
}

/// Defines what `kernels/scatter/chunks.cuh` needs.
fn plan_chunks(generator: &mut Generator, group: usize) {
    generator.constant("GROUP", group);
    generator.constant("SEGMENTED", false);
    generator.constant("ALWAYS_SAFE", false);
    generator.constant("LEVELS_UNROLLED", 1);
}

#[derive(Clone, PartialEq)]
struct GroupPlan(usize);

impl Plan for GroupPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let (moves, size, tuning) = (
            generator.view("Input"),
            generator.operand("COMBINE").size(),
            GroupTuning::of(tuning, self.0),
        );
        let items = tuning.max_items(size).min(copies_within_budget(moves.weight / 2));
        plan_chunks(&mut generator, self.0);
        generator.keep_in_registers(size);
        generator.inline_up_to(UNROLLING_BUDGET / 4);
        generator.min_blocks = tuning.blocks;
        generator.shared_bytes = tuning.shared_bytes;
        generator.constant("LANES_STAY_TOGETHER", generator.is_straight());
        generator.constant("PIECE", PIECE);
        generator.constant("PIECE_BYTES", piece_bytes(size));

        generator.constant("PREFETCHES", tuning.prefetches);
        generator.finish("scatter/total_groups.cu", Shape { threads: THREADS, items })
    }
}

#[derive(Clone, PartialEq)]
struct JoinPlan(usize);

impl Plan for JoinPlan {
    fn program(&self, mut generator: Generator, _: &Tuning) -> Result<Program> {
        plan_chunks(&mut generator, self.0);
        generator.finish("scatter/join_edges.cu", Shape { threads: THREADS, items: 1 })
    }
}
