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
use super::scatter::folded_task_len;
use super::{SharedScratch, Table, Workers, nth_range};
use crate::error::BadIndex;
use crate::view::{Sink, View};
use crate::{BinaryOp, Element, IndexType, Result};

/// A thread's groups should take about this much, and may take as much as its second-level cache.
const GROUPS_BYTES: usize = 64 << 10;
const MAX_GROUPS_BYTES: usize = 1 << 20;
const MIN_GROUP_LEN: usize = 8;
const MAX_PLACES: usize = 1 << 14;

/// The moves whose places are read at once. The next batch is prefetched meanwhile.
const BATCH_LEN: usize = 256;
const MIN_CHUNK_LEN: usize = 1 << 14;
/// A chunk has at least this many moves for each place, to repay the joining of its fragments.
const MIN_FRAGMENT_LEN: usize = 64;
/// The same for slow moves, where only the fragments' room matters.
const MIN_SLOW_FRAGMENT_LEN: usize = 8;
const CHUNKS_PER_THREAD: usize = 8;
const FRAGMENTS_IN_A_TASK: usize = 512;

/// Gives whether it has done the work. It leaves the data alone if the places are too many, if an index is
/// bad, or if an impure view gives other indices when it is read again.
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
            task_len: &|usual| folded_task_len(workers, usual, moves, data, op),
            read_places: &|first, places| read_places(moves, first, data.len() as u16, places),
            gather: &|first, places, groups, close| gather(moves, first, places, groups, close),
            total: &|block| group_total(block, op),
            combine: &|a, b| op.apply((a, b)),
            finish: &|at, total| data.read(at).map(|old| data.write(at, op.apply((old, total)))),
        }
    };
    job.run(workers)
}

/// Adds the values of the moves from `first` on to the groups of their `places`.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(never)]
unsafe fn gather<T: Element, I>(
    moves: &impl View<Item = (bool, I, T)>,
    first: usize,
    places: &[u16],
    groups: &mut [Group<T>],
    close: Close<T>,
) -> Done {
    // Short steps spread the prefetches of a many-columned view over the work.
    const STEP: usize = 16;
    for (first, places) in (first..).step_by(STEP).zip(places.chunks(STEP)) {
        moves.prefetch(first.saturating_add(BATCH_LEN), STEP);
        for (position, &place) in (first..).zip(places) {
            let Some(group) = groups.get_mut(usize::from(place)) else { continue };
            // SAFETY: the caller has host access to these moves, and a group is never left full.
            unsafe {
                let (at, value) = (group.next, moves.read(position)?.2);
                group.next = at.add(1);
                at.write(value);
                if at.add(1) == group.end {
                    std::hint::cold_path();
                    group.next = close(place.into());
                }
            }
        }
    }
    Ok(())
}

/// Where a place's next value goes, among those of an aligned range of its sorted positions.
struct Group<T> {
    next: *mut T,
    end: *mut T,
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

/// Takes a place's group, which is full, and gives its start.
type Close<'a, T> = &'a mut dyn FnMut(usize) -> *mut T;
type Gather<'a, T> = dyn Fn(usize, &[u16], &mut [Group<T>], Close<T>) -> Done + Sync + 'a;
type Done = Result<(), BadIndex>;

/// All that depends on the types of the views and the operator.
struct Job<'a, T> {
    len: usize,
    places: usize,
    task_len: &'a (dyn Fn(usize) -> Result<usize> + Sync),
    read_places: &'a (dyn Fn(usize, &mut [u16]) -> Done + Sync),
    gather: &'a Gather<'a, T>,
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
        let usual = chunk_len.max(MIN_CHUNK_LEN).max(places * MIN_FRAGMENT_LEN);
        let chunk_len = (self.task_len)(usual)?.max(places * MIN_SLOW_FRAGMENT_LEN);
        let chunks = len.div_ceil(chunk_len);
        let (threads, resource) = (workers.threads().min(chunks), workers.scratch());
        let fragments = Table::<Fragment>::new(resource, chunks * places)?;
        let of_chunk = |chunk: usize| &fragments[chunk * places..][..places];

