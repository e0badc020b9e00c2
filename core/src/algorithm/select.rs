//! Selections, all of them partitions of items tagged with whether to keep them.

use crate::op::compose::{Both, not, tagged};
use crate::primitive::select::{copy_tagged, partition_into, retain};
use crate::primitive::{Backend, check, elementwise, search};
use crate::view::{Borrowed, Sink, View, ViewExt, Zip, discard, heads, starts_run, with_previous};
use crate::{Element, Error, Op, Result, Vector, op};

pub fn partition_copy<V: View>(
    backend: &impl Backend,
    input: V,
    yes: &impl Sink<Item = V::Item>,
    no: &impl Sink<Item = V::Item>,
    pred: impl Op<(V::Item,), Output = bool>,
) -> Result<(usize, usize)> {
    let (len, kept) = (input.len(), partition_into(backend, &input.map(tagged(pred)), yes, no)?);
    Ok((check::holds("the output", yes, kept)?, check::holds("the second output", no, len - kept)?))
}

pub fn filter<B: Backend, V: View>(
    backend: &B,
    input: V,
    pred: impl Op<(V::Item,), Output = bool>,
) -> Result<Vector<V::Item, B::System>> {
    let count = search::count(backend, &Borrowed(&input).map(Borrowed(&pred)))?;
    // SAFETY: it is cut down to what is written, which an impure `pred` can make less.
    let mut kept = unsafe { Vector::unwritten(backend, count)? };
    let count = partition_into(backend, &input.map(tagged(pred)), &kept.slice_mut(..), &discard())?;
    kept.truncate(count);
    Ok(kept)
}

fn firsts_of_runs<T: Element>(
    input: impl View<Item = T>,
    equal: impl Op<(T, T), Output = bool>,
) -> impl View<Item = (bool, T)> {
    with_previous(input).map(Both(starts_run(equal), op!(|(_, item, _): (T, T, bool)| item)))
}

pub fn unique_copy<V: View>(
    backend: &impl Backend,
    input: V,
    output: &impl Sink<Item = V::Item>,
    equal: impl Op<(V::Item, V::Item), Output = bool>,
) -> Result<usize> {
    copy_tagged(backend, &firsts_of_runs(input, equal), output)
}

pub fn unique<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    equal: impl Op<(D::Item, D::Item), Output = bool>,
) -> Result<usize> {
    retain(backend, &firsts_of_runs(Borrowed(data), equal), data, &discard())
}

pub fn unique_by_key<K: View + Sink, V: View + Sink>(
    backend: &impl Backend,
    keys: &K,
    values: &V,
    equal: impl Op<(K::Item, K::Item), Output = bool>,
) -> Result<usize> {
    check::values(keys, values)?;
    let data = Zip((Borrowed(keys), Borrowed(values)));
    retain(backend, &Zip((heads(Borrowed(keys), equal), Borrowed(&data))), &data, &discard())
}

pub fn remove_flagged<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    flags: impl View<Item = bool>,
) -> Result<usize> {
    retain(backend, &flagged(data, flags.map(not()))?, data, &discard())
}

/// Each item with its flag.
pub fn flagged<D: View>(
    data: &D,
    flags: impl View<Item = bool>,
) -> Result<impl View<Item = (bool, D::Item)>> {
    data.check().and(flags.check())?;
    Error::unless_same_len("the sequence of flags", data.len(), flags.len())?;
    Ok(Zip((flags, Borrowed(data))))
}

pub fn partition<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    pred: impl Op<(D::Item,), Output = bool>,
) -> Result<usize> {
    partition_tagged(backend, data, &Borrowed(data).map(tagged(pred)))
}

/// `items` are those of `data`, tagged with whether they go first.
pub fn partition_tagged<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    items: &impl View<Item = (bool, D::Item)>,
) -> Result<usize> {
    data.check()?;
    backend.raw_as_one_call(|backend| {
        // SAFETY: only the part that is written is read.
        let mut rest = unsafe { Vector::unwritten(backend, data.len())? };
        let kept = retain(backend, items, data, &rest.slice_mut(..))?;
        let (rest, tail) = (rest.slice(..data.len() - kept), Borrowed(data).slice(kept..));
        elementwise::copy(backend, &rest, &tail).map(|()| kept)
    })
}
