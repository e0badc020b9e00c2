//! What selections and set operations share. An up-sweep picks a tile's items into the two sides of its
//! scratch, and a down-sweep copies those out.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::cache::{Store, bypasses_cache};
use super::tiles::Halves;
use super::{Carry, Tiles, Workers};
use crate::error::BadIndex;
use crate::view::{Sink, View};
use crate::{Element, Host, Result, SharedResource};

/// Writes a tile's items to the side for `yes` and that for `no`, and gives how many go to the first.
type Pick<'a, T> = dyn Fn(Range<usize>, *mut T, *mut T) -> Result<usize, BadIndex> + Sync + 'a;

/// Where `yes` lies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Apart,
    /// It is what `pick` reads: its own tile, and the item before. A tile's items land no later than they
    /// lay, once all the earlier tiles have been read.
    Input,
}

/// Gives how many items go to `yes`. Those that an output has no room for are dropped.
///
/// # Safety
/// There is host access to the arguments, and `input` is not empty. `pick` writes at most a tile's
/// length to each side. Unless `no` is a discard, which has no side, each item goes to one.
pub(super) unsafe fn compact<T: Element>(
    workers: &impl Workers,
    (input, tile_len): (&impl View<Item = T>, usize),
    pick: &Pick<T>,
    (yes, no): (&impl Sink<Item = T>, &impl Sink<Item = T>),
    target: Target,
) -> Result<usize> {
    // SAFETY: the caller promises host access, and an item.
    let any_item = &|| unsafe { input.read(0) };
    // In place, `yes` has just been read, and `no` is about to be.
    let bypass = [bypasses_cache(input, yes), bypasses_cache(input, no)]
        .map(|it| it && target == Target::Apart);
    let job = Compaction {
        len: input.len(),
        tile_len,
        pick,
        any_item,
        yes,
        no,
        target,
        bypass,
        kept: 0.into(),
    };
    workers.run_tiles(&job).map(|()| job.kept.into_inner())
}

struct Compaction<'a, T, Y, N> {
    len: usize,
    tile_len: usize,
    pick: &'a Pick<'a, T>,
    any_item: &'a (dyn Fn() -> Result<T, BadIndex> + Sync),
    yes: &'a Y,
    no: &'a N,
    target: Target,
    bypass: [bool; 2],
    kept: AtomicUsize,
}

impl<T: Element, Y: Sink<Item = T>, N: Sink<Item = T>> Tiles for Compaction<'_, T, Y, N> {
    type Total = usize;
    type Scratch = Halves<T>;

    fn lengths(&self) -> (usize, usize) {
        (self.len, self.tile_len)
    }

    fn is_in_place(&self) -> bool {
        self.target == Target::Input
    }

    fn combine(&self, earlier: usize, later: usize) -> usize {
        earlier + later
    }

    fn scratch(&self, resource: &SharedResource<Host>) -> Result<Halves<T>> {
        Halves::new(resource, self.len.min(self.tile_len) * if N::ANY_LEN { 1 } else { 2 })
    }

    fn swap(&self, scratch: &mut Halves<T>) {
        scratch.swap();
    }

    unsafe fn up_sweep(
        &self,
        scratch: &mut Halves<T>,
        tile: Range<usize>,
    ) -> Result<Option<usize>, BadIndex> {
        let (yes, kept) = scratch.current();
        *kept = (self.pick)(tile.clone(), yes, yes.wrapping_add(tile.len()))?;
        Ok(Some(*kept))
    }

    unsafe fn down_sweep(
        &self,
        scratch: &mut Halves<T>,
        tile: Range<usize>,
        before: &Carry<usize>,
        own: Option<usize>,
    ) -> Result<(), BadIndex> {
        let (before, claimed) =
            (before.prefix().unwrap_or(0), own.expect("every tile has a count"));
        let ((yes, &mut kept), len) = (scratch.current(), tile.len());
        // SAFETY: each side has room for a tile, and the claims give each tile places of its own.
        unsafe {
            // Only an impure operator leaves a side short of its claim. Any item will then do.
            let fill = |side: *mut T, mut short: Range<usize>| {
                short.try_for_each(|at| (self.any_item)().map(|item| side.add(at).write(item)))
            };
            fill(yes, kept..claimed)?;
            // Only a tile that stays as it is reaches its own last item, which the next may be reading.
            if !(self.is_in_place() && before + claimed == tile.end) {
                write_out((yes, claimed), self.yes, before, self.bypass[0]);
            }
            if !N::ANY_LEN {
                fill(yes.add(len), len - kept..len - claimed)?;
                let rejected = (yes.add(len), len - claimed);
                write_out(rejected, self.no, tile.start - before, self.bypass[1]);
            }
        }
        if tile.end == self.len {
            self.kept.store(before + claimed, Relaxed);
        }
        Ok(())
    }
}

/// # Safety
/// `picked` holds `count` items, and those places of `output` are this thread's alone.
unsafe fn write_out<O: Sink>(
    (picked, count): (*mut O::Item, usize),
    output: &O,
    first: usize,
    bypass: bool,
) {
    let count = count.min(output.len().saturating_sub(first));
    // SAFETY: only what fits is written.
    unsafe {
        match output.first_place() {
            _ if count == 0 => {}
            Some(items) => Store::new(bypass).copy(picked, items.add(first), count),
            None => (0..count).for_each(|at| output.write(first + at, picked.add(at).read())),
        }
    }
}
