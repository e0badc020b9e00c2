//! Partitions of items that are tagged with whether to keep them.

use super::elementwise::{self, copy_what_fits};
use super::{Backend, ScanKind, check, scan};
use crate::op::compose::{Then, not, tagged};
use crate::ops::Plus;
use crate::view::{Borrowed, Sink, View, ViewExt, Zip, discard, gather};
use crate::{Element, Op, Result, Vector, op};

/// Gives how many go to `yes`, whether or not they fit.
pub fn partition_into<T: Element>(
    backend: &impl Backend,
    items: &impl View<Item = (bool, T)>,
    yes: &impl Sink<Item = T>,
    no: &impl Sink<Item = T>,
) -> Result<usize> {
    check::view(backend, items).and(check::view(backend, yes)).and(check::view(backend, no))?;
    // SAFETY: checked above.
    if items.is_empty() { Ok(0) } else { unsafe { backend.raw_partition(items, yes, no) } }
}

pub fn copy_tagged<T: Element>(
    backend: &impl Backend,
    items: &impl View<Item = (bool, T)>,
    output: &impl Sink<Item = T>,
) -> Result<usize> {
    check::holds("the output", output, partition_into(backend, items, output, &discard())?)
}

/// `items` are those of `data`, tagged by no more than each and the one before it.
pub fn retain<D: View + Sink>(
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
        let (mut flags, mut values) =
            (Vector::zeroed(backend, items.len())?, Vector::zeroed(backend, items.len())?);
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
    let (mut through, mut order) =
        (Vector::zeroed(backend, flags.len())?, Vector::zeroed(backend, flags.len())?);
    let ones = flags.map(op!(|flag: bool| flag as usize));
    // SAFETY: the two vectors are distinct.
    unsafe {
        scan::scan(backend, &ones, &through.slice_mut(..), ScanKind::Inclusive(None), &Plus)?
    };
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
