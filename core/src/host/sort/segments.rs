//! Shares segments out by position.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Plan, Sorter};
use crate::backend::{BadIndex, Order, Sink, View};
use crate::host::{Table, Workers, partition_point};
use crate::internal::covered;
use crate::{Error, Result};

const MOST_WINDOW: usize = 1 << 16;

/// # Safety
/// As for [`Backend::raw_sort_segments`](crate::backend::Backend::raw_sort_segments).
pub unsafe fn sort_segments<D: View + Sink, O: Order<D::Item>>(
    workers: &impl Workers,
    data: &D,
    offsets: &impl View<Item = usize>,
    order: &O,
) -> Result<()> {
    let covered = covered(workers, offsets, data.len(), Error::offset_past_end)?;
    let plan = Plan::new::<D::Item, O>(workers, covered.len());
    // SAFETY: the caller's promise.
    let offset = |entry| unsafe { offsets.read(entry) };
    let windows = Windows::new(workers, covered, plan.room, offsets.len(), &offset)?;
    // SAFETY: the caller's promise; the windows lie apart, whatever the offsets are now.
    unsafe {
        let sorter = Sorter::new(workers, data, order, plan, windows.longest())?;
        sorter.plan.each(workers, windows.count(), &|window, thread| {
            let (mut places, entries) = windows.get(window);
            for entry in entries {
                let end = offset(entry + 1)?.clamp(places.start, places.end);
                if end - places.start > sorter.plan.room {
                    windows.0[window].long_start.store(places.start, Relaxed);
                    break;
                }
                sorter.alone(places.start..end, thread)?;
                places.start = end;
            }
            Ok(())
        })?;
        (0..windows.count()).try_for_each(|window| sorter.together(windows.long_segment(window)))
    }
}

/// Groups the segments by where they start, so closely that only a group's last can outgrow a room.
struct Windows(Table<Window>);

#[derive(Default)]
struct Window {
    entry: AtomicUsize,
    start: AtomicUsize,
    /// Where the segment that is left for all the threads starts, if before the window's end.
    long_start: AtomicUsize,
}

impl Windows {
    fn new(
        workers: &impl Workers,
        covered: Range<usize>,
        room: usize,
        entries: usize,
        offset: &dyn Fn(usize) -> Result<usize, BadIndex>,
    ) -> Result<Self> {
        let step = (room / 4).clamp(1, MOST_WINDOW);
        let windows = Table::<Window>::new(workers.scratch(), covered.len().div_ceil(step) + 1)?;
        let (mut entry, mut start) = (0, covered.start);
        for (index, window) in windows.iter().enumerate() {
            let edge = covered.start + index * step;
            entry = partition_point(entry..entries - 1, |entry| Ok(offset(entry)? < edge))?;
            start = offset(entry)?.clamp(start, covered.end);
            window.entry.store(entry, Relaxed);
            window.start.store(start, Relaxed);
            window.long_start.store(usize::MAX, Relaxed);
        }
        Ok(Self(windows))
    }

    fn count(&self) -> usize {
        self.0.len() - 1
    }

    /// A window's places and its segments.
    fn get(&self, index: usize) -> (Range<usize>, Range<usize>) {
        let (own, next) = (&self.0[index], &self.0[index + 1]);
        (
            own.start.load(Relaxed)..next.start.load(Relaxed),
            own.entry.load(Relaxed)..next.entry.load(Relaxed),
        )
    }

    fn longest(&self) -> usize {
        (0..self.count()).map(|index| self.get(index).0.len()).max().unwrap_or(0)
    }

    fn long_segment(&self, index: usize) -> Range<usize> {
        let end = self.get(index).0.end;
        self.0[index].long_start.load(Relaxed).min(end)..end
    }
}
