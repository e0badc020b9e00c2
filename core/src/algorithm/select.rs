//! Selections, all of them partitions of items tagged with whether to keep them.

use super::compose::{Both, Then, not, tagged};
use super::previous::{WithPrevious, heads, starts_run};
use super::{Borrowed, check, elementwise, find};
use crate::backend::{Backend, ScanKind, Sink, View};
use crate::ops::Plus;
use crate::view::{ViewExt, Zip, discard, gather};
use crate::{Element, ExecutionPolicy, Op, Result, Vector, op};

/// Gives how many go to `yes`, whether or not they fit.
fn partition_into<T: Element>(
    backend: &impl Backend,
    items: &impl View<Item = (bool, T)>,
    yes: &impl Sink<Item = T>,
    no: &impl Sink<Item = T>,
) -> Result<usize> {
    check::view(backend, items).and(check::view(backend, yes)).and(check::view(backend, no))?;
    // SAFETY: checked above.
    if items.is_empty() { Ok(0) } else { unsafe { backend.raw_partition(items, yes, no) } }
}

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
    let count = find::count(backend, &Borrowed(&input).map(Borrowed(&pred)))?;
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
    WithPrevious(input).map(Both(starts_run(equal), op!(|(_, _, item): (bool, T, T)| item)))
}

pub fn unique_copy<V: View>(
    backend: &impl Backend,
    input: V,
    output: &impl Sink<Item = V::Item>,
    equal: impl Op<(V::Item, V::Item), Output = bool>,
) -> Result<usize> {
    copy_tagged(backend, &firsts_of_runs(input, equal), output)
}

pub fn copy_tagged<T: Element>(
    backend: &impl Backend,
    items: &impl View<Item = (bool, T)>,
    output: &impl Sink<Item = T>,
) -> Result<usize> {
    check::holds("the output", output, partition_into(backend, items, output, &discard())?)
}

/// `items` are those of `data`, tagged by no more than each and the one before it.
fn retain<D: View + Sink>(
    backend: &impl Backend,
    items: &impl View<Item = (bool, D::Item)>,
    data: &D,
    no: &impl Sink<Item = D::Item>,
) -> Result<usize> {
    check::view(backend, items)?;
    if items.is_empty() {
        return Ok(0);
    }
    // SAFETY: checked above.
    unsafe { backend.raw_partition_in_place(items, data, no) }
}

pub fn remove_if<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    pred: impl Op<(D::Item,), Output = bool>,
) -> Result<usize> {
    retain(backend, &Borrowed(data).map(tagged(Then(pred, not()))), data, &discard())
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

pub fn partition<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    pred: impl Op<(D::Item,), Output = bool>,
) -> Result<usize> {
    data.check()?;
    backend.raw_as_one_call(|backend| {
        // SAFETY: only the part that is written is read.
        let mut rest = unsafe { Vector::unwritten(backend, data.len())? };
        let kept = retain(backend, &Borrowed(data).map(tagged(pred)), data, &rest.slice_mut(..))?;
        let (rest, tail) = (rest.slice(..data.len() - kept), Borrowed(data).slice(kept..));
        elementwise::copy(backend, &rest, &tail).map(|()| kept)
    })
}

/// It reads all the items before it writes any, so it serves in place too.
///
/// # Safety
/// As for [`Backend::raw_partition`] or [`Backend::raw_partition_in_place`].
pub unsafe fn derived_partition<T: Element>(
    backend: &impl Backend,
    items: &impl View<Item = (bool, T)>,
    yes: &impl Sink<Item = T>,
    no: &impl Sink<Item = T>,
) -> Result<usize> {
    backend.raw_as_one_call(|backend| {
        let (mut flags, mut values) = (backend.vector(items.len())?, backend.vector(items.len())?);
        elementwise::copy(backend, items, &Zip((flags.slice_mut(..), values.slice_mut(..))))?;
        let (order, kept) = kept_first(backend, &flags)?;
        copy_what_fits(backend, gather(&values, order.slice(..kept)), yes)?;
        copy_what_fits(backend, gather(&values, order.slice(kept..)), no)?;
        Ok(kept)
    })
}

/// The positions of the flags that are set, then of the others, and how many are set.
fn kept_first<B: Backend>(
    backend: &B,
    flags: &Vector<bool, B::System>,
) -> Result<(Vector<usize, B::System>, usize)> {
    let (mut through, mut order) = (backend.vector(flags.len())?, backend.vector(flags.len())?);
    let ones = flags.map(op!(|flag: bool| flag as usize));
    super::scan::scan(backend, &ones, &through.slice_mut(..), ScanKind::Inclusive(None), &Plus)?;
    let kept = through.get(flags.len() - 1)?;
    let moves =
        Zip((flags.slice(..), through.slice(..))).enumerate().map(op!(
            |(at, (flag, through)): (usize, (bool, usize))| {
                (true, if flag { through - 1 } else { kept + at - through }, at)
            }
        ));
    // SAFETY: the vectors are the backend's own, and are not empty.
    unsafe { backend.raw_scatter(&moves, &order.slice_mut(..))? };
    Ok((order, kept))
}

pub(super) fn copy_what_fits<V: View, O: Sink<Item = V::Item>>(
    backend: &impl Backend,
    input: V,
    output: &O,
) -> Result<()> {
    let len = input.len().min(output.len());
    elementwise::copy(backend, &input.slice(..len), &Borrowed(output).slice(..len))
}
