//! Searches and counts, as reductions over windows of the input.

use super::{Backend, check};
use crate::op::compose::not;
use crate::ops::{Min, Plus};
use crate::view::{Borrowed, View, ViewExt, Zip, counting};
use crate::{Error, Result, op};

/// Within a window, positions and counts take 32 bits, which reduce faster.
const LONGEST_WINDOW: usize = 1 << 31;

/// The position of the first flag that is set. The windows grow, so the work is in proportion to it.
pub fn find<V: View<Item = bool>>(backend: &impl Backend, flags: &V) -> Result<Option<usize>> {
    check::view(backend, flags)?;
    // Where calls are dear, it pays to read further past a hit than to make more of them.
    let shortest = backend.raw_call_cost().clamp(1, LONGEST_WINDOW);
    let growth = if shortest > 1 << 16 { 3 } else { 1 };
    let mut start = 0usize;
    let end = flags.len().min(backend.raw_max_items());
    while start < end {
        let len = start.saturating_mul(growth).clamp(shortest, LONGEST_WINDOW).min(end - start);
        let window = Zip((counting(0..len as u32), Borrowed(flags).slice(start..start + len)));
        let positions =
            window.map(op!(|(at, is_set): (u32, bool)| if is_set { at } else { u32::MAX }));
        // SAFETY: checked above.
        match unsafe { backend.raw_reduce(&positions, None, &Min) }? {
            u32::MAX => start += len,
            at => return Ok(Some(start + at as usize)),
        }
    }
    within_limit(backend, flags.len()).map(|()| None)
}

pub fn within_limit(backend: &impl Backend, found: usize) -> Result<()> {
    let (what, limit) = ("the number of items to count or search", backend.raw_max_items());
    if found <= limit { Ok(()) } else { Err(Error::LimitExceeded { what, found, limit }) }
}

pub fn find_unset(backend: &impl Backend, flags: impl View<Item = bool>) -> Result<Option<usize>> {
    find(backend, &flags.map(not()))
}

pub fn count<V: View<Item = bool>>(backend: &impl Backend, flags: &V) -> Result<usize> {
    check::view(backend, flags).and(within_limit(backend, flags.len()))?;
    let in_window = |start: usize| {
        let window =
            Borrowed(flags).slice(start..flags.len().min(start.saturating_add(LONGEST_WINDOW)));
        // SAFETY: checked above.
        unsafe { backend.raw_reduce(&window.map(op!(|flag: bool| flag as u32)), None, &Plus) }
    };
    (0..flags.len()).step_by(LONGEST_WINDOW).map(|start| Ok(in_window(start)? as usize)).sum()
}

/// Fails unless each item is at least the one before it.
pub fn require_ascending<T: crate::Num>(
    backend: &impl Backend,
    what: &'static str,
    items: impl View<Item = T>,
) -> Result<()> {
    let rises = items.pairs().map(op!(|(a, b): (T, T)| a <= b));
    find_unset(backend, rises)?.map_or(Ok(()), |at| Err(Error::Unsorted { what, index: at + 1 }))
}
