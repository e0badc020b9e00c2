use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use super::Workers;
use crate::error::BadIndex;
use crate::op::order::Order;
use crate::view::{Sink, View};
use crate::{Element, Result};

/// # Safety
/// As for `Backend::raw_merge`.
pub unsafe fn merge<T: Element>(
    _: &impl Workers,
    a: &impl View<Item = T>,
    b: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<()> {
    // SAFETY: a host backend has host access to its arguments.
    unsafe { merge_two((a, 0..a.len()), (b, 0..b.len()), (output, 0), order) }.map_err(Into::into)
}

/// As [`Workers::task_len`], by what it costs to compare items of two ranges, `rounds` pairs for each item.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
pub unsafe fn compared_task_len<T: Element>(
    workers: &impl Workers,
    (len, usual): (usize, usize),
    rounds: usize,
    (a, in_a): (&impl View<Item = T>, Range<usize>),
    (b, in_b): (&impl View<Item = T>, Range<usize>),
    order: &impl Order<T>,
) -> Result<usize> {
    /// Finding where a task starts takes a search, which fewer items would not repay.
    const MIN_TASK_LEN: usize = 32;
    if in_a.is_empty() || in_b.is_empty() {
        return Ok(usual);
    }
    let task_len = workers.task_len(len, usual, &mut |trial| {
        for pair in rounds * trial.start..rounds * trial.end {
            let nth = |range: &Range<usize>| range.start + pair.min(range.len() - 1);
            // SAFETY: the caller has host access to both ranges.
            black_box(unsafe { order.precedes(b.read(nth(&in_b))?, a.read(nth(&in_a))?) });
        }
        Ok(())
    })?;
    Ok(task_len.max(MIN_TASK_LEN))
}

/// Merges from both ends at once, as Peters and Bergdoll's driftsort does: the two chains of
/// comparisons overlap in the processor, and neither has a branch.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline]
pub unsafe fn merge_two<T: Element>(
    (a, mut in_a): (&impl View<Item = T>, Range<usize>),
    (b, mut in_b): (&impl View<Item = T>, Range<usize>),
    (output, mut at): (&impl Sink<Item = T>, usize),
    order: &impl Order<T>,
) -> Result<(), BadIndex> {
    // SAFETY: the caller has host access to the runs and the output; neither end takes more steps than the
    // shorter run has items.
    unsafe {
        while let steps @ 1.. = in_a.len().min(in_b.len()) {
            let (mut rest_a, mut rest_b) = (in_a.clone(), in_b.clone());
            let last = at + in_a.len() + in_b.len() - 1;
            for step in 0..steps {
                let (x, y) = (a.read(rest_a.start)?, b.read(rest_b.start)?);
                let takes_b = order.precedes(y, x);
                output.write(at + step, select_unpredictable(takes_b, y, x));
                rest_a.start += usize::from(!takes_b);
                rest_b.start += usize::from(takes_b);

                let (x, y) = (a.read(rest_a.end - 1)?, b.read(rest_b.end - 1)?);
                let takes_a = order.precedes(y, x);
                output.write(last - step, select_unpredictable(takes_a, x, y));
                rest_a.end -= usize::from(takes_a);
                rest_b.end -= usize::from(!takes_a);
            }
            // Only a broken order lets both ends take one item.
            if rest_a.start > rest_a.end || rest_b.start > rest_b.end {
                break;
            }
            (in_a, in_b, at) = (rest_a, rest_b, at + steps);
        }
        let after_a = at + in_a.len();
        for (place, index) in (at..).zip(in_a) {
            output.write(place, a.read(index)?);
        }
        for (place, index) in (after_a..).zip(in_b) {
            output.write(place, b.read(index)?);
        }
    }
    Ok(())
}
