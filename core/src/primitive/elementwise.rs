use super::{Backend, check};
use crate::view::{Borrowed, Map, Sink, View, ViewExt, constant};
use crate::{Op, Result, Vector};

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
    // SAFETY: the data and the operator have passed the checks; the two overlap index for index.
    unsafe { backend.raw_copy(&Map { inner: Borrowed(data), op: Borrowed(op) }, data) }
}

pub(super) fn copy_what_fits<V: View, O: Sink<Item = V::Item>>(
    backend: &impl Backend,
    input: V,
    output: &O,
) -> Result<()> {
    let len = input.len().min(output.len());
    copy(backend, &input.slice(..len), &Borrowed(output).slice(..len))
}
