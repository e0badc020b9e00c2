//! `scatter_reduce` for an exact operator, with no atomics. Where the places are few, each thread folds
//! into a table of its own. Where they are many, each move is routed to the one thread that has its place.

mod count;
mod routed;

use std::slice;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub use count::count;
use impel_core::backend::{BadIndex, Sink, View};
use impel_core::host::scatter::folded_task_len;
use impel_core::host::{self, SharedScratch, Workers, nth_range};
use impel_core::{BinaryOp, Element, IndexType, Result};

use crate::Par;

const TASK_LEN: usize = 1 << 14;
/// A table of this size fits in a core's second-level cache.
const MAX_TABLE_BYTES: usize = 1 << 20;
/// A thread must take this many moves for each place, to repay clearing and reading its table.
const MIN_MOVES_PER_PLACE: usize = 2;
/// A slow move takes longer than clearing and reading this many places does.
const MAX_PLACES_PER_SLOW_MOVE: usize = 64;
const PLACES_IN_A_TASK: usize = 1 << 12;

/// # Safety
/// As for `Backend::raw_scatter_reduce`.
pub unsafe fn scatter_reduce<I: IndexType, D: View + Sink, F: BinaryOp<D::Item>>(
    par: &Par,
    moves: &impl View<Item = (bool, I, D::Item)>,
    data: &D,
    op: &F,
) -> Result<()> {
    let (len, places) = (moves.len(), data.len());
    // SAFETY: the arguments are checked and on the host.
    unsafe {
        if const { F::EXACT.is_some() } {
            if places <= MAX_TABLE_BYTES / size_of::<Option<D::Item>>() {
                let usual = TASK_LEN.max(places * MIN_MOVES_PER_PLACE);
                let share = folded_task_len(par, usual, moves, data, op)?;
                let share = share.max(places / MAX_PLACES_PER_SLOW_MOVE);
                let plan = (par.threads().min(len.div_ceil(share)), share.min(TASK_LEN));
                if plan.0 > 1 {
                    return par.with_crew(|par| through_tables(par, plan, moves, data, op));
                }
            } else if routed::suits(par, len, places) {
                return par.with_crew(|par| routed::scatter_reduce(par, moves, data, op));
            }
        }
        host::scatter::scatter_reduce(par, moves, data, op)
    }
}

/// # Safety
/// As for `scatter_reduce`.
unsafe fn through_tables<T: Element, I: IndexType>(
    par: &Par,
    (count, task_len): (usize, usize),
    moves: &impl View<Item = (bool, I, T)>,
    data: &(impl View<Item = T> + Sink),
    op: &impl BinaryOp<T>,
) -> Result<()> {
    let (len, places) = (moves.len(), data.len());
    let tables = SharedScratch::<Option<T>>::new(par.scratch(), count, places)?;
    let next = AtomicUsize::new(0);
    // SAFETY: the arguments are on the host. Each table goes to one thread, and then each place does.
    unsafe {
        par.share_ranges(count, 1, &|number| {
            let table = tables.part(number.start);
            (0..places).for_each(|place| table.add(place).write(None));
            let tickets = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            tickets.take_while(|&task| task < len.div_ceil(task_len)).try_for_each(|task| {
                let table = slice::from_raw_parts_mut(table, places);
                fold_into(table, moves, nth_range(task, task_len, len), op)
            })
        })?;
        par.share_ranges(places, PLACES_IN_A_TASK, &|range| {
            for table in (0..count).map(|number| tables.part(number)) {
                for place in range.clone() {
                    if let Some(total) = table.add(place).read() {
                        data.write(place, op.apply((data.read(place)?, total)));
                    }
                }
            }
            Ok(())
        })
    }
}

/// # Safety
/// The arguments are on the host, and the range lies within the moves.
#[inline(never)]
unsafe fn fold_into<T: Element, I: IndexType>(
    table: &mut [Option<T>],
    moves: &impl View<Item = (bool, I, T)>,
    range: std::ops::Range<usize>,
    op: &impl BinaryOp<T>,
) -> Result<(), BadIndex> {
    for position in range {
        // SAFETY: the caller has host access to the moves and the operator.
        unsafe {
            let (true, index, value) = moves.read(position)? else { continue };
            BadIndex::check(index.__to_usize(), table.len())?;
            match &mut table[index.__to_usize()] {
                Some(total) => *total = op.apply((*total, value)),
                vacant => {
                    std::hint::cold_path();
                    *vacant = Some(value);
                }
            }
        }
    }
    Ok(())
}
