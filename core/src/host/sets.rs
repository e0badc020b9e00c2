//! Set operations in one pass. A tile is a stretch of the two sequences' merge, cut along Baxter's
//! balanced path so that two items which match are never parted.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::select::write_out;
use super::tiles::{Halves, TILE_BYTES, Tiles, Workers, partition_point};
use super::{Carry, tile_len};
use crate::algorithm::sets::kept_bits;
use crate::backend::{BadIndex, Order, SetOperation, Sink, View};
use crate::view::{Borrowed, ViewExt};
use crate::{Element, Host, Result, SharedResource};

/// # Safety
/// As for [`Backend::raw_set_operation`](crate::backend::Backend::raw_set_operation).
pub unsafe fn set_operation<T: Element>(
    workers: &impl Workers,
    operation: SetOperation,
    (a, b): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<usize> {
    let job = Walk { a, b, output, order, kept_bits: kept_bits(operation), count: 0.into() };
    workers.run_tiles(&job).map(|()| job.count.into_inner())
}

/// Made only from the arguments of `set_operation`, on whose caller's promise its methods rely.
struct Walk<'a, A, B, O, R> {
    a: &'a A,
    b: &'a B,
    output: &'a O,
    order: &'a R,
    kept_bits: usize,
    count: AtomicUsize,
}

impl<T: Element, A: View<Item = T>, B: View<Item = T>, O, R: Order<T>> Walk<'_, A, B, O, R> {
    fn both(&self) -> impl View<Item = T> {
        Borrowed(self.a).chain(Borrowed(self.b))
    }

    /// How many items of each sequence come before a tile: `before` in all, or one more.
    /// The twin of `keeping_pairs` in the CUDA kernels.
    fn cut(&self, before: usize) -> Result<(usize, usize), BadIndex> {
        let Self { a, b, order, .. } = *self;
        // SAFETY: each search stays within its sequence, whatever the order answers.
        unsafe {
            let possible = before.saturating_sub(b.len())..before.min(a.len());
            let in_a = partition_point(possible, |at| {
                Ok(!order.precedes(b.read(before - 1 - at)?, a.read(at)?))
            })?;
            let in_b = before - in_a;
            if in_b == b.len() {
                return Ok((in_a, in_b));
            }
            let next = b.read(in_b)?;
            let tied_a =
                in_a - partition_point(0..in_a, |at| Ok(order.precedes(a.read(at)?, next)))?;
            let tied_b =
                in_b - partition_point(0..in_b, |at| Ok(order.precedes(b.read(at)?, next)))?;
            let lead = tied_a.saturating_sub(tied_b);
            let wanted = in_b..b.len().min(in_b + lead.div_ceil(2));
            let end = partition_point(wanted, |at| Ok(!order.precedes(next, b.read(at)?)))?;
            Ok((in_a - (end - in_b).min(lead / 2), end))
        }
    }
}

impl<T: Element, A: View<Item = T>, B: View<Item = T>, O: Sink<Item = T>, R: Order<T>> Tiles
    for Walk<'_, A, B, O, R>
{
    type Total = usize;
    type Room = Halves<T>;

    fn lengths(&self) -> (usize, usize) {
        (self.a.len() + self.b.len(), tile_len::<T>(2 * TILE_BYTES))
    }

    fn combine(&self, earlier: usize, later: usize) -> usize {
        earlier + later
    }

    fn room(&self, resource: &SharedResource<Host>) -> Result<Halves<T>> {
        let (len, tile_len) = self.lengths();
        Halves::new(resource, len.min(tile_len))
    }

    fn swap(room: &mut Halves<T>) {
        room.swap();
    }

    unsafe fn climb(
        &self,
        room: &mut Halves<T>,
        tile: Range<usize>,
    ) -> Result<Option<usize>, BadIndex> {
        let Self { a, b, order, kept_bits, .. } = *self;
        let ((items, count), (mut in_a, mut in_b), mut kept) =
            (room.current(), self.cut(tile.start)?, 0);
        // SAFETY: each step moves on within the tile, and keeps at most one item.
        unsafe {
            let mut offer = |item: T, a_leads: bool, b_leads: bool| {
                items.add(kept).write(item);
                kept += kept_bits >> (usize::from(a_leads) + 2 * usize::from(b_leads)) & 1;
            };
            while in_a + in_b < tile.end && in_a < a.len() && in_b < b.len() {
                let (x, y) = (a.read(in_a)?, b.read(in_b)?);
                let a_leads = order.precedes(x, y);
                let b_leads = order.precedes(y, x) & !a_leads;
                offer(select_unpredictable(b_leads, y, x), a_leads, b_leads);
                (in_a, in_b) = (in_a + usize::from(!b_leads), in_b + usize::from(!a_leads));
            }
            let rest = tile.end.saturating_sub(in_a + in_b);
            for at in (in_a..a.len()).take(rest) {
                offer(a.read(at)?, true, false);
            }
            for at in (in_b..b.len()).take(rest) {
                offer(b.read(at)?, false, true);
            }
        }
        *count = kept;
        Ok(Some(kept))
    }

    unsafe fn descend(
        &self,
        room: &mut Halves<T>,
        tile: Range<usize>,
        before: &Carry<usize>,
        own: Option<usize>,
    ) -> Result<(), BadIndex> {
        let (first, (items, &mut kept)) = (before.prefix().unwrap_or(0), room.current());
        let claimed = own.expect("every tile has a count");
        // SAFETY: the claims give each tile places of its own.
        unsafe {
            // Only an impure order leaves a tile short of its claim. Any item will then do.
            for at in kept..claimed {
                items.add(at).write(self.both().read(0)?);
            }
            write_out(&self.both(), items, claimed, self.output, first);
        }
        if tile.end == self.lengths().0 {
            self.count.store(first + claimed, Relaxed);
        }
        Ok(())
    }
}
