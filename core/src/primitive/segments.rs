//! Algorithms over the segments that offsets mark out.

use std::ops::Range;

use super::{Backend, check, elementwise, reduce, search};
use crate::op::compose::{Both, Then, cast, seeded};
use crate::ops::Max;
use crate::view::rank::count_at_most;
use crate::view::{Borrowed, Sequence, Sink, SinkExt, View, ViewExt, Zip, counting, gather};
use crate::{BinaryOp, Element, Error, IndexType, Result, Vector, op};

/// The offsets as primitives take them, or nothing if there are none, which means no segments.
pub(super) fn widened(
    backend: &impl Backend,
    offsets: impl View<Item: IndexType>,
) -> Result<Option<impl View<Item = usize>>> {
    check::view(backend, &offsets)?;
    Ok((!offsets.is_empty()).then(|| offsets.map(cast::<usize>())))
}

/// Gives the positions that the segments cover, if the offsets ascend and lie within `len` values.
pub fn check_offsets(
    backend: &impl Backend,
    offsets: &impl View<Item = usize>,
    len: usize,
) -> Result<Range<usize>> {
    covered(backend, offsets, len, Error::offset_past_end)
}

/// The same, where `past_end` makes the error for a last offset past `len`.
pub(crate) fn covered(
    backend: &impl Backend,
    offsets: &impl View<Item = usize>,
    len: usize,
    past_end: fn(usize, usize) -> Error,
) -> Result<Range<usize>> {
    search::require_ascending(backend, "offset", Borrowed(offsets))?;
    let read = |at: usize| reduce::reduce(backend, &Borrowed(offsets).slice(at..=at), None, &Max);
    let (first, last) =
        (read(0)?.unwrap_or(0), read(offsets.len().saturating_sub(1))?.unwrap_or(0));
    if last <= len { Ok(first.min(last)..last) } else { Err(past_end(last, len)) }
}

/// With `init` it is exclusive.
pub fn scan<V: View>(
    backend: &impl Backend,
    values: &V,
    offsets: impl View<Item: IndexType>,
    output: &impl Sink<Item = V::Item>,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    check::view(backend, values).and(check::operator(backend, op))?;
    check::run_item::<V::Item>()?;
    check::output(backend, output, values.len())?;
    let Some(offsets) = widened(backend, offsets)? else { return Ok(()) };
    // SAFETY: checked above.
    unsafe { backend.raw_scan_segments(values, &offsets, output, init, op) }
}

pub fn reduce<V: View>(
    backend: &impl Backend,
    values: &V,
    offsets: impl View<Item: IndexType>,
    output: &impl Sink<Item = V::Item>,
    init: V::Item,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    check::view(backend, values).and(check::operator(backend, op))?;
    check::run_item::<V::Item>()?;
    let Some(offsets) = widened(backend, offsets)? else {
        return check::output(backend, output, 0);
    };
    check::output(backend, output, offsets.len() - 1)?;
    // SAFETY: checked above.
    unsafe { backend.raw_reduce_segments(values, &offsets, output, init, op) }
}

pub fn expand<I: IndexType, J: IndexType, O: Sink<Item = (I, J)>>(
    backend: &impl Backend,
    offsets: impl View<Item: IndexType>,
    output: &O,
) -> Result<()> {
    check::view(backend, output)?;
    let Some(offsets) = widened(backend, offsets)? else { return Ok(()) };
    check::fits::<I>("the number of the last segment", offsets.len().saturating_sub(2))?;
    if O::ANY_LEN {
        // No negative offset is within this.
        return covered(backend, &offsets, isize::MAX as usize, Error::short_output).map(drop);
    }
    if output.len().saturating_sub(1) > J::MAX.__to_usize() {
        let lengths =
            Borrowed(&offsets).pairs().map(op!(|(a, b): (usize, usize)| b.saturating_sub(a)));
        let longest = reduce::reduce(backend, &lengths, Some(1), &Max)?.unwrap_or(1);
        check::fits::<J>("a rank within a segment", longest - 1)?;
    }
    let narrow = Both(
        Then(op!(|(segment, _): (usize, usize)| segment), cast::<I>()),
        Then(op!(|(_, rank): (usize, usize)| rank), cast::<J>()),
    );
    // SAFETY: checked above.
    unsafe { backend.raw_expand(&offsets, &Borrowed(output).map_output(narrow)) }
}

