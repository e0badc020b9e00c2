//! `scatter_reduce` into few places, in the combining order and with no sort.
//!
//! That order depends only on where each value would lie if the moves were sorted.
//!
//! 1. Each chunk of the moves counts its values for each place, which gives those positions.
//! 2. It gathers each place's values into aligned groups, and totals each group as it fills. What is
//!    left of a chunk and a place is a *fragment*: the totals of the largest aligned blocks in its range.
//! 3. Each place joins its fragments, and folds the blocks from the left.

use std::ops::Range;
use std::slice;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::loops::{MAX_GROUP_LEN, count_places, group_total, read_places};
use super::run::aligned_blocks;
use super::{SharedScratch, Table, Workers, nth_range};
use crate::error::BadIndex;
use crate::view::{Sink, View};
use crate::{BinaryOp, Element, IndexType, Result};

/// A thread's groups should take about this much, and may take as much as its second-level cache.
const GROUPS_BYTES: usize = 64 << 10;
const MAX_GROUPS_BYTES: usize = 1 << 20;
const MIN_GROUP_LEN: usize = 8;
const MAX_PLACES: usize = 1 << 14;

const COUNTED_AT_ONCE: usize = 512;
const MIN_CHUNK_LEN: usize = 1 << 14;
/// A chunk has at least this many moves for each place, to repay the joining of its fragments.
const MIN_FRAGMENT_LEN: usize = 64;
const CHUNKS_PER_THREAD: usize = 8;
const FRAGMENTS_IN_A_TASK: usize = 512;

/// Gives whether it has done the work. It leaves the data alone if the places are too many, or if an
/// impure view gives other indices when it is read again.
///
/// # Safety
/// As for `Backend::raw_scatter_reduce`, with [host access](crate::host#host-access).
pub(super) unsafe fn try_scatter_reduce<T: Element, I: IndexType>(
    workers: &impl Workers,
    moves: &impl View<Item = (bool, I, T)>,
    data: &(impl View<Item = T> + Sink),
    op: &impl BinaryOp<T>,
) -> Result<bool> {
    // SAFETY: the caller has host access, and a job asks only for moves and places that there are.
    let job = unsafe {
        Job {
            len: moves.len(),
            places: data.len(),
            read_places: &|first, places| read_places(moves, first, data.len() as u16, places),
            gather: &|chunk, groups| gather(moves, chunk, groups),
            total: &|block| group_total(block, op),
            combine: &|a, b| op.apply((a, b)),
            finish: &|at, total| data.read(at).map(|old| data.write(at, op.apply((old, total)))),
        }
    };
    job.run(workers)
}

/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(never)]
unsafe fn gather<T: Element, I: IndexType>(
    moves: &impl View<Item = (bool, I, T)>,
    chunk: Range<usize>,
    Groups { values, cursors, group_len, close }: Groups<T>,
) -> Result<(), BadIndex> {
    // Short steps spread the prefetches of a many-columned view over the work.
    const STEP: usize = 16;
    const AHEAD: usize = 256;
    for first in chunk.clone().step_by(STEP) {
        moves.prefetch(first.saturating_add(AHEAD), STEP);
        for position in first..chunk.end.min(first + STEP) {
            // SAFETY: the caller has host access to the chunk.
            let (true, index, value) = (unsafe { moves.read(position)? }) else { continue };
            let place = index.__to_usize();
            BadIndex::check(place, cursors.len())?;
            let at = cursors[place];
            cursors[place] = at + 1;
            // SAFETY: a cursor stays within its group.
            unsafe { values.add(at).write(value) };
            if (at + 1) & (group_len - 1) == 0 {
                cursors[place] -= group_len;
                close(place);
            }
        }
    }
    Ok(())
}

/// One thread's open group for each place.
struct Groups<'a, T> {
    values: *mut T,
    /// Where among `values` each place's next one goes.
    cursors: &'a mut [usize],
    group_len: usize,
    /// Takes a place's group, which is full.
    close: &'a mut dyn FnMut(usize),
}

/// The totals of the largest aligned blocks that cover a range of sorted positions.
struct Blocks<T> {
    covered: Range<usize>,
    totals: *mut T,
    count: usize,
}

impl<T: Copy> Blocks<T> {
    fn new(start: usize, totals: *mut T) -> Self {
        Self { covered: start..start, totals, count: 0 }
    }

