//! Splits a long range into buckets by its leading bits, in place. It is the block distribution of
//! Axtmann, Witt, Ferizovic and Sanders's IPS⁴o, made stable by giving each block a fixed place.
//!
//! 1. Each thread reads a stripe into a buffer for each bucket, and writes full buffers back over
//!    what it has read, as blocks.
//! 2. The blocks change places, to lie in order within their buckets. A bucket's first, which could
//!    reach into the one before, is set aside.
//! 3. Each bucket's blocks are spread out to let in what the buffers still hold, and it is sorted.
//!
//! So no second copy of the data is touched, whose page faults would take longer than the sort.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use impel_core::backend::{BadIndex, Order, Sink, View};
use impel_core::host::sort::bits::{Mask, Survey};
use impel_core::host::sort::digits::{self, BINS};
use impel_core::host::sort::move_items;
use impel_core::host::{Table, Workers, nth_range};
use impel_core::{Host, Result, SharedResource};

use super::buckets::{Buckets, Classifier};
use super::{Plan, Sorter};
use crate::Par;

const MAX_BLOCK_BYTES: usize = 2048;
const SURVEY_STEP: usize = 1 << 15;
const SLOTS_AT_ONCE: usize = 256;

/// A slot's state is one of these, or else says which block it holds.
const FREE: usize = usize::MAX;
const TAKEN: usize = usize::MAX - 1;

/// What one stripe has of one bucket.
#[derive(Default)]
struct Tally {
    blocks: AtomicUsize,
    buffered: AtomicUsize,
    /// The blocks that earlier stripes have of it.
    earlier: AtomicUsize,
}

pub struct Blocks {
    len: usize,
    /// The buffers lie a little more than a block apart, so as not to share sets of the cache.
    stride: usize,
    first_buffer: usize,
    threads: usize,
    /// For each place of a block. A block is known by its tally, and its number within that.
    slots: Table<AtomicUsize>,
    tallies: Table<Tally>,
}

impl Blocks {
    /// For ranges of up to `longest` items, with buffers in the spare items from `first_buffer` on.
    #[inline]
    pub fn new(
        resource: &SharedResource<Host>,
        plan: &Plan,
        longest: usize,
        item_bytes: usize,
        first_buffer: usize,
    ) -> Result<Self> {
        let threads = if longest == 0 { 0 } else { plan.threads_for(longest) };
        // All the buffers take under two fifths of the range.
        let len = (longest / (3 * BINS * (threads + 1))).min(MAX_BLOCK_BYTES / item_bytes).max(1);
        let (slots, tallies) =
            (Table::new(resource, longest.div_ceil(len))?, Table::new(resource, threads * BINS)?);
        Ok(Self { len, stride: len + len / 32, first_buffer, threads, slots, tallies })
    }

    /// Where the buffer of a tally lies.
    fn buffer(&self, tally: usize) -> usize {
        self.first_buffer + tally * self.stride
    }

    fn aside(&self, bin: usize) -> usize {
        self.buffer(self.tallies.len() + bin)
    }

    /// Room for the two blocks that a thread holds as it swaps them.
    fn in_transit(&self, thread: usize) -> [usize; 2] {
        [0, 1].map(|half| self.aside(BINS + 2 * thread + half))
    }

    pub fn end(&self) -> usize {
        if self.threads == 0 { self.first_buffer } else { self.in_transit(self.threads)[0] }
    }

    /// Where each bucket starts, and where the last ends.
    #[inline]
    fn add_up(&self, stripes: usize) -> [usize; BINS + 1] {
        let mut starts = [0; BINS + 1];
        for bin in 0..BINS {
            let (mut blocks, mut buffered) = (0, 0);
            for tally in self.tallies[bin..].iter().step_by(BINS).take(stripes) {
                tally.earlier.store(blocks, Relaxed);
                blocks += tally.blocks.load(Relaxed);
                buffered += tally.buffered.load(Relaxed);
            }
            starts[bin + 1] = starts[bin] + blocks * self.len + buffered;
        }
        starts
    }

    /// The block in a slot, unless another thread has taken it.
    fn claim(&self, slot: usize) -> Option<usize> {
        self.slots[slot].try_update(Relaxed, Relaxed, |state| (state < TAKEN).then_some(TAKEN)).ok()
    }

