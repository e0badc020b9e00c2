//! The combining order within one tile, a whole level at a time: Brent and Kung's scan, laid out
//! so that each level is a plain loop over adjacent items.
//!
//! Level 0 is the items, and each next level the sums of the pairs of the one below. Going down
//! needs only the left node of each pair, so those are all that the way up keeps, and the input
//! is read once.

use std::ops::Range;
use std::slice;

use super::cache::{STAGE_BYTES, Store, fits_cache};
use super::carry::Carry;
use super::loops::{pair_down, pair_up};
use super::run::extend;
use crate::error::BadIndex;
use crate::memory::Scratch;
use crate::view::{IntoView, Sink, View};
use crate::{BinaryOp, Element, Host, Result, SharedResource};

/// Space between the two work areas, which keeps them aligned and leaves room before each.
const GAP: usize = 64;

/// The items in a tile of about `bytes`: a power of two, and enough that one total for each tile
/// is under 1% of the input.
pub fn tile_len<T>(bytes: usize) -> usize {
    1 << (bytes / size_of::<T>()).max(128).ilog2()
}

/// The way up takes the input in steps of this size, to spread its prefetches over the work.
const PREFETCH_STEP_BYTES: usize = 1 << 10;
/// How far ahead of itself a reduction prefetches.
const REDUCE_AHEAD_BYTES: usize = 8 << 10;

fn steps(len: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(step).map(move |start| start..len.min(start + step))
}

/// How a tile's prefixes are written.
#[derive(Clone, Copy)]
pub struct DownSweep<T> {
    /// The tile's first position in the output.
    pub first: usize,
    /// The prefix before the tile, which an exclusive scan always has.
    pub before: Option<T>,
    /// The prefix at the end of a full tile, which the levels above it decide.
    pub after: Option<T>,
    pub exclusive: bool,
    /// From `bypasses_cache`.
    pub bypass: bool,
}

/// With `KEEP` it holds every left node, and without, only the last of each level of odd length.
pub struct Tree<T, const KEEP: bool> {
    scratch: Scratch<T>,
    capacity: usize,
    /// How many items were swept up last, and where in the scratch their left nodes lie.
    len: usize,
    lefts_at: usize,
    /// The same for a second tile, which a scan may set aside.
    other: (usize, usize),
}

// SAFETY: it alone points to its scratch.
unsafe impl<T: Send, const KEEP: bool> Send for Tree<T, KEEP> {}

pub type ScanTree<T> = Tree<T, true>;
pub type ReduceTree<T> = Tree<T, false>;

impl<T: Element, const KEEP: bool> Tree<T, KEEP> {
    /// A tree for up to `len` items.
    pub fn new(resource: &SharedResource<Host>, len: usize) -> Result<Self> {
        let capacity = len.next_power_of_two().max(8);
        let lefts_at = 2 * GAP + capacity / 2 + capacity / 4;
        let scratch =
            Scratch::new(resource, lefts_at + if KEEP { 2 * capacity } else { capacity })?;
        Ok(Self { scratch, capacity, len: 0, lefts_at, other: (0, lefts_at + capacity) })
    }

    fn lefts(&self, level: u32) -> *mut T {
        self.scratch.at(self.lefts_at + self.capacity - (self.capacity >> level))
    }

    /// Holds a level's sums on the way up and its prefixes on the way down. Levels take turns in
    /// two areas.
    fn work(&self, level: u32) -> *mut T {
        self.scratch.at(if level % 2 == 1 { GAP } else { 2 * GAP + self.capacity / 2 })
    }

    /// Goes up the tree over a range of items, which is not empty and fits. `prefetch` hears of each
    /// step, counted from the start of the range, before it is read, unless this is a short scan.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    pub unsafe fn up_sweep<V: View<Item = T>>(
        &mut self,
        input: &V,
        range: Range<usize>,
        op: &impl BinaryOp<T>,
        prefetch: &dyn Fn(Range<usize>),
    ) -> Result<(), BadIndex> {
        assert!((1..=self.capacity).contains(&range.len()));
        self.len = range.len();
        // SAFETY: the caller has host access to the tile; each level reads the sums that the one before wrote.
        unsafe {
            let is_near = KEEP && fits_cache::<T>(input.len());
            let step_len = if is_near { self.len } else { tile_len::<T>(PREFETCH_STEP_BYTES) };
            for step in steps(self.len, step_len) {
                if !is_near {
                    prefetch(step.clone());
                }
                self.up_sweep_level(0, input, range.start, step, op)?;
            }
            for level in 1..=self.len.ilog2() {
                let sums = slice::from_raw_parts(self.work(level), self.len >> level);
                self.up_sweep_level(level, &sums.into_view(), 0, 0..sums.len(), op)?;
            }
        }
        Ok(())
    }

    unsafe fn up_sweep_level<V: View<Item = T>>(
        &self,
        level: u32,
        nodes: &V,
        first: usize,
        part: Range<usize>,
        op: &impl BinaryOp<T>,
    ) -> Result<(), BadIndex> {
        let pairs = part.len() / 2;
        // SAFETY: the caller has host access to the operator; the two areas are apart and large enough.
        unsafe {
            let places =
                |start: *mut T| slice::from_raw_parts_mut(start.add(part.start / 2).cast(), pairs);
            let (lefts, sums) = (places(self.lefts(level)), places(self.work(level + 1)));
            pair_up::<KEEP, _, _>(nodes, first + part.start, lefts, sums, op)?;
            if part.end % 2 == 1 {
                self.lefts(level).add(part.end / 2).write(nodes.read(first + part.end - 1)?);
            }
        }
        Ok(())
    }

    /// The prefix after the items just swept up, given the one before them. If they are a power
    /// of two and `before` is `None`, that is their total.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access). The last `up_sweep` succeeded.
    pub unsafe fn fold(&self, mut before: Option<T>, op: &impl BinaryOp<T>) -> T {
        for level in (0..=self.len.ilog2()).rev().filter(|level| self.len >> level & 1 == 1) {
            // SAFETY: the caller has host access to the operator; a level of odd length keeps its last node.
            before = Some(unsafe {
                extend(before, self.lefts(level).add(self.len >> (level + 1)).read(), op)
            });
        }
        before.expect("a tile has items")
    }
}

