use impel_core::backend::{ScanKind, Sink, View, sequential_scan};
use impel_core::host::scan::Scan;
use impel_core::host::{TILE_BYTES, Tiles, Workers, tile_len};
use impel_core::{BinaryOp, Result};

use crate::Par;
use crate::team::Wake;

/// A tile's tree has at least this many leaves.
const MIN_TILE_LEN: usize = 8;

/// # Safety
/// As for `Backend::raw_scan`.
pub unsafe fn scan<V: View, F: BinaryOp<V::Item>>(
    par: &Par,
    input: &V,
    output: &impl Sink<Item = V::Item>,
    kind: ScanKind<V::Item>,
    op: &F,
) -> Result<()> {
    let (len, usual) = (input.len(), tile_len::<V::Item>(TILE_BYTES));
    let is_short = par.wake_for(len, size_of::<V::Item>()) == Wake::IfSlow;
    let is_known_cheap =
        F::EXACT.is_some() && input.as_span().is_some() && output.as_span().is_some();
    // SAFETY: the arguments are on the host, and a trial writes nothing.
    unsafe {
        if par.threads() > 1 && !(is_short && is_known_cheap) {
            let job = |tile_len| Scan::new(input, output, kind, op, Some(tile_len));
            let mut tree = job(usual).scratch(&par.resource)?;
            let trial = &mut |items| job(usual).up_sweep(&mut tree, items).map(drop);
            let tile_len = par.task_len(len, usual, trial)?.max(MIN_TILE_LEN);
            drop(tree);
            if len > 2 * tile_len {
                return par.run_tiles(&job(tile_len));
            }
        }
        sequential_scan(&par.resource, input, output, kind, op)
    }
}
