//! Set operations, as a merge, a scan over its runs of equal items, and a selection.

use super::compose::{Then, first, not};
use super::merge::{joint_len, merge};
use super::previous::heads;
use super::sort::by;
use super::{Borrowed, check, select};
use crate::backend::{Backend, Sink, View};
use crate::op::order::By;
use crate::view::{SinkExt, ViewExt, Zip};
use crate::{Element, Op, Result, Vector, op};

/// Which items of two sorted sequences a set operation keeps. Among equal items, the nth of one
/// sequence matches the nth of the other.
#[derive(Clone, Copy, Element)]
pub struct Kept {
    first: bool,
    matched_second: bool,
    unmatched_second: bool,
}

pub const UNION: Kept = Kept { first: true, matched_second: false, unmatched_second: true };
pub const MATCHED: Kept = Kept { first: false, matched_second: true, unmatched_second: false };
pub const UNMATCHED: Kept = Kept { first: false, matched_second: false, unmatched_second: true };

/// The two sequences merged, with a flag for each item that is kept.
struct Marked<B: Backend, T> {
    flags: Vector<bool, B::System>,
    items: Vector<T, B::System>,
}

impl<B: Backend, T: Element> Marked<B, T> {
    fn new(
        backend: &B,
        (first, second): (&impl View<Item = T>, &impl View<Item = T>),
        kept: Kept,
        less: &impl Op<(T, T), Output = bool>,
    ) -> Result<Self> {
        let len = joint_len(backend, first, second)?;
        // SAFETY: the merge writes every item, or the vectors are dropped.
        let (mut flags, mut items) =
            unsafe { (Vector::unwritten(backend, len)?, Vector::unwritten(backend, len)?) };
        let first = Borrowed(first).map(op!(|item: T| (item, false)));
        let second = Borrowed(second).map(op!(|item: T| (item, true)));
        let merged = Zip((items.slice_mut(..), flags.slice_mut(..)));
        merge(backend, (&first, &second), &merged, &By(self::first(), Borrowed(less)))?;
        if len > 0 {
            mark(backend, &items, &mut flags, kept, less)?;
        }
        Ok(Self { flags, items })
    }

    fn write(&self, backend: &B, output: &impl Sink<Item = T>) -> Result<usize> {
        select::copy_tagged(backend, &Zip((self.flags.slice(..), self.items.slice(..))), output)
    }

    fn into_kept(self, backend: &B) -> Result<Vector<T, B::System>> {
        let Self { mut flags, mut items } = self;
        let pairs = Zip((flags.slice_mut(..), items.slice_mut(..)));
        let count = select::remove_if(backend, &pairs, Then(first(), not()))?;
        items.truncate(count);
        Ok(items)
    }
}

/// Turns flags that tell the second sequence's items into flags of those kept. In a run of equal
/// items the first sequence's come first, so the others are matched until they outnumber those.
fn mark<B: Backend, T: Element>(
    backend: &B,
    items: &Vector<T, B::System>,
    flags: &mut Vector<bool, B::System>,
    kept: Kept,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<()> {
    type Lead = (isize, bool);
    let (heads, flags) = (heads(items.slice(..), Then(Borrowed(less), not())), flags.slice_mut(..));
    let leads = Borrowed(&flags)
        .map(op!(|is_second: bool| (if is_second { -1isize } else { 1 }, is_second)));
    let marks = Borrowed(&flags).map_output(op!(|(lead, is_second): Lead| match is_second {
        false => kept.first,
        true if lead >= 0 => kept.matched_second,
        true => kept.unmatched_second,
    }));
    let add = op!(|a: Lead, b: Lead| (a.0 + b.0, b.1));
    // SAFETY: the vectors are the backend's own and not empty, and the merge has checked `less`.
    unsafe { backend.raw_scan_runs(&heads, &leads, &marks, None, &add) }
}

/// Writes the items that are kept, and gives their number.
pub fn select<T: Element>(
    backend: &impl Backend,
    sequences: (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = T>,
    kept: Kept,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<usize> {
    check::view(backend, output)?;
    backend.raw_as_one_call(|backend| {
        Marked::new(backend, sequences, kept, less)?.write(backend, output)
    })
}

pub fn symmetric_difference<T: Element>(
    backend: &impl Backend,
    (a, b): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = T>,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<usize> {
    check::view(backend, output)?;
    backend.raw_as_one_call(|backend| {
        let only_a = Marked::new(backend, (b, a), UNMATCHED, less)?.into_kept(backend)?;
        let only_b = Marked::new(backend, (a, b), UNMATCHED, less)?.into_kept(backend)?;
        let len = check::holds("the output", output, only_a.len() + only_b.len())?;
        let (sides, output) =
            ((&only_a.slice(..), &only_b.slice(..)), Borrowed(output).slice(..len));
        merge(backend, sides, &output, &by(Borrowed(less))).map(|()| len)
    })
}