        // Count.
        let counters = SharedScratch::<usize>::new(resource, threads, places + 1)?;
        let is_sound = AtomicBool::new(true);
        workers.share_tasks(threads, chunks, &|chunk, thread| {
            // SAFETY: one task at a time has a thread's number, and so its counters.
            let counts = unsafe {
                counters.part(thread).write_bytes(0, places + 1);
                slice::from_raw_parts_mut(counters.part(thread), places + 1)
            };
            self.in_batches(nth_range(chunk, chunk_len, len), &mut |_, batch| {
                count_places(batch, counts);
                Ok(())
            })?;
            is_sound.fetch_and(counts[places] == 0, Relaxed);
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
            SharedScratch::<T>::new(resource, threads, max_blocks(len).max(places * group_len))?;
        let open = SharedScratch::<Blocks<T>>::new(resource, threads, places)?;
        let groups = SharedScratch::<Group<T>>::new(resource, threads, places)?;
        workers.share_tasks(threads, chunks, &|chunk, thread| {
            let (open, groups, values) =
                (open.part(thread), groups.part(thread), values.part(thread));
            // SAFETY: the thread's parts are this task's, and so are the totals of the chunk's fragments.
            let is_as_counted = unsafe {
                for (place, it) in of_chunk(chunk).iter().enumerate() {
                    let (start, group) = (it.positions().start, values.add(place * group_len));
                    let (next, end) = (group.add(start & (group_len - 1)), group.add(group_len));
                    open.add(place).write(Blocks::new(start, totals_of(it)));
                    groups.add(place).write(Group { next, end });
                }
                self.total_chunk(
                    nth_range(chunk, chunk_len, len),
                    of_chunk(chunk),
                    slice::from_raw_parts_mut(open, places),
                    slice::from_raw_parts_mut(groups, places),
                    (values, group_len),
                )?
            };
            is_sound.fetch_and(is_as_counted, Relaxed);
            Ok(())
        })?;
        if !is_sound.into_inner() {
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

    /// Gives `take` the first position of each batch of moves, and their places.
    fn in_batches(&self, moves: Range<usize>, take: &mut dyn FnMut(usize, &[u16]) -> Done) -> Done {
        let mut batch = [0; BATCH_LEN];
        moves.clone().step_by(BATCH_LEN).try_for_each(|first| {
            let batch = &mut batch[..BATCH_LEN.min(moves.end - first)];
            (self.read_places)(first, batch).and_then(|()| take(first, batch))
        })
    }

    /// Fills the blocks of a chunk's fragments, and gives whether its moves were as counted.
    ///
    /// # Safety
    /// Each place's blocks are empty and have room for its fragment. Its group is that one of `values`, and
    /// is at the fragment's start.
    unsafe fn total_chunk(
        &self,
        moves: Range<usize>,
        fragments: &[Fragment],
        open: &mut [Blocks<T>],
        groups: &mut [Group<T>],
        (values, group_len): (*mut T, usize),
    ) -> Result<bool, BadIndex> {
        let mut has_overflowed = false;
        let mut take_up_to = |place: usize, filled: usize| {
            let (blocks, group) = (&mut open[place], values.wrapping_add(place * group_len));
            let gathered = blocks.covered.end & (group_len - 1)..filled;
            has_overflowed |=
                blocks.covered.end + gathered.len() > fragments[place].positions().end;
            for block in aligned_blocks(gathered).take_while(|_| !has_overflowed) {
                // SAFETY: these values have been gathered, and lie within the fragment. They are aligned in
                // their group as they are among the sorted moves.
                unsafe {
                    let total =
                        (self.total)(slice::from_raw_parts(group.add(block.start), block.len()));
                    blocks.push(total, block.len(), self.combine);
                }
            }
            group
        };
        self.in_batches(moves, &mut |first, places| {
            (self.gather)(first, places, groups, &mut |place| take_up_to(place, group_len))
        })?;
        for (place, group) in groups.iter().enumerate() {
            take_up_to(place, group_len - (group.end.addr() - group.next.addr()) / size_of::<T>());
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
