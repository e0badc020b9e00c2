//! Folds into many places, in rounds that stay in the caches. First each part of a round lists its moves
//! by the *owner* of their places. Then each owner folds in all its lists.
//!
//! A part passes its moves through a small cache of totals, so a busy place does not swamp its owner.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use impel_core::backend::{BadIndex, Sink, View};
use impel_core::host::{SharedScratch, Workers, nth_range, prefetch_to_write};
use impel_core::view::{IntoView, Sequence};
use impel_core::{BinaryOp, Element, IndexType, Result};

use crate::Par;

const PART_LEN: usize = 1 << 15;
const PARTS_PER_THREAD: usize = 2;
/// Routing takes about this many times the work of one thread's plain loop.
const MIN_THREADS: usize = 3;
const OWNERS: usize = 64;
/// Neighbouring places have one owner, so that owners seldom share a cache line.
const PLACES_TOGETHER: u32 = 256;
/// A list grows by blocks of this many moves.
const BLOCK_LEN: usize = 64;
const BLOCKS: usize = OWNERS + PART_LEN / BLOCK_LEN;
const CACHE_SLOTS: usize = 1 << 10;
const VACANT: u32 = u32::MAX;
/// 2^32 over the golden ratio, for Knuth's multiplicative hashing.
const GOLDEN: u32 = 0x9E37_79B9;

pub fn suits(par: &Par, len: usize, places: usize) -> bool {
    par.threads().min(len / PART_LEN) >= MIN_THREADS && u32::try_from(places).is_ok()
}

type Move<T> = (u32, T);

/// One part's list for each owner. It starts in the block of the owner's number.
struct Lists {
    /// The position after each list's last move.
    ends: [u32; OWNERS],
    /// The block before each in its list.
    earlier: [u16; BLOCKS],
    blocks: usize,
}

impl Lists {
    #[inline]
    fn new() -> Self {
        let ends = std::array::from_fn(|owner| (owner * BLOCK_LEN) as u32);
        Self { ends, earlier: [0; BLOCKS], blocks: OWNERS }
    }

    /// # Safety
    /// `moves` has room for all the blocks, and the lists hold fewer than [`PART_LEN`] moves.
    #[inline(always)]
    unsafe fn append<T>(&mut self, moves: *mut Move<T>, new: Move<T>) {
        let end = &mut self.ends[hash(new.0 / PLACES_TOGETHER, GOLDEN, OWNERS)];
        let at = *end as usize;
        *end += 1;
        // SAFETY: each list ends within a block.
        unsafe { moves.add(at).write(new) };
        if (at + 1).is_multiple_of(BLOCK_LEN) {
            self.earlier[self.blocks] = (at / BLOCK_LEN) as u16;
            *end = (self.blocks * BLOCK_LEN) as u32;
            self.blocks += 1;
            claim_blocks(moves, self.blocks..BLOCKS.min(self.blocks + 1));
        }
    }

    /// The positions of an owner's moves, a block at a time from the last.
    fn of(&self, owner: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        let end = self.ends[owner] as usize;
        std::iter::successors(Some(end - end % BLOCK_LEN..end), |later| {
            let block = later.start / BLOCK_LEN;
            let start = usize::from(self.earlier[block]) * BLOCK_LEN;
            (block >= OWNERS).then_some(start..start + BLOCK_LEN)
        })
    }
}

/// The last round left them in their owners' caches.
#[inline(always)]
fn claim_blocks<T>(moves: *mut Move<T>, blocks: Range<usize>) {
    let bytes = blocks.len() * BLOCK_LEN * size_of::<Move<T>>();
    prefetch_to_write(moves.wrapping_add(blocks.start * BLOCK_LEN), bytes);
}

#[inline(always)]
fn hash(key: u32, factor: u32, slots: usize) -> usize {
    (key.wrapping_mul(factor) >> (u32::BITS - slots.ilog2())) as usize
}

