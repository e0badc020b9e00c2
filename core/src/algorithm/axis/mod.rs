//! Sorts of each line of an array. Lines whose items lie apart are first transposed into rows.

mod shortlist;

use crate::op::compose::{Mirrored, OnPair, Then, cast, earlier_unless, first};
use crate::op::order::{By, Order, by};
use crate::primitive::sort::MAX_SORTED_BYTES;
use crate::primitive::{Backend, axis, check, sort};
use crate::view::{Borrowed, Lines, Places, Sink, Spare, View, ViewExt, Zip, discard};
use crate::{Axis, Element, Error, IndexType, Op, Result, Vector, op};

pub fn sort<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    axis: Axis,
    less: impl Op<(D::Item, D::Item), Output = bool>,
) -> Result<()> {
    let (lines, order) = (check::array(backend, data, axis)?, by(less));
    check::order(backend, &order)?;
    if data.is_empty() || lines.len == 1 {
        return Ok(());
    } else if lines.inner == 1 {
        // SAFETY: checked above.
        return unsafe { sort_rows(backend, data, lines, &order) };
    }
    // SAFETY: checked above, and the first transposition writes every spare item.
    backend.raw_as_one_call(|backend| unsafe {
        let rows = Spare::<D>::new(backend, data.len())?;
        backend.raw_transpose(data, lines, &*rows)?;
        sort_rows(backend, &*rows, lines, &order)?;
        backend.raw_transpose(&*rows, lines.transposed(), data)
    })
}

/// Sorts data that has these lines one after another.
unsafe fn sort_rows<D: View + Sink, O: Order<D::Item>>(
    backend: &impl Backend,
    data: &D,
    lines: Lines,
    order: &O,
) -> Result<()> {
    /// Backends sort short rows of simple keys where they lie. Any others they would copy first.
    const MAX_SHORT_WIDTH: usize = 128;
    if const { O::RADIX.is_some() && size_of::<D::Item>() <= 8 } && lines.len <= MAX_SHORT_WIDTH {
        // SAFETY: the caller has checked the data and the order.
        return unsafe { backend.raw_sort_rows(data, lines.len, data, lines.len, order) };
    }
    sort::sort(backend, data, &axis::rows(lines), order)
}

pub fn argsort<V: View, I: IndexType>(
    backend: &impl Backend,
    input: &V,
    axis: Axis,
    output: &impl Sink<Item = I>,
    less: impl Op<(V::Item, V::Item), Output = bool>,
) -> Result<()> {
    let lines = check::array(backend, input, axis)?;
    let output = Zip((discard(), Borrowed(output)));
    first_of_lines::<false, _, _, _>(backend, input, lines, &output, lines.len, &less)
}

pub fn top_k<T: Element, I: IndexType>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    (axis, k): (Axis, usize),
    items: impl Sink<Item = T>,
    positions: impl Sink<Item = I>,
    less: impl Op<(T, T), Output = bool>,
) -> Result<()> {
    let lines = check::array(backend, input, axis)?;
    if k > lines.len {
        let what = "the number of items that `top_k_along` is to take from each line";
        return Err(Error::LimitExceeded { what, found: k, limit: lines.len });
    }
    check::output(backend, &items, k * lines.count())?;
    check::output(backend, &positions, k * lines.count())?;
    first_of_lines::<true, _, _, _>(
        backend,
        input,
        lines,
        &Zip((items, positions)),
        k,
        &Mirrored(less),
    )
}

/// Each item with how far along its line it lies.
fn placed<V: View, I: IndexType>(input: &V, lines: Lines) -> impl View<Item = (V::Item, I)> {
    fn positions(lines: Lines) -> impl View<Item = usize> {
        Places::from(lines).coordinates(lines.items()).map(op!(|(_, along, _): (
            usize,
            usize,
            usize
        )| along))
    }
    Zip((Borrowed(input), positions(lines).map(cast::<I>())))
}

/// Writes the first `kept` of each line's items in order, with their positions. `FEW` says that it may
/// well be fewer than all.
fn first_of_lines<const FEW: bool, T: Element, I: IndexType, O: Sink<Item = (T, I)>>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    lines: Lines,
    output: &O,
    kept: usize,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<()> {
    let results = Lines { len: kept, ..lines };
    check::output(backend, output, results.items()).and(check::operator(backend, less))?;
    check::fits::<I>("the last position of a line", lines.len.saturating_sub(1))?;
    if results.items() == 0 {
        return Ok(());
    }
    // SAFETY: checked above, and each step writes all that the next reads.
    backend.raw_as_one_call(|backend| unsafe {
        if const { FEW && size_of::<T>() <= MAX_SORTED_BYTES } && kept == 1 {
            let less = Then(op!(|a: (T, I), b: (T, I)| (a.0, b.0)), OnPair(Borrowed(less)));
            return backend.raw_reduce_along(
                &placed(input, lines),
                lines,
                output,
                None,
                &earlier_unless(less),
            );
        } else if lines.inner == 1 {
            return first_of_rows::<FEW, _, _>(backend, input, lines.len, output, kept, less);
        }
        let mut rows = Vector::unwritten(backend, input.len())?;
        let firsts = Spare::<O>::new(backend, results.items())?;
        backend.raw_transpose(input, lines, &rows.slice_mut(..))?;
        first_of_rows::<FEW, _, _>(backend, &rows.slice(..), lines.len, &*firsts, kept, less)?;
        backend.raw_transpose(&*firsts, results.transposed(), output)
    })
}

/// # Safety
/// As for `Backend::raw_sort_rows`.
unsafe fn first_of_rows<const FEW: bool, T: Element, I: IndexType>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    width: usize,
    output: &impl Sink<Item = (T, I)>,
    kept: usize,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<()> {
    let (lines, order) =
        (Lines { outer: input.len() / width, len: width, inner: 1 }, By(first(), Borrowed(less)));
    // SAFETY: the caller's arguments have passed the checks, and a shortlist has at least `kept` of each row.
    unsafe {
        if const { FEW && size_of::<T>() <= MAX_SORTED_BYTES }
            && let Some(list) = shortlist::Shortlist::new(backend, input, lines, kept, less)?
        {
            return backend.raw_sort_rows(&list.items(input), list.width(), output, kept, &order);
        }
        backend.raw_sort_rows(&placed(input, lines), width, output, kept, &order)
    }
}
