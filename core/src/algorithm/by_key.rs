//! Scans and reductions of the runs that equal keys form.

use super::compose::{Both, Then, Unless, seeded};
use super::previous::heads;
use super::select::copy_what_fits;
use super::{Borrowed, check, reduce};
use crate::backend::{Backend, ScanKind, Sink, View};
use crate::ops::Plus;
use crate::view::{SinkExt, ViewExt, Zip, constant, discard, gather};
use crate::{BinaryOp, Element, Error, ExecutionPolicy, IndexType, Op, Result, op};

fn check_runs<V: View>(
    backend: &impl Backend,
    heads: &impl View,
    values: &V,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    check::view(backend, heads)
        .and(check::view(backend, values))
        .and(check::operator(backend, op))?;
    check::run_item::<V::Item>()?;
    Error::unless_same_len("the sequence of values", heads.len(), values.len())
}

/// With `init` it is exclusive. `values` and `output` are borrowed apart, or are the same view.
pub fn scan<K: View, V: View>(
    backend: &impl Backend,
    (keys, equal): (K, impl Op<(K::Item, K::Item), Output = bool>),
    values: &V,
    output: &impl Sink<Item = V::Item>,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    let heads = heads(keys, equal);
    check_runs(backend, &heads, values, op).and(check::output(backend, output, values.len()))?;
    if values.is_empty() {
        return Ok(());
    }
    // SAFETY: checked above.
    unsafe { backend.raw_scan_runs(&heads, values, output, init, op) }
}

pub fn reduce<K: View, V: View>(
    backend: &impl Backend,
    (keys, equal): (&K, impl Op<(K::Item, K::Item), Output = bool>),
    values: &V,
    (out_keys, out_values): (&impl Sink<Item = K::Item>, &impl Sink<Item = V::Item>),
    op: &impl BinaryOp<V::Item>,
) -> Result<usize> {
    let heads = heads(Borrowed(keys), equal);
    check_runs(backend, &heads, values, op)?;
    check::view(backend, out_keys).and(check::view(backend, out_values))?;
    if values.is_empty() {
        return Ok(0);
    }
    // SAFETY: checked above.
    let runs =
        unsafe { backend.raw_reduce_runs(&heads, (keys, out_keys), (values, out_values), op)? };
    check::holds("the first output", out_keys, runs).and(check::holds(
        "the second output",
        out_values,
        runs,
    ))
}

pub fn run_length_encode<V: View, C: IndexType>(
    backend: &impl Backend,
    (input, equal): (&V, impl Op<(V::Item, V::Item), Output = bool>),
    outputs: (&impl Sink<Item = V::Item>, &impl Sink<Item = C>),
) -> Result<usize> {
    if input.len() > C::MAX.__to_usize() {
        let longest = longest_run(backend, heads(Borrowed(input), Borrowed(&equal)))?;
        check::fits::<C>("the length of a run", longest)?;
    }
    reduce(backend, (input, equal), &constant(C::ONE, input.len()), outputs, &Plus)
}

fn longest_run(backend: &impl Backend, heads: impl View<Item = bool>) -> Result<usize> {
    /// The first and last heads of a stretch, and the widest gap between two. It has no head if
    /// the first is `NONE`.
    type Heads = (usize, usize, usize);
    const NONE: usize = usize::MAX;
    let len = heads.len();
    let each = heads.enumerate().map(op!(|(at, is_head): (usize, bool)| (
        if is_head { at } else { NONE },
        at,
        0usize
    )));
    let join = op!(|a: Heads, b: Heads| match (a.0, b.0) {
        (NONE, _) => b,
        (_, NONE) => a,
        _ => (a.0, b.1, a.2.max(b.2).max(b.0 - a.1)),
    });
    Ok(reduce::reduce(backend, &each, None, &join)?.map_or(0, |(_, last, gap)| gap.max(len - last)))
}

/// A stretch of items: whether a run starts within it, whether one starts right after it, and the
/// total of its last run.
type Stretch<T> = (bool, bool, T);

/// # Safety
/// As for [`Backend::raw_scan_runs`].
pub unsafe fn derived_scan_runs<T: Element>(
    backend: &impl Backend,
    heads: &impl View<Item = bool>,
    values: &impl View<Item = T>,
    output: &impl Sink<Item = T>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    let total = op!(|a: Stretch<T>, b: Stretch<T>| (b.0, b.2, (a.2, b.2)));
    let flags = op!(|a: Stretch<T>, b: Stretch<T>| (a.0 | b.0, b.1));
    let flatten = op!(|((has_head, ends), total): ((bool, bool), T)| (has_head, ends, total));
    let join = Then(Both(flags, Then(total, Unless(Borrowed(op)))), flatten);
    let tails = Borrowed(heads).slice(1..).chain(constant(true, 1));
    let items = Zip((Borrowed(heads), tails, Borrowed(values)));

    // SAFETY: the caller's promise.
    unsafe {
        let Some(init) = init else {
            let output = Borrowed(output).map_output(op!(|prefix: Stretch<T>| prefix.2));
            return backend.raw_scan(&items, &output, ScanKind::Inclusive(None), &join);
        };
        let finish =
            Then(op!(|prefix: Stretch<T>| (prefix.1, prefix.2)), seeded(init, Borrowed(op)));
        let kind = ScanKind::Exclusive((true, true, init));
        backend.raw_scan(&items, &Borrowed(output).map_output(finish), kind, &join)
    }
}

/// # Safety
/// As for [`Backend::raw_reduce_runs`].
pub unsafe fn derived_reduce_runs<K: View, V: View>(
    backend: &impl Backend,
    heads: &impl View<Item = bool>,
    (keys, out_keys): (&K, &impl Sink<Item = K::Item>),
    (values, out_values): (&V, &impl Sink<Item = V::Item>),
    op: &impl BinaryOp<V::Item>,
) -> Result<usize> {
    backend.raw_as_one_call(|backend| {
        let len = values.len();
        let (mut prefixes, mut starts) = (backend.vector(len)?, backend.vector::<usize>(len)?);
        let places = Zip((Borrowed(heads), crate::view::counting(0..len)));
        // SAFETY: the caller's promise, and the vectors are the backend's own.
        let runs = unsafe {
            backend.raw_scan_runs(heads, values, &prefixes.slice_mut(..), None, op)?;
            backend.raw_partition(&places, &starts.slice_mut(..), &discard())?
        };
        let lasts = starts.slice(1..runs).chain(constant(len, 1)).map(op!(|next: usize| next - 1));
        copy_what_fits(backend, gather(Borrowed(keys), starts.slice(..runs)), out_keys)?;
        copy_what_fits(backend, gather(&prefixes, lasts), out_values)?;
        Ok(runs)
    })
}
