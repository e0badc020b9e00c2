//! Set operations in one pass. A tile is a range of the two sequences' merge, cut along Baxter's
//! balanced path so that two items which match are never parted.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::compact::{Target, compact};
use super::merge::compared_task_len;
use super::{TILE_BYTES, Workers, partition_point, tile_len};
use crate::error::BadIndex;
use crate::op::order::Order;
use crate::primitive::SetOperation;
use crate::view::{Borrowed, Sequence, Sink, View, ViewExt, discard};
use crate::{Element, Result};

/// # Safety
/// As for `Backend::raw_set_operation`.
pub unsafe fn set_operation<T: Element>(
    workers: &impl Workers,
    operation: SetOperation,
    (a, b): (&impl View<Item = T>, &impl View<Item = T>),
    output: &impl Sink<Item = T>,
    order: &impl Order<T>,
) -> Result<usize> {
    let walk = Walk { a, b, order, kept_bits: operation.kept_bits() };
    let both = Borrowed(a).chain(Borrowed(b));
    let lengths = (both.len(), tile_len::<T>(2 * TILE_BYTES));
    // SAFETY: a host backend has host access to its arguments, and a walk keeps no more than a tile.
    unsafe {
        let tile_len =
            compared_task_len(workers, lengths, 2, (a, 0..a.len()), (b, 0..b.len()), order)?;
        let pick = |tile, kept, _| walk.pick(tile, kept);
        compact(workers, (&both, tile_len), &pick, (output, &discard()), Target::Apart)
    }
}

/// Made only from arguments to which there is host access.
struct Walk<'a, A, B, R> {
    a: &'a A,
    b: &'a B,
    order: &'a R,
    kept_bits: usize,
}

impl<T: Element, A: View<Item = T>, B: View<Item = T>, R: Order<T>> Walk<'_, A, B, R> {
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

    /// Writes the items that a tile keeps, and gives their number.
    ///
    /// # Safety
    /// `items` has room for the tile.
    unsafe fn pick(&self, tile: Range<usize>, items: *mut T) -> Result<usize, BadIndex> {
        let Self { a, b, order, kept_bits } = *self;
        let ((mut in_a, mut in_b), mut kept) = (self.cut(tile.start)?, 0);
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
        Ok(kept)
    }
}
