//! Shares segments out by position.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::Result;
use impel_core::backend::{BadIndex, Order, Sink, View, check_offsets};
use impel_core::host::{Table, Workers, partition_point};

use super::{Plan, Sorter};
use crate::Par;

const MAX_WINDOW: usize = 1 << 16;

/// # Safety
/// As for `Backend::raw_sort_segments`.
pub unsafe fn sort_segments<D: View + Sink, O: Order<D::Item>>(
    par: &Par,
    data: &D,
    offsets: &impl View<Item = usize>,
    order: &O,
) -> Result<()> {
    let covered = check_offsets(par, offsets, data.len())?;
    // SAFETY: the offsets are on the host, and only entries below their length are asked for.
    let offset = |entry| unsafe { offsets.read(entry) };
    let sample = middle_segment(&covered, offsets.len(), &offset)?;
    // SAFETY: the data is checked and on the host, and holds the covered positions.
    let plan = unsafe { Plan::new(par, covered.len(), (data, sample), order)? };
    let windows = Windows::new(par, covered, plan.spare_len, offsets.len(), &offset)?;
    // SAFETY: the data is checked and on the host; the windows lie apart, whatever the offsets are now.
    unsafe {
        let sorter = Sorter::new(par, data, order, plan, windows.longest())?;
        par.share_tasks(plan.threads, windows.count(), &|window, thread| {
            let (mut places, entries) = windows.get(window);
            for entry in entries {
                let end = offset(entry + 1)?.clamp(places.start, places.end);
                if end - places.start > sorter.plan.spare_len {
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

/// The segment that holds the middle item, which is more likely to be long than the first is.
#[inline]
fn middle_segment(
    covered: &Range<usize>,
    entries: usize,
    offset: &dyn Fn(usize) -> Result<usize, BadIndex>,
) -> Result<Range<usize>, BadIndex> {
    let middle = covered.start.midpoint(covered.end);
    let after = partition_point(0..entries - 1, |entry| Ok(offset(entry)? <= middle))?;
    let end = offset(after)?.min(covered.end);
    Ok(offset(after.saturating_sub(1))?.min(end)..end)
}

/// Groups the segments by where they start, so closely that only a group's last can outgrow a spare.
struct Windows(Table<Window>);

#[derive(Default)]
struct Window {
    entry: AtomicUsize,
    start: AtomicUsize,
    /// Where the segment that is left for all the threads starts, if before the window's end.
    long_start: AtomicUsize,
}

impl Windows {
    #[inline]
    fn new(
        par: &Par,
        covered: Range<usize>,
        spare_len: usize,
        entries: usize,
        offset: &dyn Fn(usize) -> Result<usize, BadIndex>,
    ) -> Result<Self> {
        let step = (spare_len / 4).clamp(1, MAX_WINDOW);
        let windows = Table::<Window>::new(par.scratch(), covered.len().div_ceil(step) + 1)?;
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

    #[inline]
    fn longest(&self) -> usize {
        (0..self.count()).map(|index| self.get(index).0.len()).max().unwrap_or(0)
    }

    fn long_segment(&self, index: usize) -> Range<usize> {
        let end = self.get(index).0.end;
        self.0[index].long_start.load(Relaxed).min(end)..end
    }
}
