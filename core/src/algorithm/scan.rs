use super::check;
use crate::backend::{Backend, ScanKind, Sink, View};
use crate::{BinaryOp, Result};

/// `input` and `output` are borrowed apart, or are the same view.
pub fn scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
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
    // SAFETY: checked above.
    unsafe { backend.raw_scan(input, output, kind, op) }
}