    /// Takes the next block, and carries it as a binary counter does.
    ///
    /// # Safety
    /// The block is aligned, and `totals` has room for `max_blocks` of the longer range.
    unsafe fn push(&mut self, mut total: T, len: usize, combine: &dyn Fn(T, T) -> T) {
        self.covered.end += len;
        let top = self.covered.end.trailing_zeros().min(self.covered.len().ilog2());
        // SAFETY: each larger block that ends here, and lies in the range, has its left half last.
        unsafe {
            for _ in len.ilog2()..top {
                self.count -= 1;
                total = combine(self.totals.add(self.count).read(), total);
            }
            self.totals.add(self.count).write(total);
        }
        self.count += 1;
    }
}

/// The blocks that cover a range rise through their sizes, and then fall.
fn max_blocks(len: usize) -> usize {
    len.min(2 * (len + 1).ilog2() as usize)
}

/// What one chunk has of one place.
#[derive(Default)]
struct Fragment {
    start: AtomicUsize,
    len: AtomicUsize,
    /// Where its blocks' totals lie.
    totals_at: AtomicUsize,
}

impl Fragment {
    fn positions(&self) -> Range<usize> {
        let start = self.start.load(Relaxed);
        start..start + self.len.load(Relaxed)
    }
}

type Done = Result<(), BadIndex>;

/// All that depends on the types of the views and the operator.
struct Job<'a, T> {
    len: usize,
    places: usize,
    read_places: &'a (dyn Fn(usize, &mut [u16]) -> Done + Sync),
    gather: &'a (dyn Fn(Range<usize>, Groups<T>) -> Done + Sync),
    total: &'a (dyn Fn(&[T]) -> T + Sync),
    combine: &'a (dyn Fn(T, T) -> T + Sync),
    finish: &'a (dyn Fn(usize, T) -> Done + Sync),
}

