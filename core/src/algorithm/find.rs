//! Searches and counts, as reductions over windows of the input.

use super::compose::{Mirrored, OnPair, Then, not};
use super::rank::count_before;
use super::{Borrowed, check, reduce};
use crate::backend::{Backend, DeviceId, View};
use crate::ops::{Min, Plus};
use crate::view::{ViewExt, Zip, constant, counting};
use crate::{Error, Op, Result, op};

/// Within a window, positions and counts take 32 bits, which reduce faster.
const LONGEST_WINDOW: usize = 1 << 31;

/// The position of the first flag that is set. The windows grow, so the work is in proportion to it.
pub fn find<V: View<Item = bool>>(backend: &impl Backend, flags: &V) -> Result<Option<usize>> {
    check::view(backend, flags)?;
    // A call to a device costs as much as reading millions of items there.
    let (shortest, growth) =
        if backend.device() == DeviceId::HOST { (256, 1) } else { (1 << 22, 3) };
    let mut start = 0usize;
    let end = flags.len().min(backend.raw_most_items());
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

fn within_limit(backend: &impl Backend, found: usize) -> Result<()> {
    let (what, limit) = ("the number of items to count or search", backend.raw_most_items());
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

pub fn mismatch<A: View, B: View>(
    backend: &impl Backend,
    a: A,
    b: B,
    equal: impl Op<(A::Item, B::Item), Output = bool>,
) -> Result<Option<usize>> {
    check::view(backend, &a).and(check::view(backend, &b))?;
    let (common, differ_in_length) = (a.len().min(b.len()), a.len() != b.len());
    let pairs = Zip((a.slice(..common), b.slice(..common)));
    Ok(find_unset(backend, pairs.map(OnPair(equal)))?.or(differ_in_length.then_some(common)))
}

pub fn equal<A: View, B: View>(
    backend: &impl Backend,
    a: A,
    b: B,
    equal: impl Op<(A::Item, B::Item), Output = bool>,
) -> Result<bool> {
    check::view(backend, &a).and(check::view(backend, &b))?;
    Ok(a.len() == b.len() && mismatch(backend, a, b, equal)?.is_none())
}

pub fn is_partitioned(backend: &impl Backend, flags: impl View<Item = bool>) -> Result<bool> {
    Ok(find(backend, &flags.pairs().map(op!(|(a, b): (bool, bool)| !a && b)))?.is_none())
}

/// The length of the longest sorted prefix.
pub fn sorted_until<V: View>(
    backend: &impl Backend,
    input: V,
    less: impl Op<(V::Item, V::Item), Output = bool>,
) -> Result<usize> {
    let (len, falls) = (input.len(), input.pairs().map(OnPair(Mirrored(less))));
    Ok(find(backend, &falls)?.map_or(len, |at| at + 1))
}

pub fn partition_point<V: View>(
    backend: &impl Backend,
    sorted: V,
    pred: impl Op<(V::Item,), Output = bool>,
) -> Result<usize> {
    let goes_before = Then(op!(|item: V::Item, _: bool| item), pred);
    let point = count_before(sorted, constant(true, 1), goes_before);
    Ok(reduce::reduce(backend, &point, None, &Min)?.expect("there is one query"))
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