/// `(segment, rank within it)` for each of the positions that the segments cover.
fn places<V: View<Item = usize>>(
    offsets: &V,
    covered: Range<usize>,
) -> impl View<Item = (usize, usize)> {
    let segments = || count_at_most(Borrowed(offsets).slice(1..), counting(covered.clone()));
    Zip((segments(), counting(covered.clone()), gather(Borrowed(offsets), segments())))
        .map(op!(|(segment, at, start): (usize, usize, usize)| (segment, at.wrapping_sub(start))))
}

/// Whether a run starts at each position. Each one outside the segments is a run of its own.
fn heads<B: Backend>(
    backend: &B,
    offsets: &impl View<Item = usize>,
    covered: Range<usize>,
    len: usize,
) -> Result<Vector<bool, B::System>> {
    let mut heads = Vector::zeroed(backend, len)?;
    elementwise::fill(backend, &heads.slice_mut(..), true)?;
    let inside = places(offsets, covered.clone()).map(op!(|(_, rank): (usize, usize)| rank == 0));
    elementwise::copy(backend, &inside, &heads.slice_mut(covered))?;
    Ok(heads)
}

/// The scan of the segments, which cover these positions.
///
/// # Safety
/// As for [`Backend::raw_scan_segments`].
unsafe fn prefixes<B: Backend, T: Element>(
    backend: &B,
    values: &impl View<Item = T>,
    offsets: &impl View<Item = usize>,
    covered: &Range<usize>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<Vector<T, B::System>> {
    let (len, mut prefixes) = (covered.end, Vector::zeroed(backend, covered.end.max(1))?);
    if !covered.is_empty() {
        let (heads, values) =
            (heads(backend, offsets, covered.clone(), len)?, Borrowed(values).slice(..len));
        // SAFETY: the values and the operator have passed the checks, and the vectors are the backend's own.
        unsafe {
            backend.raw_scan_runs(&heads.slice(..), &values, &prefixes.slice_mut(..), init, op)?
        };
    }
    Ok(prefixes)
}

/// # Safety
/// As for [`Backend::raw_scan_segments`].
pub unsafe fn derived_scan_segments<T: Element>(
    backend: &impl Backend,
    values: &impl View<Item = T>,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = T>,
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    let covered = check_offsets(backend, offsets, values.len())?;
    // SAFETY: the arguments have passed the checks, and `covered` lies within the values.
    let prefixes = unsafe { prefixes(backend, values, offsets, &covered, init, op)? };
    elementwise::copy(backend, &prefixes.slice(covered.clone()), &Borrowed(output).slice(covered))
}

/// # Safety
/// As for [`Backend::raw_reduce_segments`].
pub unsafe fn derived_reduce_segments<T: Element>(
    backend: &impl Backend,
    values: &impl View<Item = T>,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = T>,
    init: T,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    let covered = check_offsets(backend, offsets, values.len())?;
    // SAFETY: the arguments have passed the checks, and `covered` lies within the values.
    let prefixes = unsafe { prefixes(backend, values, offsets, &covered, None, op)? };
    let are_empty = Borrowed(offsets).pairs().map(op!(|(start, end): (usize, usize)| start == end));
    let lasts = Borrowed(offsets).slice(1..).map(op!(|end: usize| end.saturating_sub(1)));
    let totals = Zip((are_empty, gather(&prefixes, lasts))).map(seeded(init, Borrowed(op)));
    elementwise::copy(backend, &totals, output)
}

pub fn derived_expand(
    backend: &impl Backend,
    offsets: &impl View<Item = usize>,
    output: &impl Sink<Item = (usize, usize)>,
) -> Result<()> {
    let covered = covered(backend, offsets, output.len(), Error::short_output)?;
    elementwise::copy(backend, &places(offsets, covered.clone()), &Borrowed(output).slice(covered))
}