impl<T: Element> Job<'_, T> {
    fn run(&self, workers: &impl Workers) -> Result<bool> {
        let Self { len, places, .. } = *self;
        let max_places = (MAX_GROUPS_BYTES / MIN_GROUP_LEN / size_of::<T>()).min(MAX_PLACES);
        if !(1..=max_places.min(len)).contains(&places) {
            return Ok(false);
        }
        let chunk_len = match workers.threads() {
            1 => len,
            threads => len.div_ceil(CHUNKS_PER_THREAD * threads),
        };
        let chunk_len = chunk_len.max(MIN_CHUNK_LEN).max(places * MIN_FRAGMENT_LEN);
        let chunks = len.div_ceil(chunk_len);
        let (threads, resource) = (workers.threads().min(chunks), workers.scratch());
        let fragments = Table::<Fragment>::new(resource, chunks * places)?;
        let of_chunk = |chunk: usize| &fragments[chunk * places..][..places];

        // Count.
        let counters = SharedScratch::<usize>::new(resource, threads, places)?;
        // SAFETY: one task at a time has a thread's number, and so its counters.
        let zeroed_counters = |thread| unsafe {
            counters.part(thread).write_bytes(0, places);
            slice::from_raw_parts_mut(counters.part(thread), places)
        };
        workers.share_tasks(threads, chunks, &|chunk, thread| {
            let counts = zeroed_counters(thread);
            let (moves, mut batch) = (nth_range(chunk, chunk_len, len), [0; COUNTED_AT_ONCE]);
            for first in moves.clone().step_by(COUNTED_AT_ONCE) {
                let batch = &mut batch[..COUNTED_AT_ONCE.min(moves.end - first)];
                (self.read_places)(first, batch)?;
                count_places(batch, counts);
            }
            of_chunk(chunk)
                .iter()
                .zip(counts)
                .for_each(|(it, count)| it.len.store(*count, Relaxed));
            Ok(())
        })?;
        let totals = SharedScratch::<T>::new(resource, 1, lay_out(&fragments, places))?;
        let totals_of = |it: &Fragment| totals.part(0).wrapping_add(it.totals_at.load(Relaxed));

        // Gather.
        let fitting = (GROUPS_BYTES / size_of::<T>()).min(len) / places;
        let group_len = 1 << fitting.clamp(MIN_GROUP_LEN, MAX_GROUP_LEN).ilog2();
        let values =
            SharedScratch::new(resource, threads, max_blocks(len).max(places * group_len))?;
        let open = SharedScratch::<Blocks<T>>::new(resource, threads, places)?;
        let is_as_counted = AtomicBool::new(true);
        workers.share_tasks(threads, chunks, &|chunk, thread| {
            let (fragments, moves) = (of_chunk(chunk), nth_range(chunk, chunk_len, len));
            let (groups, cursors) = ((values.part(thread), group_len), zeroed_counters(thread));
            // SAFETY: the thread's parts are this task's, and so are the totals of the chunk's fragments.
            unsafe {
                for (place, it) in fragments.iter().enumerate() {
                    let blocks = Blocks::new(it.positions().start, totals_of(it));
                    open.part(thread).add(place).write(blocks);
                }
                let open = slice::from_raw_parts_mut(open.part(thread), places);
                if !self.total_chunk(moves, fragments, open, groups, cursors)? {
                    is_as_counted.store(false, Relaxed);
                }
            }
            Ok(())
        })?;
        if !is_as_counted.into_inner() {
            return Ok(false);
        }

        // Join.
        let step = FRAGMENTS_IN_A_TASK.div_ceil(chunks);
        workers.share_tasks(threads, places.div_ceil(step), &|task, thread| {
            nth_range(task, step, places).try_for_each(|place| {
                let mut joined =
                    Blocks::new(fragments[place].positions().start, values.part(thread));
                // SAFETY: each fragment has a total for each of its blocks, and starts where the last ended.
                // The thread's values have room for the blocks of any range.
                let blocks = unsafe {
                    for it in fragments[place..].iter().step_by(places) {
                        for (at, block) in aligned_blocks(it.positions()).enumerate() {
                            joined.push(totals_of(it).add(at).read(), block.len(), self.combine);
                        }
                    }
                    slice::from_raw_parts(joined.totals, joined.count)
                };
                let total = blocks.iter().copied().reduce(self.combine);
                total.map_or(Ok(()), |total| (self.finish)(place, total))
            })
        })?;
        Ok(true)
    }

    /// Fills the blocks of a chunk's fragments, and gives whether its moves were as counted.
    ///
    /// # Safety
    /// `values` has room for a group for each place. Each of `open` is empty, and has room for its fragment.
    unsafe fn total_chunk(
        &self,
        moves: Range<usize>,
        fragments: &[Fragment],
        open: &mut [Blocks<T>],
        (values, group_len): (*mut T, usize),
        cursors: &mut [usize],
    ) -> Result<bool, BadIndex> {
        let within_group = |position: usize| position & (group_len - 1);
        for (place, cursor) in cursors.iter_mut().enumerate() {
            *cursor = place * group_len + within_group(open[place].covered.end);
        }
        let mut has_overflowed = false;
        let mut take_up_to = |place: usize, filled: usize| {
            let blocks = &mut open[place];
            let gathered = within_group(blocks.covered.end)..filled;
            has_overflowed |=
                blocks.covered.end + gathered.len() > fragments[place].positions().end;
            for block in aligned_blocks(gathered).take_while(|_| !has_overflowed) {
                // SAFETY: these values have been gathered, and lie within the fragment. They are aligned in
                // their group as they are among the sorted moves.
                unsafe {
                    let first = values.add(place * group_len + block.start);
                    let total = (self.total)(slice::from_raw_parts(first, block.len()));
                    blocks.push(total, block.len(), self.combine);
                }
            }
        };
        let close = &mut |place| take_up_to(place, group_len);
        (self.gather)(moves, Groups { values, cursors, group_len, close })?;
        for (place, &cursor) in cursors.iter().enumerate() {
            take_up_to(place, within_group(cursor));
        }
        Ok(!has_overflowed && open.iter().zip(fragments).all(|(a, b)| a.covered == b.positions()))
    }
}

/// Gives each counted fragment its sorted positions and room for its totals, and gives all that room.
fn lay_out(fragments: &[Fragment], places: usize) -> usize {
    let (mut position, mut room) = (0, 0);
    for fragment in (0..places).flat_map(|place| fragments[place..].iter().step_by(places)) {
        fragment.start.store(position, Relaxed);
        position += fragment.len.load(Relaxed);
    }
    for fragment in fragments {
        fragment.totals_at.store(room, Relaxed);
        room += max_blocks(fragment.len.load(Relaxed));
    }
    room
}
