use super::{Backend, ScanKind, check, elementwise};
use crate::view::{Sink, View, constant};
use crate::{BinaryOp, Result, Vector};

pub fn reduce<V: View, F: BinaryOp<V::Item>>(
    backend: &impl Backend,
    input: &V,
    init: Option<V::Item>,
    op: &F,
) -> Result<Option<V::Item>> {
    check::view(backend, input)?;
    check::operator(backend, op)?;
    if input.is_empty() {
        return Ok(init);
    }
    // SAFETY: checked above.
    unsafe { backend.raw_reduce(input, init, op) }.map(Some)
}

pub fn reduce_into<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
    backend: &impl Backend,
    input: &V,
    output: &O,
    init: V::Item,
    op: &F,
) -> Result<()> {
    check::view(backend, input)?;
    check::output(backend, output, 1)?;
    check::operator(backend, op)?;
    if input.is_empty() {
        return elementwise::copy(backend, &constant(init, 1), output);
    }
    // SAFETY: checked above.
    unsafe { backend.raw_reduce_into(input, output, init, op) }
}

/// # Safety
/// As for [`Backend::raw_reduce`].
pub unsafe fn derived_reduce<V: View, F: BinaryOp<V::Item>>(
    backend: &impl Backend,
    input: &V,
    init: Option<V::Item>,
    op: &F,
) -> Result<V::Item> {
    // SAFETY: the input has passed the checks; the scan writes every prefix before the last is read.
    unsafe {
        let mut prefixes = Vector::unwritten(backend, input.len())?;
        backend.raw_scan(input, &prefixes.slice_mut(..), ScanKind::Inclusive(init), op)?;
        prefixes.get(input.len() - 1)
    }
}
