use std::ops::Range;

use impel_core::backend::{BadIndex, Sink, View};
use impel_core::host::{self, Workers};
use impel_core::{Op, Result};

use crate::Par;

/// The items in one task: enough to hide the ticket's cost, and fewer when the input is short, so
/// that a slow operator still reaches every thread.
pub fn task_len<T>(par: &Par, len: usize) -> usize {
    let (least, most) = (host::tile_len::<T>(8 << 10), host::tile_len::<T>(256 << 10));
    if len <= least {
        least
    } else {
        (len / (8 * par.threads())).next_power_of_two().clamp(least, most)
    }
}

/// Runs `task` once on each of `len` items, in ranges that suit what it costs.
pub fn share_items<T>(
    par: &Par,
    len: usize,
    task: &(dyn Fn(Range<usize>) -> Result<(), BadIndex> + Sync),
) -> Result<()> {
    let mut done = 0;
    let step = par.task_len(len, task_len::<T>(par, len), &mut |trial| {
        done = trial.end;
        task(trial)
    })?;
    par.share_steps(len, step, par.wake_for(len, size_of::<T>()), &|range| {
        if range.end > done { task(range.start.max(done)..range.end) } else { Ok(()) }
    })
}

/// # Safety
/// As for `Backend::raw_copy`.
pub unsafe fn copy<V: View, O: Sink<Item = V::Item>>(
    par: &Par,
    input: &V,
    output: &O,
) -> Result<()> {
    // SAFETY: both are on the host and equally long; each range goes to one thread.
    share_items::<V::Item>(par, input.len(), &|range| unsafe {
        host::elementwise::copy(input, output, range)
    })
}

/// # Safety
/// As for `Backend::raw_update`.
pub unsafe fn update<D, F>(par: &Par, data: &D, op: &F) -> Result<()>
where
    D: View + Sink,
    F: Op<(D::Item,), Output = D::Item>,
{
    // SAFETY: the data is on the host; each range goes to one thread.
    share_items::<D::Item>(par, data.len(), &|range| unsafe {
        host::elementwise::update(data, op, range)
    })
}