    /// Moves the block in a slot to its place, then the block that was there, and so on.
    #[inline]
    fn follow(
        &self,
        slot: usize,
        starts: &[usize],
        thread: usize,
        mover: &Mover,
    ) -> Result<(), BadIndex> {
        let Some(mut block) = self.claim(slot) else { return Ok(()) };
        let mut in_transit = self.in_transit(thread);
        mover(Way::ToSpare, slot * self.len, in_transit[0], self.len)?;
        self.slots[slot].store(FREE, Release);
        loop {
            let (tally, number) = (block % self.tallies.len(), block / self.tallies.len());
            let (bin, rank) = (tally % BINS, self.tallies[tally].earlier.load(Relaxed) + number);
            if rank == 0 {
                return mover(Way::WithinSpare, in_transit[0], self.aside(bin), self.len);
            }
            let target = starts[bin] / self.len + rank;
            let displaced = self.claim(target);
            if displaced.is_some() {
                mover(Way::ToSpare, target * self.len, in_transit[1], self.len)?;
            }
            // Whoever took the block there is only copying it out.
            while displaced.is_none() && self.slots[target].load(Acquire) != FREE {
                std::thread::yield_now();
            }
            mover(Way::ToData, in_transit[0], target * self.len, self.len)?;
            let Some(next) = displaced else { return Ok(()) };
            (block, in_transit) = (next, [in_transit[1], in_transit[0]]);
        }
    }

    /// Fills a bucket from its end, so that each block moves before it is written over.
    #[inline]
    fn spread(
        &self,
        bin: usize,
        bucket: Range<usize>,
        stripes: usize,
        mover: &Mover,
    ) -> Result<(), BadIndex> {
        let mut end = bucket.end;
        for index in (0..stripes).rev().map(|stripe| stripe * BINS + bin) {
            let Tally { blocks, buffered, earlier } = &self.tallies[index];
            let [blocks, buffered, earlier] =
                [blocks, buffered, earlier].map(|count| count.load(Relaxed));
            end -= buffered;
            mover(Way::ToData, self.buffer(index), end, buffered)?;
            let aside = usize::from(earlier == 0 && blocks > 0);
            let (slot, count) =
                (bucket.start / self.len + earlier + aside, (blocks - aside) * self.len);
            end -= count;
            mover(Way::WithinData, slot * self.len, end, count)?;
            end -= aside * self.len;
            mover(Way::ToData, self.aside(bin), end, aside * self.len)?;
        }
        Ok(())
    }
}

enum Way {
    ToSpare,
    ToData,
    WithinSpare,
    WithinData,
}

/// Copies from a place to a place a number of items. Places of the data count from the range's start.
type Mover<'a> = dyn Fn(Way, usize, usize, usize) -> Result<(), BadIndex> + Sync + 'a;

impl<D: View + Sink, O: Order<D::Item>> Sorter<'_, D, O> {
    /// Sorts a range whose keys agree on all but the `open` bits.
    ///
    /// # Safety
    /// As for `together`.
    pub(super) unsafe fn distribute(&self, range: Range<usize>, open: Mask) -> Result<()> {
        let &Self { par, data, order, plan, ref blocks, .. } = self;
        let (spare, start) = (&*self.spare, range.start);
        // SAFETY: the caller has host access to the range; stripes, slots, buckets and spares each lie apart.
        unsafe {
            let unsorted = survey(par, (data, range.clone()), order, open)?;
            if unsorted == 0 {
                return Ok(());
            }
            let (buckets, classifier) =
                Buckets::choose((data, range.clone()), order, unsorted, &self.room)?;
            let slots = range.len().div_ceil(blocks.len);
            let stripe_len = slots.div_ceil(plan.threads_for(range.len())) * blocks.len;
            let stripes = range.len().div_ceil(stripe_len);
            par.share_ranges(range.len(), stripe_len, &|stripe| {
                let owner = stripe.start / stripe_len;
                classify((data, start), spare, owner, stripe, blocks, order, classifier)
            })?;

            let mover = |way, from, to, count| match way {
                Way::ToSpare => move_items((data, start + from), (spare, to), count),
                Way::ToData => move_items((spare, from), (data, start + to), count),
                Way::WithinSpare => move_items((spare, from), (spare, to), count),
                Way::WithinData => move_items((data, start + from), (data, start + to), count),
            };
            let starts = blocks.add_up(stripes);
            par.share_tasks(stripes, slots.div_ceil(SLOTS_AT_ONCE), &|batch, thread| {
                nth_range(batch, SLOTS_AT_ONCE, slots)
                    .try_for_each(|slot| blocks.follow(slot, &starts, thread, &mover))
            })?;

            let bucket = |bin: usize| start + starts[bin]..start + starts[bin + 1];
            par.share_tasks(plan.threads, BINS, &|bin, thread| {
                blocks.spread(bin, starts[bin]..starts[bin + 1], stripes, &mover)?;
                let open = buckets.open_bits(bin);
                if open == 0 || bucket(bin).len() > plan.spare_len {
                    return Ok(());
                }
                digits::sort((data, spare), bucket(bin), thread * plan.spare_len, order, open)
            })?;
            let mut long = (0..BINS).filter(|&bin| bucket(bin).len() > plan.spare_len);
            long.try_for_each(|bin| self.distribute(bucket(bin), buckets.open_bits(bin)))
        }
    }
}

