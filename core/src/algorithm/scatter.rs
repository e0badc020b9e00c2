use super::compose::{OnPair, cast};
use super::{Borrowed, by_key, check, elementwise, reduce, select};
use crate::backend::{Backend, BadIndex, Sequence, Sink, View};
use crate::ops::{Equal, Max};
use crate::view::{ViewExt, Zip, constant, discard, gather};
use crate::{BinaryOp, Element, Error, ExecutionPolicy, IndexType, Result, Vector, op};

/// `(keep, index, value)` for each position.
fn moves<I: IndexType, T: Element>(
    backend: &impl Backend,
    values: impl View<Item = T>,
    indices: impl View<Item = I>,
    flags: impl View<Item = bool>,
) -> Result<impl View<Item = (bool, I, T)>> {
    values.check().and(indices.check()).and(flags.check())?;
    Error::unless_same_len("the sequence of indices", values.len(), indices.len())?;
    Error::unless_same_len("the sequence of flags", values.len(), flags.len())?;
    let moves = Zip((flags, indices, values));
    check::view(backend, &moves).map(|()| moves)
}

/// Set flags, which unlike a `constant` are known when compiling.
pub fn always(len: usize) -> impl View<Item = bool> {
    constant(false, len).map(op!(|_: bool| true))
}

pub fn scatter<T: Element>(
    backend: &impl Backend,
    values: impl View<Item = T>,
    indices: impl View<Item: IndexType>,
    flags: impl View<Item = bool>,
    output: &impl Sink<Item = T>,
) -> Result<()> {
    let moves = moves(backend, values, indices.map(cast::<usize>()), flags)?;
    check::view(backend, output)?;
    // SAFETY: checked above.
    if moves.is_empty() { Ok(()) } else { unsafe { backend.raw_scatter(&moves, output) } }
}

pub fn scatter_reduce<D: View + Sink>(
    backend: &impl Backend,
    values: impl View<Item = D::Item>,
    indices: impl View<Item: IndexType>,
    data: &D,
    op: &impl BinaryOp<D::Item>,
) -> Result<()> {
    let flags = always(values.len());
    let moves = moves(backend, values, indices, flags)?;
    check::view(backend, data).and(check::operator(backend, op))?;
    // SAFETY: checked above.
    if moves.is_empty() { Ok(()) } else { unsafe { backend.raw_scatter_reduce(&moves, data, op) } }
}

/// # Safety
/// As for [`Backend::raw_scatter_reduce`].
pub unsafe fn derived_scatter_reduce<I: IndexType, T: Element, D: View<Item = T> + Sink>(
    backend: &impl Backend,
    moves: &impl View<Item = (bool, I, T)>,
    data: &D,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    backend.raw_as_one_call(|backend| {
        let flags = Borrowed(moves).map(op!(|(keep, _, _): (bool, I, T)| keep));
        let indices =
            Borrowed(moves).map(op!(|(_, index, _): (bool, I, T)| index)).map(cast::<usize>());
        let mut order = backend.vector(moves.len())?;
        let items = Zip((flags, indices.enumerate()));
        // SAFETY: the caller's promise, and the vector is the backend's own.
        let kept = unsafe { backend.raw_partition(&items, &order.slice_mut(..), &discard())? };
        order.truncate(kept);
        sort_by_index(backend, &mut order, data.len())?;

        let positions = (&order).map(op!(|(position, _): (usize, usize)| position));
        let values =
            gather(Borrowed(moves), positions).map(op!(|(_, _, value): (bool, I, T)| value));
        let keys = (&order).map(op!(|(_, index): (usize, usize)| index));
        let (mut places, mut totals) = (backend.vector::<usize>(kept)?, backend.vector(kept)?);
        let outputs = (&places.slice_mut(..), &totals.slice_mut(..));
        let runs = by_key::reduce(backend, (&keys, Equal), &values, outputs, op)?;

        let (places, totals) = (places.slice(..runs), totals.slice(..runs));
        let folded = Zip((gather(Borrowed(data), places), totals)).map(OnPair(Borrowed(op)));
        scatter(
            backend,
            elementwise::collect(backend, &folded)?.slice(..),
            places,
            always(runs),
            data,
        )
    })
}

/// Stably sorts `(position, index)` pairs a bit at a time, or fails on an index past `len`.
fn sort_by_index<B: Backend>(
    backend: &B,
    pairs: &mut Vector<(usize, usize), B::System>,
    len: usize,
) -> Result<()> {
    let indices = (&*pairs).map(op!(|(_, index): (usize, usize)| index));
    let Some(highest) = reduce::reduce(backend, &indices, None, &Max)? else { return Ok(()) };
    BadIndex::check(highest, len)?;
    for bit in 0..usize::BITS - highest.leading_zeros() {
        let is_clear = op!(|(_, index): (usize, usize)| index >> bit & 1 == 0);
        select::partition(backend, &pairs.slice_mut(..), is_clear)?;
    }
    Ok(())
}
