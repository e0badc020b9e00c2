use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::Result;
use impel_core::backend::{BadIndex, Sink, View};
use impel_core::host::{Table, Workers};

use super::elementwise::task_len;
use crate::Par;

/// # Safety
/// As for `Backend::raw_scatter`.
pub unsafe fn scatter<V, O>(par: &Par, moves: &V, output: &O) -> Result<()>
where
    V: View<Item = (bool, usize, O::Item)>,
    O: Sink,
{
    // An item wider than one store goes to a place only from the first thread to claim it.
    let claims: Table<AtomicU64> =
        Table::new(&par.resource, if O::ATOMIC { 0 } else { output.len().div_ceil(64) })?;
    let claim = |index: usize| {
        claims[index / 64].fetch_or(1 << (index % 64), Relaxed) & 1 << (index % 64) == 0
    };

    par.share_ranges(moves.len(), task_len::<O::Item>(par, moves.len()), &|range| {
        for position in range {
            // SAFETY: the moves are on the host, and the position is below their length.
            if let (true, index, value) = unsafe { moves.read(position)? } {
                BadIndex::check(index, output.len())?;
                if O::ATOMIC || claim(index) {
                    // SAFETY: the index is in range, and the store is atomic or the only one.
                    unsafe { output.write_atomic(index, value) };
                }
            }
        }
        Ok(())
    })
}