impl<T: Element> ReduceTree<T> {
    /// Reduces a range of any length as a sequence of its own, seeded with `before`. There must be
    /// a seed or an item.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    pub unsafe fn reduce<V: View<Item = T>>(
        &mut self,
        input: &V,
        range: Range<usize>,
        before: Option<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<T, BadIndex> {
        let mut carry = Carry::new(before);
        for first in range.clone().step_by(self.capacity) {
            let count = self.capacity.min(range.end - first);
            // SAFETY: the caller has host access to the input, within which each tile lies.
            unsafe {
                self.up_sweep(input, first..first + count, op, &|step| {
                    input.prefetch(
                        first + step.start + 2 * tile_len::<T>(REDUCE_AHEAD_BYTES / 2),
                        step.len(),
                    )
                })?;
                if count < self.capacity {
                    return Ok(self.fold(carry.prefix(), op));
                }
                carry.push(self.fold(None, op), &|a, b| op.apply((a, b)));
            }
        }
        Ok(carry.prefix().expect("there is a prefix or an item"))
    }
}

impl<T: Element> ScanTree<T> {
    /// Sets the tile just swept up aside, and takes up the one that was set aside before.
    pub fn swap(&mut self) {
        (self.len, self.lefts_at) = std::mem::replace(&mut self.other, (self.len, self.lefts_at));
    }

    /// Goes down the tree just swept up, and writes the scan.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access). The last `up_sweep` succeeded.
    pub unsafe fn down_sweep<O: Sink<Item = T>>(
        &mut self,
        output: &O,
        sweep: DownSweep<T>,
        op: &impl BinaryOp<T>,
    ) {
        let DownSweep { mut first, before, after, exclusive, bypass } = sweep;
        let (top, mut count) = (self.len.ilog2(), self.len);
        // SAFETY: the caller has host access to the output; each level reads the prefixes that the one
        // above wrote, and writes over the sums of the way up.
        unsafe {
            if top > 0 {
                self.work(top)
                    .write(after.unwrap_or_else(|| extend(before, self.lefts(top).read(), op)));
            }
            for level in (1..top).rev() {
                let prefixes = slice::from_raw_parts_mut(self.work(level), self.len >> level);
                self.descend_level(level, 0..prefixes.len(), &prefixes.into_view(), 0, before, op);
            }
            if let (true, Some(before)) = (exclusive, before) {
                output.write(first, before);
                (first, count) = (first + 1, count - 1);
            }
            let is_staged = self.len == self.capacity && !fits_cache::<T>(output.len());
            let Some(items) = output.first_place().filter(|_| is_staged) else {
                return self.descend_level(0, 0..count, output, first, before, op);
            };
            // Level 2 is done with, and its area is aligned where the output may not be.
            let (stage, store) = (self.work(2), Store::new(bypass));
            for step in steps(count, tile_len::<T>(STAGE_BYTES).min(self.capacity / 4)) {
                let staged = slice::from_raw_parts_mut(stage, step.len());
                self.descend_level(0, step.clone(), &staged.into_view(), 0, before, op);
                store.copy(stage, items.add(first + step.start), step.len());
            }
        }
    }

    /// Writes, from `first` on, the prefix after each of a level's `nodes`, which start with a pair.
    unsafe fn descend_level<O: Sink<Item = T>>(
        &self,
        level: u32,
        nodes: Range<usize>,
        output: &O,
        first: usize,
        before: Option<T>,
        op: &impl BinaryOp<T>,
    ) {
        let (count, pairs) = (nodes.len(), nodes.len() / 2);
        // SAFETY: the caller has host access to the output; there is a gap before each work area.
        unsafe {
            let (lefts, ends) =
                (self.lefts(level).add(nodes.start / 2), self.work(level + 1).add(nodes.start / 2));
            let mut done = 0;
            match before {
                _ if nodes.start > 0 => {}
                Some(before) => ends.sub(1).write(before),
                // With nothing before it, the first node is its own prefix.
                None => {
                    output.write(first, lefts.read());
                    if count == 1 {
                        return;
                    }
                    output.write(first + 1, ends.read());
                    done = 1;
                }
            }
            let bounds = slice::from_raw_parts(ends.add(done).sub(1), pairs - done + 1);
            let rest = slice::from_raw_parts(lefts.add(done), pairs - done);
            pair_down(bounds, rest, output, first + 2 * done, op);
            if count % 2 == 1 {
                output.write(
                    first + count - 1,
                    op.apply((bounds[pairs - done], lefts.add(pairs).read())),
                );
            }
        }
    }
}
