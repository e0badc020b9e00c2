//! Scans and reductions of the runs that equal keys form.

use super::elementwise::copy_what_fits;
use super::{Backend, ScanKind, check};
use crate::op::compose::{Both, Then, Unless, seeded};
use crate::view::{Borrowed, Sink, SinkExt, View, ViewExt, Zip, constant, discard, gather, heads};
use crate::{BinaryOp, Element, Error, Op, Result, Vector, op};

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

/// With `init` it is exclusive.
///
/// # Safety
/// `values` and `output` are borrowed apart, or are the same view.
pub unsafe fn scan<K: View, V: View>(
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
    // SAFETY: the caller answers for overlap, and the rest was checked above.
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
    check::holds("the first output", out_keys, runs)?;
    check::holds("the second output", out_values, runs)
}

/// Some adjacent items: whether a run starts within it, whether one starts right after it, and the
/// total of its last run.
type Summary<T> = (bool, bool, T);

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
    let total = op!(|a: Summary<T>, b: Summary<T>| (b.0, b.2, (a.2, b.2)));
    let flags = op!(|a: Summary<T>, b: Summary<T>| (a.0 | b.0, b.1));
    let flatten = op!(|((has_head, ends), total): ((bool, bool), T)| (has_head, ends, total));
    let join = Then(Both(flags, Then(total, Unless(Borrowed(op)))), flatten);
    let tails = Borrowed(heads).slice(1..).chain(constant(true, 1));
    let items = Zip((Borrowed(heads), tails, Borrowed(values)));

    // SAFETY: the arguments have passed the checks, and a map keeps a view's length and memory.
    unsafe {
        let Some(init) = init else {
            let output = Borrowed(output).map_output(op!(|prefix: Summary<T>| prefix.2));
            return backend.raw_scan(&items, &output, ScanKind::Inclusive(None), &join);
        };
        let finish =
            Then(op!(|prefix: Summary<T>| (prefix.1, prefix.2)), seeded(init, Borrowed(op)));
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
        let (mut prefixes, mut starts) =
            (Vector::zeroed(backend, len)?, Vector::<usize, _>::zeroed(backend, len)?);
        let places = Zip((Borrowed(heads), crate::view::counting(0..len)));
        // SAFETY: the arguments have passed the checks, and the vectors are the backend's own.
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
