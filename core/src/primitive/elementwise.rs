use super::{Backend, check};
use crate::view::{
    Borrowed, DeviceOnly, Lending, Map, Replacing, Sequence, Sink, Step, Stepped, View, ViewExt,
    Zip, constant, discard,
};
use crate::{Body, Error, Op, Result, Vector};
use std::marker::PhantomData;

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

/// The policy has borrowed the items for `'a`.
pub fn for_each<'a, B: Backend, V: View>(
    backend: &B,
    items: V,
    body: impl Body<B::System, V::Lent<'a>>,
) -> Result<()> {
    let stepped = Stepped { items, step: Lending::<'a, B::System, _>(body, PhantomData) };
    take_steps(backend, &stepped, stepped.items.lent_parts())
}

pub fn update_from<V: View, D: View + Sink>(
    backend: &impl Backend,
    input: V,
    data: D,
    op: impl Op<(V::Item, D::Item), Output = D::Item>,
) -> Result<()> {
    input.check().and(data.check())?;
    Error::unless_same_len("the output", input.len(), data.len())?;
    let stepped = Stepped { items: Zip((input, data)), step: Replacing(op) };
    take_steps(backend, &stepped, Zip((discard(), Borrowed(&stepped.items.0.1))))
}

/// `changed` stores the parts of an item that a step may change.
fn take_steps<V: View>(
    backend: &impl Backend,
    stepped: &Stepped<V, impl Step<V>>,
    changed: impl Sink<Item = V::Item>,
) -> Result<()> {
    check::view(backend, stepped)?;
    if stepped.is_empty() {
        return Ok(());
    }
    // SAFETY: checked above; the sink overlaps the items index for index.
    unsafe { backend.raw_copy(stepped, &DeviceOnly(changed)) }
}

pub fn extend<B: Backend, V: View>(
    backend: &B,
    vector: &mut Vector<V::Item, B::System>,
    input: &V,
) -> Result<()> {
    check::view(backend, input).and(check::view(backend, &Vector::slice(vector, ..)))?;
    // SAFETY: a copy that succeeds writes every place.
    unsafe { vector.append(input.len(), |places| copy(backend, input, &places)) }
}

pub(super) fn copy_what_fits<V: View, O: Sink<Item = V::Item>>(
    backend: &impl Backend,
    input: V,
    output: &O,
) -> Result<()> {
    let len = input.len().min(output.len());
    copy(backend, &input.slice(..len), &Borrowed(output).slice(..len))
}