/// Which of the `open` bits a range is left to be sorted by.
///
/// # Safety
/// There is host access to the range, which is not empty.
pub(super) unsafe fn survey<D: View>(
    par: &Par,
    (data, range): (&D, Range<usize>),
    order: &impl Order<D::Item>,
    open: Mask,
) -> Result<Mask> {
    // SAFETY: the parts lie within the range.
    survey_parts(par, range, open, &|part| unsafe { Survey::of(data, part, order, open) })
}

#[inline]
fn survey_parts(
    par: &Par,
    range: Range<usize>,
    open: Mask,
    of: &(dyn Fn(Range<usize>) -> Result<Survey, BadIndex> + Sync),
) -> Result<Mask> {
    // The first few keys mostly tell all.
    let whole = Mutex::new(of(range.start..range.end.min(range.start + BINS))?);
    let lock = || whole.lock().expect("nothing panics under this lock");
    let is_open = || lock().unsorted_bits() != open;
    par.share_ranges(if is_open() { range.len() - 1 } else { 0 }, SURVEY_STEP, &|pairs| {
        if is_open() {
            let (part, mut whole) =
                (of(range.start + pairs.start..range.start + pairs.end + 1)?, lock());
            whole.varying |= part.varying;
            whole.is_unsorted |= part.is_unsorted;
        }
        Ok(())
    })?;
    Ok(lock().unsorted_bits())
}

/// The first step, for one stripe of the range that starts at `start`.
#[inline(never)]
unsafe fn classify<D: View + Sink>(
    (data, start): (&D, usize),
    spare: &D::Spare,
    stripe: usize,
    places: Range<usize>,
    blocks: &Blocks,
    order: &impl Order<D::Item>,
    classifier: Classifier,
) -> Result<(), BadIndex> {
    let (len, mut full, mut slot) = (blocks.len, [0; BINS], places.start / blocks.len);
    let mut next: [usize; BINS] = std::array::from_fn(|bin| blocks.buffer(stripe * BINS + bin));
    let (ends, items) = (next.map(|buffer| buffer + len), start + places.start..start + places.end);
    // SAFETY: the caller has host access to the stripe; no more items are written back than have been read.
    unsafe {
        let mut write_back = |bin: usize| {
            std::hint::cold_path();
            move_items((spare, ends[bin] - len), (data, start + slot * len), len)?;
            let block = full[bin] * blocks.tallies.len() + stripe * BINS + bin;
            blocks.slots[slot].store(block, Relaxed);
            (full[bin], slot) = (full[bin] + 1, slot + 1);
            Ok(())
        };
        let bucket_of = |item| usize::from(classifier.bucket_of(order, item));
        digits::for_each_with(data, items, bucket_of, |item, bin| {
            let place = next[bin];
            next[bin] = place + 1;
            digits::append(spare, place, item);
            if place + 1 == ends[bin] {
                next[bin] -= len;
                write_back(bin)?;
            }
            Ok(())
        })?;
    }
    blocks.slots[slot..places.end.div_ceil(len)].iter().for_each(|slot| slot.store(FREE, Relaxed));
    for (bin, tally) in blocks.tallies[stripe * BINS..][..BINS].iter().enumerate() {
        tally.blocks.store(full[bin], Relaxed);
        tally.buffered.store(next[bin] + len - ends[bin], Relaxed);
    }
    Ok(())
}
