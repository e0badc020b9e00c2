use super::{Backend, ScanKind, check};
use crate::view::{Sink, View};
use crate::{BinaryOp, Result};

/// # Safety
/// `input` and `output` are borrowed apart, or are the same view.
pub unsafe fn scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
    backend: &impl Backend,
    input: &V,
    output: &O,
    kind: ScanKind<V::Item>,
    op: &F,
) -> Result<()> {
    check::view(backend, input)?;
    check::output(backend, output, input.len())?;
    check::operator(backend, op)?;
    if input.is_empty() {
        return Ok(());
    }
    // SAFETY: the caller answers for overlap, and the rest was checked above.
    unsafe { backend.raw_scan(input, output, kind, op) }
}
