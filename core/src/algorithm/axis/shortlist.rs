//! A row's first few items lie in the few chunks whose own first items come first. One reduction finds
//! those, whatever the items are, and only they are sorted.
//!
//! Chunks are aligned in the whole array, so that they can be read in wide words. The ends of a row that
//! they leave are always on the list.

use super::{first_of_rows, placed};
use crate::op::compose::earlier_unless;
use crate::op::order::by;
use crate::ops::Less;
use crate::primitive::{Backend, elementwise};
use crate::view::{Borrowed, Divisor, Lines, View, ViewExt, Zip, counting, discard, gather};
use crate::{Element, IndexType, Op, Result, System, Vector, op};

const MIN_CHUNK_LEN: usize = 8;
/// Rows of up to this width are sorted whole, if that takes less time than a few more calls would.
const MAX_SORTED_WIDTH: usize = 2048;

pub struct Shortlist<S: System> {
    chunks: Chunks,
    kept: usize,
    /// For each row, the numbers of its chosen chunks in ascending order, so that ties keep theirs.
    chosen: Vector<u32, S>,
}

#[derive(Clone, Copy)]
struct Chunks {
    rows: Lines,
    /// A chunk has 2 to this power of items.
    bits: u32,
    per_row: usize,
}

impl Chunks {
    /// The number in the whole array of each row's chunks.
    fn of_rows(self) -> impl View<Item = usize> {
        let (width, bits, per_row) = (self.rows.len, self.bits, Divisor::new(self.per_row));
        counting(0..self.rows.outer * self.per_row).map(op!(|at: usize| {
            let (row, chunk) = per_row.divide(at);
            ((row * width + (1 << bits) - 1) >> bits) + chunk
        }))
    }
}

impl<S: System> Shortlist<S> {
    /// Nothing, if it would save no time.
    ///
    /// # Safety
    /// As for `Backend::raw_sort_rows`.
    pub unsafe fn new<T: Element>(
        backend: &impl Backend<System = S>,
        input: &impl View<Item = T>,
        rows: Lines,
        kept: usize,
        less: &impl Op<(T, T), Output = bool>,
    ) -> Result<Option<Self>> {
        // This makes a row's chunks about as many as the items of the chosen ones.
        let bits = (rows.len / kept).ilog2() / 2;
        let is_ragged = rows.len.trailing_zeros() < bits;
        let chunks = Chunks { rows, bits, per_row: (rows.len >> bits) - usize::from(is_ragged) };
        let is_quick = rows.len <= MAX_SORTED_WIDTH && input.len() < backend.raw_call_cost() / 4;
        if 1 << bits < MIN_CHUNK_LEN || is_quick || u32::try_from(chunks.per_row).is_err() {
            return Ok(None);
        }

        let all = Lines { outer: input.len() >> bits, len: 1 << bits, inner: 1 };
        // SAFETY: the input and the order have passed the checks, and each step writes all of its vector.
        unsafe {
            let mut firsts = Vector::unwritten(backend, all.outer)?;
            let (covered, pick) =
                (Borrowed(input).slice(..all.items()), earlier_unless(Borrowed(less)));
            backend.raw_reduce_along(&covered, all, &firsts.slice_mut(..), None, &pick)?;
            if is_ragged {
                firsts = elementwise::collect(backend, &gather(&firsts, chunks.of_rows()))?;
            }

            let mut ranked = Vector::<u32, _>::unwritten(backend, rows.outer * kept)?;
            let mut chosen = Vector::unwritten(backend, ranked.len())?;
            let numbers = Zip((discard(), ranked.slice_mut(..)));
            first_of_rows::<true, _, _>(
                backend,
                &firsts.slice(..),
                chunks.per_row,
                &numbers,
                kept,
                less,
            )?;
            backend.raw_sort_rows(
                &ranked.slice(..),
                kept,
                &chosen.slice_mut(..),
                kept,
                &by(Less),
            )?;
            Ok(Some(Self { chunks, kept, chosen }))
        }
    }

    /// How many items of each row it has.
    pub fn width(&self) -> usize {
        self.chunks.rows.len - self.left_out()
    }

    fn left_out(&self) -> usize {
        (self.chunks.per_row - self.kept) << self.chunks.bits
    }

    /// Where each of its items lies in the array.
    fn positions(&self) -> impl View<Item = usize> {
        let (Chunks { rows, bits, .. }, kept, chosen) = (self.chunks, self.kept, &self.chosen);
        let (width, left_out, listed) = (rows.len, self.left_out(), Divisor::new(self.width()));
        counting(0..rows.outer * self.width()).map(op!(|at: usize| {
            let ((row, rank), mask) = (listed.divide(at), (1usize << bits) - 1);
            let head = (row * width).wrapping_neg() & mask;
            let along = if rank < head {
                rank
            } else if (rank - head) >> bits < kept {
                let chunk = chosen[row * kept + ((rank - head) >> bits)] as usize;
                head + (chunk << bits) + ((rank - head) & mask)
            } else {
                rank + left_out
            };
            row * width + along
        }))
    }

    /// Its items with their positions in their rows, in the order in which they lie.
    pub fn items<V: View, I: IndexType>(&self, input: &V) -> impl View<Item = (V::Item, I)> {
        gather(placed(input, self.chunks.rows), self.positions())
    }
}
