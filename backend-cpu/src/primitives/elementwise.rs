use impel_core::backend::{Sink, View};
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

/// # Safety
/// As for `Backend::raw_copy`, but the output may be longer than the input.
pub unsafe fn copy<V: View, O: Sink<Item = V::Item>>(
    par: &Par,
    input: &V,
    output: &O,
) -> Result<()> {
    let len = input.len();
    // SAFETY: both are on the host and equally long; each range goes to one thread.
    par.share_ranges(len, task_len::<V::Item>(par, len), &|range| unsafe {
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
    let len = data.len();
    // SAFETY: the data is on the host; each range goes to one thread.
    par.share_ranges(len, task_len::<D::Item>(par, len), &|range| unsafe {
        host::elementwise::update(data, op, range)
    })
}
