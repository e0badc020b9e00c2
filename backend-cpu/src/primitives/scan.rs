use impel_core::backend::{ScanKind, Sink, View, sequential_scan};
use impel_core::host::scan::Scan;
use impel_core::host::{TILE_BYTES, Workers, tile_len};
use impel_core::{BinaryOp, Result};

use crate::Par;

/// # Safety
/// As for `Backend::raw_scan`.
pub unsafe fn scan<V: View>(
    par: &Par,
    input: &V,
    output: &impl Sink<Item = V::Item>,
    kind: ScanKind<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    let tile_len = tile_len::<V::Item>(TILE_BYTES);
    // SAFETY: the arguments are on the host.
    unsafe {
        if input.len() <= 2 * tile_len || par.threads() == 1 {
            return sequential_scan(&par.resource, input, output, kind, op);
        }
        par.run_tiles(&Scan::new(input, output, kind, op, Some(tile_len)))
    }
}
