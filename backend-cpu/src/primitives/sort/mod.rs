//! Stable sorts. A range that fits in one thread's spare items is sorted by that thread *alone*, and a
//! longer one by all of them *together*: by digits if its keys have them, and else by merging.

mod buckets;
mod distribute;
mod merging;
mod segments;
mod short;

use std::ops::Range;
use std::sync::atomic::AtomicUsize;

use buckets::TableRoom;
use distribute::Blocks;
use impel_core::Result;
use impel_core::backend::{BadIndex, Order, Sink, Spare, View};
use impel_core::host::merge::compared_task_len;
use impel_core::host::sort::{bits, sort_range};
use impel_core::host::{Table, Workers};
pub use segments::sort_segments;

use crate::Par;

/// Less than this for each thread does not repay waking it.
const MIN_SHARE_BYTES: usize = 128 << 10;
const MIN_COMPARED_SHARE: usize = 1 << 12;
/// A sort compares each item many times, so it is slow with a comparator that leaves a merge quick.
const TRIAL_ROUNDS: usize = 4;
/// With more threads, a thread's spare would not hold one of 256 even buckets.
const MAX_THREADS: usize = 64;
/// One thread sorts this much within its cache, and needs no buckets.
const MAX_UNDIVIDED_BYTES: usize = 1 << 20;
const MAX_SPARE_BYTES: usize = 32 << 20;

/// # Safety
/// As for `Backend::raw_sort`.
pub unsafe fn sort<D: View + Sink, O: Order<D::Item>>(
    par: &Par,
    data: &D,
    order: &O,
) -> Result<()> {
    // SAFETY: the data is checked and on the host, and ours for the call.
    unsafe {
        if const { O::RADIX.is_some() } && short::suits::<D::Item>(par, data.len()) {
            return par.with_crew(|par| short::sort(par, data, order));
        }
        let plan = Plan::new(par, data.len(), (data, 0..data.len()), order)?;
        let sort =
            |par: &Par| Sorter::new(par, data, order, plan, data.len())?.together(0..data.len());
        if plan.threads > 1 { par.with_crew(sort) } else { sort(par) }
    }
}

/// How many threads take part, and how many items each has room for.
#[derive(Clone, Copy)]
struct Plan {
    threads: usize,
    spare_len: usize,
    /// The fewest items for each thread.
    share: usize,
}

impl Plan {
    /// For `len` items. It may time the comparator on those of `sample`, which are to be sorted together.
    ///
    /// # Safety
    /// The host can address the arguments, and the sample lies within the data.
    unsafe fn new<D: View, O: Order<D::Item>>(
        par: &Par,
        len: usize,
        (data, sample): (&D, Range<usize>),
        order: &O,
    ) -> Result<Self> {
        let size = size_of::<D::Item>();
        let share = if const { O::RADIX.is_some() } {
            MIN_SHARE_BYTES / size
        } else {
            let middle = sample.start.midpoint(sample.end);
            let (a, b) = ((data, sample.start..middle), (data, middle..sample.end));
            // SAFETY: the caller's promises.
            unsafe { compared_task_len(par, (len, MIN_COMPARED_SHARE), TRIAL_ROUNDS, a, b, order)? }
        };
        let threads = (len / share).clamp(1, par.threads().min(MAX_THREADS));
        let is_undivided = threads == 1 && len <= MAX_UNDIVIDED_BYTES / size;
        let spare_len =
            if is_undivided { len } else { (len / (2 * threads)).min(MAX_SPARE_BYTES / size) };
        Ok(Self { threads, spare_len, share })
    }

    fn threads_for(&self, len: usize) -> usize {
        (len / self.share).clamp(1, self.threads)
    }
}

/// All the scratch of one call.
struct Sorter<'a, D: Sink, O> {
    par: &'a Par,
    data: &'a D,
    order: &'a O,
    plan: Plan,
    /// The threads' spares, and after them the buffers of `blocks`. Merging together uses it whole.
    spare: Spare<D>,
    blocks: Blocks,
    room: TableRoom,
    /// For merging: a cut for each piece.
    cuts: Table<AtomicUsize>,
}

impl<'a, D: View + Sink, O: Order<D::Item>> Sorter<'a, D, O> {
    /// # Safety
    /// The host can address the arguments, and no range to be sorted is longer than `longest`.
    unsafe fn new(
        par: &'a Par,
        data: &'a D,
        order: &'a O,
        plan: Plan,
        longest: usize,
    ) -> Result<Self> {
        let plan = Plan { spare_len: plan.spare_len.min(longest), ..plan };
        let (spares, together) =
            (plan.threads * plan.spare_len, if longest > plan.spare_len { longest } else { 0 });
        let (by_digits, merged) = if O::RADIX.is_some() { (together, 0) } else { (0, together) };
        let blocks = Blocks::new(par.scratch(), &plan, by_digits, size_of::<D::Item>(), spares)?;
        let room = TableRoom::new(par.scratch(), by_digits)?;
        let cuts = Table::new(par.scratch(), merging::pieces(&plan, merged))?;
        // SAFETY: each step writes what the next reads.
        let spare = unsafe { Spare::new(par, blocks.end().max(merged))? };
        Ok(Self { par, data, order, plan, spare, blocks, room, cuts })
    }

    /// # Safety
    /// The range fits in a thread's spare, and no other thread uses either.
    unsafe fn alone(&self, range: Range<usize>, thread: usize) -> Result<(), BadIndex> {
        // SAFETY: the data is on the host, and the caller has the range and the spare to itself.
        unsafe {
            sort_range((self.data, &*self.spare), range, thread * self.plan.spare_len, self.order)
        }
    }

    /// # Safety
    /// No other thread uses the range, or any scratch.
    unsafe fn together(&self, range: Range<usize>) -> Result<()> {
        // SAFETY: the caller has host access to the range.
        unsafe {
            if range.len() <= self.plan.spare_len {
                Ok(self.alone(range, 0)?)
            } else if const { O::RADIX.is_some() } {
                self.distribute(range, bits::key_mask::<_, O>())
            } else {
                self.merge_pieces(range)
            }
        }
    }
}
