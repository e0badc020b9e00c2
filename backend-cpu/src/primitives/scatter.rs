//! `scatter`. Threads that write one cache line in turn wait for each other, and a place needs only one of
//! its values. So where places repeat, the later moves to them are dropped.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::Result;
use impel_core::backend::{BadIndex, Sink, View};
use impel_core::host::Table;

use super::elementwise::share_items;
use crate::Par;

/// With this many moves for each place, claiming it costs less than writing it again and again.
const CROWDED: usize = 16;
const RECENT_PLACES: usize = 1 << 10;
/// A task stops looking for repeats if they are under an eighth of this many moves.
const TRIAL_LEN: usize = 1 << 10;

/// # Safety
/// As for `Backend::raw_scatter`.
pub unsafe fn scatter<V, O>(par: &Par, moves: &V, output: &O) -> Result<()>
where
    V: View<Item = (bool, usize, O::Item)>,
    O: Sink,
{
    let (len, places) = (moves.len(), output.len());
    // An item wider than one store goes to a place only from the first thread to claim it.
    let needs_claims = !O::ATOMIC || places <= len / CROWDED;
    let claims: Table<AtomicU64> =
        Table::new(&par.resource, if needs_claims { places.div_ceil(64) } else { 0 })?;
    let claim = |index: usize| {
        let (word, bit) = (&claims[index / 64], 1 << (index % 64));
        word.load(Relaxed) & bit == 0 && word.fetch_or(bit, Relaxed) & bit == 0
    };

    // SAFETY: the arguments are on the host, and each store is atomic or the only one to its place.
    share_items::<O::Item>(par, len, &|mut range| unsafe {
        if needs_claims {
            return write_if(moves, range, output, claim);
        }
        let (mut recent, mut repeats) = (None, TRIAL_LEN);
        while repeats >= TRIAL_LEN / 8 && range.len() >= TRIAL_LEN {
            let recent = recent.get_or_insert([usize::MAX; RECENT_PLACES]);
            let trial = range.start..range.start + TRIAL_LEN;
            (range.start, repeats) = (trial.end, 0);
            write_if(moves, trial, output, |index| {
                let slot = &mut recent[(index ^ index >> 10 ^ index >> 20) % RECENT_PLACES];
                let is_repeat = std::mem::replace(slot, index) == index;
                repeats += usize::from(is_repeat);
                !is_repeat
            })?;
        }
        write_if(moves, range, output, |_| true)
    })
}

/// # Safety
/// The arguments are on the host. Unless the output is atomic, `is_wanted` holds once for a place.
#[inline(never)]
unsafe fn write_if<O: Sink>(
    moves: &impl View<Item = (bool, usize, O::Item)>,
    range: Range<usize>,
    output: &O,
    mut is_wanted: impl FnMut(usize) -> bool,
) -> Result<(), BadIndex> {
    for position in range {
        // SAFETY: the position is below the moves' length, and the index is checked.
        unsafe {
            if let (true, index, value) = moves.read(position)? {
                BadIndex::check(index, output.len())?;
                if is_wanted(index) {
                    output.write_atomic(index, value);
                }
            }
        }
    }
    Ok(())
}
