//! Set operations. The derived form is a merge, a scan over its runs of equal items, and a selection.

use super::merge::{joint_len, merge};
use super::{Backend, SetOperation, check, select};
use crate::op::compose::{Then, first, not};
use crate::op::order::{By, Order, by};
use crate::view::{Borrowed, Sink, SinkExt, View, ViewExt, Zip, heads};
use crate::{Element, Op, Result, Vector, op};

/// Writes the items that are kept, and gives their number.
pub fn set_operation<T: Element>(
    backend: &impl Backend,
    operation: SetOperation,
    (a, b): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = T>,
    less: impl Op<(T, T), Output = bool>,
) -> Result<usize> {
    let (len, order) = (joint_len(backend, a, b)?, by(less));
    check::view(backend, output).and(check::order(backend, &order))?;
    if len == 0 {
        return Ok(0);
    }
    // SAFETY: checked above.
    let count = unsafe { backend.raw_set_operation(operation, (a, b), output, &order)? };
    check::holds("the output", output, count)
}

/// The default of [`Backend::raw_set_operation`].
///
/// # Safety
/// As for that method.
pub unsafe fn derived_set_operation<T: Element>(
    backend: &impl Backend,
    operation: SetOperation,
    (a, b): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<usize> {
    backend.raw_as_one_call(|backend| {
        let marked = match operation {
            SetOperation::Union => Marked::new(backend, (a, b), UNION, order)?,
            SetOperation::Intersection => Marked::new(backend, (b, a), MATCHED, order)?,
            SetOperation::Difference => Marked::new(backend, (b, a), UNMATCHED, order)?,
            SetOperation::SymmetricDifference => {
                let only_a = Marked::new(backend, (b, a), UNMATCHED, order)?.into_kept(backend)?;
                let only_b = Marked::new(backend, (a, b), UNMATCHED, order)?.into_kept(backend)?;
                let len = check::holds("the output", output, only_a.len() + only_b.len())?;
                let sides = (&only_a.slice(..), &only_b.slice(..));
                return merge(backend, sides, &Borrowed(output).slice(..len), order).map(|()| len);
            }
        };
        select::copy_tagged(backend, &Zip((marked.flags.slice(..), marked.items.slice(..))), output)
    })
}

/// Which items of two merged sequences are kept.
#[derive(Clone, Copy, Element)]
struct Kept {
    first: bool,
    matched_second: bool,
    unmatched_second: bool,
}

const UNION: Kept = Kept { first: true, matched_second: false, unmatched_second: true };
const MATCHED: Kept = Kept { first: false, matched_second: true, unmatched_second: false };
const UNMATCHED: Kept = Kept { first: false, matched_second: false, unmatched_second: true };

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
        order: &impl Order<T>,
    ) -> Result<Self> {
        let len = joint_len(backend, first, second)?;
        // SAFETY: the merge writes every item, or the vectors are dropped.
        let (mut flags, mut items) =
            unsafe { (Vector::unwritten(backend, len)?, Vector::unwritten(backend, len)?) };
        let first = Borrowed(first).map(op!(|item: T| (item, false)));
        let second = Borrowed(second).map(op!(|item: T| (item, true)));
        let merged = Zip((items.slice_mut(..), flags.slice_mut(..)));
        let tagged_order = By(Then(self::first(), Borrowed(order.key())), Borrowed(order.less()));
        merge(backend, (&first, &second), &merged, &tagged_order)?;
        mark(backend, &items, &mut flags, kept, order)?;
        Ok(Self { flags, items })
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
    order: &impl Order<T>,
) -> Result<()> {
    type Lead = (isize, bool);
    let (keys, flags) = (items.slice(..).map(Borrowed(order.key())), flags.slice_mut(..));
    let heads = heads(keys, Then(Borrowed(order.less()), not()));
    let leads = Borrowed(&flags)
        .map(op!(|is_second: bool| (if is_second { -1isize } else { 1 }, is_second)));
    let marks = Borrowed(&flags).map_output(op!(|(lead, is_second): Lead| match is_second {
        false => kept.first,
        true if lead >= 0 => kept.matched_second,
        true => kept.unmatched_second,
    }));
    let add = op!(|a: Lead, b: Lead| (a.0 + b.0, b.1));
    // SAFETY: the vectors are the backend's own and not empty, and the merge has checked the order.
    unsafe { backend.raw_scan_runs(&heads, &leads, &marks, None, &add) }
}
