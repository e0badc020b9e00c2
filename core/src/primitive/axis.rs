//! Reductions, scans and sorts of each line of an array.

use super::sort::{Extent, Segments, sort};
use super::{Backend, ScanKind, check, elementwise};
use crate::op::order::Order;
use crate::view::{Borrowed, Divisor, Lines, Places, Sink, View, ViewExt, Zip, counting, gather};
use crate::{Axis, BinaryOp, Element, Result, Vector, op};

pub fn reduce<V: View>(
    backend: &impl Backend,
    input: &V,
    axis: Axis,
    output: &impl Sink<Item = V::Item>,
    init: V::Item,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    let lines = check::array(backend, input, axis)?;
    check::output(backend, output, lines.count()).and(check::operator(backend, op))?;
    check::run_item::<V::Item>()?;
    if input.is_empty() {
        return elementwise::fill(backend, output, init);
    }
    // SAFETY: checked above.
    unsafe { backend.raw_reduce_along(input, lines, output, Some(init), op) }
}

/// # Safety
/// `input` and `output` are borrowed apart, or are the same view.
pub unsafe fn scan<V: View>(
    backend: &impl Backend,
    input: &V,
    axis: Axis,
    output: &impl Sink<Item = V::Item>,
    kind: ScanKind<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    let lines = check::array(backend, input, axis)?;
    check::output(backend, output, input.len()).and(check::operator(backend, op))?;
    check::run_item::<V::Item>()?;
    if input.is_empty() {
        return Ok(());
    }
    // SAFETY: the caller answers for overlap, and the rest was checked above.
    unsafe { backend.raw_scan_along(input, lines, output, kind, op) }
}

pub fn transpose<V: View>(
    backend: &impl Backend,
    input: &V,
    shape: [usize; 2],
    output: &impl Sink<Item = V::Item>,
) -> Result<()> {
    let columns = check::array(backend, input, Axis::new(&shape, 0))?;
    check::output(backend, output, input.len())?;
    // SAFETY: checked above.
    if input.is_empty() { Ok(()) } else { unsafe { backend.raw_transpose(input, columns, output) } }
}

/// Each line, as a segment of an array that has them one after another.
pub fn rows(lines: Lines) -> impl Extent {
    let width = lines.len;
    Segments(Some(counting(0..lines.count() + 1).map(op!(|row: usize| row * width))))
}

/// Lays the lines out as runs, each at a multiple of a power of two that holds it, and with its seed in the
/// slot before. A scan by runs then groups each line as a scan of it alone would.
#[derive(Clone, Copy)]
struct Slots {
    lines: Lines,
    /// The slots of a line are 2 to this power, and so many of them come before its first item.
    bits: u32,
    lead: usize,
}

impl Slots {
    fn new(lines: Lines, is_seeded: bool) -> Self {
        let block = lines.len.next_power_of_two();
        Self {
            lines,
            bits: block.ilog2() + u32::from(is_seeded),
            lead: if is_seeded { block } else { 0 },
        }
    }

    fn len(self) -> usize {
        self.lines.count().saturating_mul(2usize.saturating_pow(self.bits))
    }

    /// For each slot: whether it starts a run, whether it holds an item, and a position in the array.
    #[inline]
    fn contents(self) -> impl View<Item = (bool, bool, usize)> {
        let (Self { bits, lead, .. }, len, places) =
            (self, self.lines.len, Places::from(self.lines));
        counting(0..self.len()).map(op!(|slot: usize| {
            let (line, offset) = (slot >> bits, slot & ((1 << bits) - 1));
            let is_item = offset.wrapping_sub(lead) < len;
            (
                offset == 0 || !is_item,
                is_item,
                places.position(line, if is_item { offset - lead } else { 0 }),
            )
        }))
    }

    /// The slots of the prefixes after `least` items and more, in an array with `len` of them on each line.
    #[inline]
    fn of_prefixes(self, least: usize, len: usize) -> impl View<Item = usize> {
        let (bits, first, shape) = (self.bits, self.lead + least - 1, Lines { len, ..self.lines });
        let inner = shape.inner;
        Places::from(shape).coordinates(shape.items()).map(op!(|(matrix, along, column): (
            usize,
            usize,
            usize
        )| ((matrix * inner
            + column)
            << bits)
            + first
            + along))
    }
}

