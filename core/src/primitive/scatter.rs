use super::sort::Whole;
use super::{Backend, by_key, check, elementwise, sort};
use crate::error::BadIndex;
use crate::op::compose::{OnPair, cast};
use crate::ops::{Equal, Less};
use crate::view::{Borrowed, Sequence, Sink, View, ViewExt, Zip, always, discard, gather};
use crate::{BinaryOp, Element, Error, IndexType, Result, Vector, op};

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
    flags: impl View<Item = bool>,
    data: &D,
    op: &impl BinaryOp<D::Item>,
) -> Result<()> {
    let moves = moves(backend, values, indices, flags)?;
    check::view(backend, data).and(check::operator(backend, op))?;
    // SAFETY: checked above.
    if moves.is_empty() { Ok(()) } else { unsafe { backend.raw_scatter_reduce(&moves, data, op) } }
}

/// The default of [`Backend::raw_scatter_reduce`], which sorts the moves by index.
///
/// # Safety
/// As for that method.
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
        let (mut positions, mut keys) =
            (Vector::zeroed(backend, moves.len())?, Vector::zeroed(backend, moves.len())?);
        let (items, order) =
            (Zip((flags, indices.enumerate())), Zip((positions.slice_mut(..), keys.slice_mut(..))));
        // SAFETY: the moves have passed the checks, and the vectors are the backend's own.
        let kept = unsafe { backend.raw_partition(&items, &order, &discard())? };
        let pairs = (keys.slice_mut(..kept), positions.slice_mut(..kept));
        sort::sort_by_key(backend, pairs, &Whole, Less)?;

        let values = gather(Borrowed(moves), positions.slice(..kept))
            .map(op!(|(_, _, value): (bool, I, T)| value));
        let keys = keys.slice(..kept);
        let (mut places, mut totals) =
            (Vector::<usize, _>::zeroed(backend, kept)?, Vector::zeroed(backend, kept)?);
        let outputs = (&places.slice_mut(..), &totals.slice_mut(..));
        let runs = by_key::reduce(backend, (&keys, Equal), &values, outputs, op)?;
        // An index past the end sorts last.
        if let Some(last) = runs.checked_sub(1) {
            BadIndex::check(places.get(last)?, data.len())?;
        }

        let (places, totals) = (places.slice(..runs), totals.slice(..runs));
        let folded = Zip((gather(Borrowed(data), places), totals)).map(OnPair(Borrowed(op)));
        let folded = elementwise::collect(backend, &folded)?;
        scatter(backend, folded.slice(..), places, always(runs), data)
    })
}
