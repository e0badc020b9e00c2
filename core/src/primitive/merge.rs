//! Merges.

use super::scatter::scatter;
use super::{Backend, check, elementwise, search};
use crate::op::compose::{Both, OnPair, Then};
use crate::op::order::Order;
use crate::view::rank::Rank;
use crate::view::{Borrowed, Sequence, Sink, View, ViewExt, always, counting, gather};
use crate::{Element, Error, Op, Result, Vector, op};

pub fn merge<T: Element>(
    backend: &impl Backend,
    (a, b): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<()> {
    let len = joint_len(backend, a, b)?;
    check::output(backend, output, len).and(check::order(backend, order))?;
    // SAFETY: checked above.
    if len == 0 { Ok(()) } else { unsafe { backend.raw_merge(a, b, output, order) } }
}

pub fn joint_len(backend: &impl Backend, a: &impl View, b: &impl View) -> Result<usize> {
    check::view(backend, a).and(check::view(backend, b))?;
    a.len().checked_add(b.len()).ok_or(Error::TooLong)
}

/// The default of [`Backend::raw_merge`], which searches for the place of each item.
///
/// # Safety
/// As for that method.
pub unsafe fn derived_merge<T: Element>(
    backend: &impl Backend,
    a: &impl View<Item = T>,
    b: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<()> {
    let items = Borrowed(a).chain(Borrowed(b));
    let (keys, runs) = (Borrowed(&items).map(Borrowed(order.key())), (a.len(), items.len()));
    let positions = merge_runs(backend, &keys, &counting(0..items.len()), runs, order.less())?;
    elementwise::copy(backend, &gather(Borrowed(&items), &positions), output)
}

/// Merges pairs of adjacent runs of `positions`, by the keys there. Each position goes to its rank in
/// its own run plus that in the other, so a broken order shows as a place that gets none.
pub(super) fn merge_runs<B: Backend, K: Element>(
    backend: &B,
    keys: &impl View<Item = K>,
    positions: &impl View<Item = usize>,
    (first_len, pair_len): (usize, usize),
    less: &impl Op<(K, K), Output = bool>,
) -> Result<Vector<usize, B::System>> {
    let (len, keys) = (positions.len(), || gather(Borrowed(keys), Borrowed(positions)));
    let queries = keys().enumerate().map(op!(|(at, key): (usize, K)| {
        let start = at - at % pair_len;
        let is_later = at >= start + first_len;
        let other = if is_later {
            (start, start + first_len)
        } else {
            (start + first_len, start + pair_len)
        };
        (other, (is_later, key))
    }));
    // Of two that tie, the one from the earlier run goes first.
    let operands = op!(|other: K, (is_later, key): (bool, K)| if is_later {
        (key, other)
    } else {
        (other, key)
    });
    let is_later = op!(|_: K, (is_later, _): (bool, K)| is_later);
    let compared = Both(Then(operands, OnPair(Borrowed(less))), is_later);
    let goes_before = Then(compared, op!(|(is_less, is_later): (bool, bool)| is_less != is_later));
    let places =
        Rank { sorted: keys(), queries, goes_before }.enumerate().map(op!(|(at, rank): (
            usize,
            usize
        )| at
            % pair_len
            + rank
            - first_len));

    let mut merged = Vector::zeroed(backend, len)?;
    elementwise::fill(backend, &merged.slice_mut(..), usize::MAX)?;
    scatter(backend, Borrowed(positions), places, always(len), &merged.slice_mut(..))?;
    let holes = (&merged).map(op!(|position: usize| position == usize::MAX));
    search::find(backend, &holes)?.map_or(Ok(merged), |_| Err(Error::BrokenOrder))
}