/// Writes each line's prefixes after `least` items and more, `len` in all.
unsafe fn write_prefixes<T: Element>(
    backend: &impl Backend,
    (input, lines): (&impl View<Item = T>, Lines),
    (output, least, len): (&impl Sink<Item = T>, usize, usize),
    init: Option<T>,
    op: &impl BinaryOp<T>,
) -> Result<()> {
    type Slot = (bool, bool, usize);
    // SAFETY: zero bytes are a valid element.
    let (slots, seed) =
        (Slots::new(lines, init.is_some()), init.unwrap_or(unsafe { std::mem::zeroed() }));
    let heads = slots.contents().map(op!(|slot: Slot| slot.0));
    let items = gather(Borrowed(input), slots.contents().map(op!(|slot: Slot| slot.2)));
    let values = Zip((slots.contents(), items)).map(op!(|(slot, item): (Slot, T)| if slot.1 {
        item
    } else {
        seed
    }));
    // SAFETY: the caller's arguments have passed the checks, and the scan writes every prefix.
    backend.raw_as_one_call(|backend| unsafe {
        let mut prefixes = Vector::unwritten(backend, slots.len())?;
        backend.raw_scan_runs(&heads, &values, &prefixes.slice_mut(..), None, op)?;
        elementwise::copy(backend, &gather(&prefixes, slots.of_prefixes(least, len)), output)
    })
}

/// The default of [`Backend::raw_reduce_along`]. It takes scratch of under four times the input's size.
///
/// # Safety
/// As for that method.
pub unsafe fn derived_reduce_along<V: View>(
    backend: &impl Backend,
    input: &V,
    lines: Lines,
    output: &impl Sink<Item = V::Item>,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    // SAFETY: the arguments have passed the checks.
    unsafe { write_prefixes(backend, (input, lines), (output, lines.len, 1), init, op) }
}

/// The default of [`Backend::raw_scan_along`]. It takes scratch of under four times the input's size.
///
/// # Safety
/// As for that method.
pub unsafe fn derived_scan_along<V: View>(
    backend: &impl Backend,
    input: &V,
    lines: Lines,
    output: &impl Sink<Item = V::Item>,
    kind: ScanKind<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    let least = usize::from(!kind.is_exclusive());
    // SAFETY: the arguments have passed the checks, and all the input is read before any output is written.
    unsafe { write_prefixes(backend, (input, lines), (output, least, lines.len), kind.init(), op) }
}

/// The positions of the first `kept` items of each line, one line after another.
#[inline]
fn line_by_line(lines: Lines, kept: usize) -> impl View<Item = usize> {
    let (places, per_line) = (Places::from(lines), Divisor::new(kept));
    counting(0..lines.count() * kept).map(op!(|at: usize| {
        let (line, along) = per_line.divide(at);
        places.position(line, along)
    }))
}

/// The default of [`Backend::raw_transpose`], which gathers the items.
pub fn derived_transpose<V: View>(
    backend: &impl Backend,
    input: &V,
    lines: Lines,
    output: &impl Sink<Item = V::Item>,
) -> Result<()> {
    elementwise::copy(backend, &gather(Borrowed(input), line_by_line(lines, lines.len)), output)
}

/// The default of [`Backend::raw_sort_rows`], which sorts the segments of a copy.
pub fn derived_sort_rows<V: View>(
    backend: &impl Backend,
    input: &V,
    width: usize,
    output: &impl Sink<Item = V::Item>,
    kept: usize,
    order: &impl Order<V::Item>,
) -> Result<()> {
    let lines = Lines { outer: input.len() / width, len: width, inner: 1 };
    backend.raw_as_one_call(|backend| {
        let mut items = elementwise::collect(backend, input)?;
        sort(backend, &items.slice_mut(..), &rows(lines), order)?;
        elementwise::copy(backend, &gather(&items, line_by_line(lines, kept)), output)
    })
}