/// # Safety
/// As for `Backend::raw_scatter_reduce`, and [`suits`] holds.
pub unsafe fn scatter_reduce<T: Element, I: IndexType>(
    par: &Par,
    moves: &impl View<Item = (bool, I, T)>,
    data: &(impl View<Item = T> + Sink),
    op: &impl BinaryOp<T>,
) -> Result<()> {
    // SAFETY: the arguments are on the host. `route` has checked each place, which has one owner.
    unsafe {
        let fold = |block: &[Move<T>]| {
            let places = block.iter().filter_map(|&(place, _)| data.place(place as usize));
            places.for_each(|place| prefetch_to_write(place, 1));
            block.iter().try_for_each(|&(place, value)| {
                let place = place as usize;
                data.read(place).map(|old| data.write(place, op.apply((old, value))))
            })
        };
        in_rounds(par, moves.len(), &|part, to| route(moves, part, data.len(), to, op), &fold)
    }
}

type Route<'a, T> = dyn Fn(Range<usize>, *mut Move<T>) -> Result<Lists, BadIndex> + Sync + 'a;
type Fold<'a, T> = dyn Fn(&[Move<T>]) -> Result<(), BadIndex> + Sync + 'a;

/// # Safety
/// `route` writes the moves that its lists name.
unsafe fn in_rounds<T: Element>(
    par: &Par,
    len: usize,
    route: &Route<T>,
    fold: &Fold<T>,
) -> Result<()> {
    let parts = (PARTS_PER_THREAD * par.threads()).min(len.div_ceil(PART_LEN));
    let routed = SharedScratch::<Move<T>>::new(par.scratch(), parts, BLOCKS * BLOCK_LEN)?;
    let lists = SharedScratch::<Lists>::new(par.scratch(), parts, 1)?;
    for first in (0..len.div_ceil(PART_LEN)).step_by(parts) {
        let parts = parts.min(len.div_ceil(PART_LEN) - first);
        // SAFETY: each part's scratch goes to one thread, and is read only once all have finished.
        unsafe {
            par.share_ranges(parts, 1, &|Range { start: part, .. }| {
                let moves = nth_range(first + part, PART_LEN, len);
                route(moves, routed.part(part)).map(|it| lists.part(part).write(it))
            })?;
            par.share_ranges(OWNERS, 1, &|Range { start: owner, .. }| {
                let blocks = (0..parts).flat_map(|part| {
                    let (lists, moves) = (&*lists.part(part), routed.part(part));
                    lists
                        .of(owner)
                        .map(move |it| slice::from_raw_parts(moves.add(it.start), it.len()))
                });
                // The blocks lie in other cores' caches, in no order that a processor could foresee.
                let mut ahead = blocks.clone().skip(2);
                blocks.into_iter().try_for_each(|block| {
                    ahead.next().inspect(|it| it.into_view().prefetch(0, it.len()));
                    fold(block)
                })
            })?;
        }
    }
    Ok(())
}

/// # Safety
/// The arguments are on the host, `part` is one of the moves, and `to` has room for all the blocks.
#[inline(never)]
unsafe fn route<T: Element, I: IndexType>(
    moves: &impl View<Item = (bool, I, T)>,
    part: Range<usize>,
    places: usize,
    to: *mut Move<T>,
    op: &impl BinaryOp<T>,
) -> Result<Lists, BadIndex> {
    let (mut lists, mut cache) =
        (Lists::new(), [(VACANT, MaybeUninit::<T>::uninit()); CACHE_SLOTS]);
    claim_blocks(to, 0..OWNERS + 1);
    // Busy places that share a slot in one part do not in the next.
    let factor = GOLDEN.wrapping_mul(2 * (part.start / PART_LEN % CACHE_SLOTS) as u32 + 1);
    // SAFETY: a slot that is not vacant holds a total, and no more leave the cache than moves are read.
    unsafe {
        let mut evict = |(place, total): (u32, MaybeUninit<T>)| {
            if place != VACANT {
                lists.append(to, (place, total.assume_init()));
            }
        };
        for position in part {
            let (true, index, value) = moves.read(position)? else { continue };
            BadIndex::check(index.__to_usize(), places)?;
            let place = index.__to_usize() as u32;
            let slot = &mut cache[hash(place, factor, CACHE_SLOTS)];
            if slot.0 == place {
                slot.1.write(op.apply((slot.1.assume_init(), value)));
            } else {
                evict(std::mem::replace(slot, (place, MaybeUninit::new(value))));
            }
        }
        cache.into_iter().for_each(evict);
    }
    Ok(lists)
}
