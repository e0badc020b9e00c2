use super::compose::{Then, Unless, tagged};
use super::previous::WithPrevious;
use super::{Borrowed, check};
use crate::backend::{Backend, Sink, View};
use crate::view::{Map, ViewExt, Zip, constant};
use crate::{BinaryOp, Element, Error, Op, Result, Vector, op};

pub fn copy<V: View, O: Sink<Item = V::Item>>(
    backend: &impl Backend,
    input: &V,
    output: &O,
) -> Result<()> {
    check::view(backend, input)?;
    check::output(backend, output, input.len())?;
    if input.is_empty() {
        return Ok(());
    }
    // SAFETY: checked above.
    unsafe { backend.raw_copy(input, output) }
}

pub fn collect<B: Backend, V: View>(backend: &B, input: &V) -> Result<Vector<V::Item, B::System>> {
    check::view(backend, input)?;
    // SAFETY: the copy writes every item, or the vector is dropped.
    let mut vector = unsafe { Vector::unwritten(backend, input.len())? };
    copy(backend, input, &vector.slice_mut(..))?;
    Ok(vector)
}

pub fn fill<O: Sink>(backend: &impl Backend, output: &O, value: O::Item) -> Result<()> {
    copy(backend, &constant(value, if O::ANY_LEN { 0 } else { output.len() }), output)
}

pub fn update<D, F>(backend: &impl Backend, data: &D, op: &F) -> Result<()>
where
    D: View + Sink,
    F: Op<(D::Item,), Output = D::Item>,
{
    check::view(backend, data)?;
    check::operator(backend, op)?;
    if data.is_empty() {
        return Ok(());
    }
    // SAFETY: checked above.
    unsafe { backend.raw_update(data, op) }
}

/// # Safety
/// As for [`Backend::raw_update`].
pub unsafe fn derived_update<D, F>(backend: &impl Backend, data: &D, op: &F) -> Result<()>
where
    D: View + Sink,
    F: Op<(D::Item,), Output = D::Item>,
{
    // SAFETY: the caller's promise; the two overlap index for index.
    unsafe { backend.raw_copy(&Map { inner: Borrowed(data), op: Borrowed(op) }, data) }
}

pub fn swap<A: View + Sink, B: View<Item = A::Item> + Sink>(
    backend: &impl Backend,
    a: A,
    b: B,
) -> Result<()> {
    a.check().and(b.check())?;
    Error::unless_same_len("the second range", a.len(), b.len())?;
    update(backend, &Zip((a, b)), &op!(|(a, b): (A::Item, A::Item)| (b, a)))
}

pub fn reverse<D: View + Sink>(backend: &impl Backend, data: &D) -> Result<()> {
    data.check()?;
    let half = data.len() / 2;
    swap(backend, Borrowed(data).slice(..half), Borrowed(data).rev().slice(..half))
}

pub fn replace_if<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    new: D::Item,
    pred: impl Op<(D::Item,), Output = bool>,
) -> Result<()> {
    let choose = op!(|(is_hit, old): (bool, D::Item)| if is_hit { new } else { old });
    update(backend, data, &Then(tagged(pred), choose))
}

pub fn adjacent_difference<T: Element>(
    backend: &impl Backend,
    input: impl View<Item = T>,
    output: &impl Sink<Item = T>,
    op: impl BinaryOp<T>,
) -> Result<()> {
    let guard = op!(|(is_first, previous, item): (bool, T, T)| (is_first, item, (item, previous)));
    copy(backend, &WithPrevious(input).map(Then(guard, Unless(op))), output)
}
