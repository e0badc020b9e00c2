//! `scatter_reduce` for an exact operator. Each thread folds into a cache of its own, and only what
//! leaves that reaches the data, atomically. So a place that every item hits is no bottleneck.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use impel_core::backend::{BadIndex, Sink, View};
use impel_core::host::{self, Scratch, nth_range};
use impel_core::{BinaryOp, IndexType, Result};

use crate::Par;
use crate::team::Tickets;

const TASK_LEN: usize = 1 << 14;
/// A cache of this many fits in a core's second level.
const MAX_SLOTS: usize = 1 << 16;
const VACANT: usize = usize::MAX;

/// An index, and the total that is waiting to go there.
type Slot<T> = (usize, std::mem::MaybeUninit<T>);

/// # Safety
/// As for `Backend::raw_scatter_reduce`.
pub unsafe fn scatter_reduce<I: IndexType, D: View + Sink, F: BinaryOp<D::Item>>(
    par: &Par,
    moves: &impl View<Item = (bool, I, D::Item)>,
    data: &D,
    op: &F,
) -> Result<()> {
    let len = moves.len();
    if const { F::EXACT.is_none() || size_of::<D::Item>() > 8 }
        || len <= TASK_LEN
        || par.threads() == 1
    {
        // SAFETY: the arguments are checked and on the host.
        return unsafe { host::scatter::scatter_reduce(par, moves, data, op) };
    }
    let slots = data.len().min(len / par.threads()).next_power_of_two().min(MAX_SLOTS);
    let work = |table: &Scratch<Slot<D::Item>>, tickets: &Tickets| {
        // SAFETY: the table has that many slots, and one that is not vacant holds a total. The
        // arguments are on the host, and each index is checked.
        unsafe {
            (0..slots).for_each(|at| table.at(at).write((VACANT, std::mem::MaybeUninit::uninit())));
            let evict = |&(index, total): &Slot<D::Item>| {
                if index != VACANT {
                    fold_atomically(data, index, total.assume_init(), op);
                }
            };
            while let Some(task) = tickets.take() {
                for position in nth_range(task, TASK_LEN, len) {
                    let (true, index, mut value) = moves.read(position)? else { continue };
                    let index = index.__to_usize();
                    BadIndex::check(index, data.len())?;
                    let slot = &mut *table.at((index ^ index >> 16) & (slots - 1));
                    if slot.0 == index {
                        value = op.apply((slot.1.assume_init(), value));
                    } else {
                        evict(slot);
                        slot.0 = index;
                    }
                    slot.1.write(value);
                }
            }
            (0..slots).for_each(|at| evict(&*table.at(at)));
        }
        Ok(())
    };
    let (new_table, own) =
        (|| Scratch::new(&par.resource, slots), Scratch::new(&par.resource, slots)?);
    // A helper that can get no scratch leaves the work to the others.
    let help = |tickets: &Tickets| new_table().map_or(Ok(()), |table| work(&table, tickets));
    par.share(len.div_ceil(TASK_LEN), &mut |tickets| work(&own, tickets), &help)
}

/// # Safety
/// The index is in range, the item is an integer or `bool` of up to 8 bytes, and other threads
/// touch it only through this.
#[inline]
unsafe fn fold_atomically<D: View + Sink>(
    data: &D,
    index: usize,
    value: D::Item,
    op: &impl BinaryOp<D::Item>,
) {
    let place = data.place(index).expect("numbers that can be read and written lie in memory");
    macro_rules! fold {
        ($Atomic:ident) => {{
            let fold =
                |old| std::mem::transmute_copy(&op.apply((std::mem::transmute_copy(&old), value)));
            $Atomic::from_ptr(place.cast()).update(Relaxed, Relaxed, fold);
        }};
    }
    // SAFETY: the caller has checked the index; such an item is aligned to its size, as the atomic of that
    // size is.
    unsafe {
        match size_of::<D::Item>() {
            1 => fold!(AtomicU8),
            2 => fold!(AtomicU16),
            4 => fold!(AtomicU32),
            _ => fold!(AtomicU64),
        }
    }
}
