//! Stable sorts. A range that fits in one thread's room is sorted by that thread *alone*, and a
//! longer one by all of them *together*: by digits if its keys have them, and else by merging.

mod digits;
mod distribute;
mod merging;
mod segments;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Table, Workers};
use crate::Result;
use crate::backend::{BadIndex, Order, Sink, View};
use crate::internal::Spare;
use distribute::Blocks;
pub use segments::sort_segments;

/// Less than this for each thread does not repay waking it.
const LEAST_SHARE_BYTES: usize = 128 << 10;
const LEAST_COMPARED_SHARE: usize = 1 << 12;
/// With more threads, a room would not hold one of 256 even buckets.
const MOST_THREADS: usize = 64;
/// One thread sorts this much within its cache, and needs no buckets.
const MOST_UNDIVIDED_BYTES: usize = 1 << 20;
const MOST_ROOM_BYTES: usize = 32 << 20;

/// # Safety
/// As for [`Backend::raw_sort`](crate::backend::Backend::raw_sort).
pub unsafe fn sort<D: View + Sink, O: Order<D::Item>>(
    workers: &impl Workers,
    data: &D,
    order: &O,
) -> Result<()> {
    let plan = Plan::new::<D::Item, O>(workers, data.len());
    // SAFETY: the caller's promise.
    unsafe { Sorter::new(workers, data, order, plan, data.len())?.together(0..data.len()) }
}

/// How many threads take part, and how many items each has room for.
#[derive(Clone, Copy)]
struct Plan {
    threads: usize,
    room: usize,
    /// The fewest items for each thread.
    share: usize,
}

impl Plan {
    fn new<T, O: Order<T>>(workers: &impl Workers, len: usize) -> Self {
        let size = size_of::<T>();
        let share =
            if O::RADIX.is_some() { LEAST_SHARE_BYTES / size } else { LEAST_COMPARED_SHARE };
        let threads = (len / share).clamp(1, workers.threads().min(MOST_THREADS));
        let is_undivided = threads == 1 && len <= MOST_UNDIVIDED_BYTES / size;
        let room =
            if is_undivided { len } else { (len / (2 * threads)).min(MOST_ROOM_BYTES / size) };
        Self { threads, room, share }
    }

    fn threads_for(&self, len: usize) -> usize {
        (len / self.share).clamp(1, self.threads)
    }

    /// Runs `task` on each number below `count`, with that of a thread which runs no other meanwhile.
    fn each(
        &self,
        workers: &impl Workers,
        count: usize,
        task: &(dyn Fn(usize, usize) -> Result<(), BadIndex> + Sync),
    ) -> Result<()> {
        let next = AtomicUsize::new(0);
        workers.share_ranges(self.threads.min(count), 1, &|thread| {
            let tickets = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            tickets
                .take_while(|&ticket| ticket < count)
                .try_for_each(|ticket| task(ticket, thread.start))
        })
    }
}

/// All the scratch of one call.
struct Sorter<'a, W, D: Sink, O> {
    workers: &'a W,
    data: &'a D,
    order: &'a O,
    plan: Plan,
    /// The threads' rooms, and after them the buffers of `blocks`. Merging together uses it whole.
    spare: Spare<D>,
    blocks: Blocks,
    /// For merging: a cut for each piece.
    cuts: Table<AtomicUsize>,
}

impl<'a, W: Workers, D: View + Sink, O: Order<D::Item>> Sorter<'a, W, D, O> {
    /// # Safety
    /// The host can address the arguments, and no range to be sorted is longer than `longest`.
    unsafe fn new(
        workers: &'a W,
        data: &'a D,
        order: &'a O,
        plan: Plan,
        longest: usize,
    ) -> Result<Self> {
        let plan = Plan { room: plan.room.min(longest), ..plan };
        let (rooms, together) =
            (plan.threads * plan.room, if longest > plan.room { longest } else { 0 });
        let (by_digits, merged) = if O::RADIX.is_some() { (together, 0) } else { (0, together) };
        let blocks = Blocks::new(workers.scratch(), &plan, by_digits, size_of::<D::Item>(), rooms)?;
        let cuts = Table::new(workers.scratch(), merging::pieces(&plan, merged))?;
        // SAFETY: each step writes what the next reads.
        let spare = unsafe { Spare::new(workers, blocks.end().max(merged))? };
        Ok(Self { workers, data, order, plan, spare, blocks, cuts })
    }

    /// # Safety
    /// The range fits in a room, and no other thread uses either.
    unsafe fn alone(&self, range: Range<usize>, thread: usize) -> Result<(), BadIndex> {
        let (sides, room) = ((self.data, &*self.spare), thread * self.plan.room);
        // SAFETY: the caller's promise.
        unsafe {
            if const { O::RADIX.is_some() } {
                digits::sort(sides, range, room, self.order, digits::key_bits::<_, O>())
            } else {
                merging::sort(sides, range, room, self.order, false)
            }
        }
    }

    /// # Safety
    /// No other thread uses the range, or any scratch.
    unsafe fn together(&self, range: Range<usize>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if range.len() <= self.plan.room {
                Ok(self.alone(range, 0)?)
            } else if const { O::RADIX.is_some() } {
                self.distribute(range, digits::key_bits::<_, O>())
            } else {
                self.merge_pieces(range)
            }
        }
    }
}

/// Copies `count` items to a place in another buffer, or to one no earlier in the same.
///
/// # Safety
/// See the module `host`.
#[inline]
unsafe fn move_items<V: View + Sink>(
    (from, start): (&V, usize),
    (to, at): (&impl Sink<Item = V::Item>, usize),
    count: usize,
) -> Result<(), BadIndex> {
    // SAFETY: the caller's promise.
    unsafe {
        if let (Some(from), Some(to)) = (from.as_mut_ptr(), to.as_mut_ptr()) {
            to.add(at).copy_from(from.add(start), count);
        } else {
            for offset in (0..count).rev() {
                to.write(at + offset, from.read(start + offset)?);
            }
        }
    }
    Ok(())
}
