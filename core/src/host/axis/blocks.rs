//! Cuts an array into blocks that stay in a thread's cache.

use std::ops::Range;

use super::walk::Grid;
use crate::Result;
use crate::error::BadIndex;
use crate::host::{SharedScratch, Workers};
use crate::view::Lines;

/// Some lines of an array, or the same stretch of each.
#[derive(Clone, Copy)]
pub struct Block {
    pub shape: Lines,
    /// Its first coordinates in the array.
    pub corner: [usize; 3],
    pub grid: Grid,
}

impl Block {
    #[inline]
    pub fn all_of(shape: Lines) -> Self {
        Self { shape, corner: [0; 3], grid: Grid::of(shape) }
    }

    /// Where an array of that shape has an item of the first of these lines. The others' follow it.
    pub fn lines_in(&self, shape: Lines, along: usize) -> usize {
        Grid::of(shape).at([self.corner[0], along, self.corner[2]]).first
    }
}

#[derive(Clone, Copy)]
pub struct Blocks {
    whole: Lines,
    /// That of all but the last in each direction. Its length is the whole line's or a power of two. It has
    /// several matrices only if it has them whole.
    pub shape: Lines,
}

impl Blocks {
    /// Blocks of about `items`, which are wider than `width` only if they have whole lines.
    pub fn new(whole: Lines, items: usize, width: usize) -> Self {
        if whole.items() <= items {
            return Self { whole, shape: whole };
        }
        let inner = whole.inner.min(width.max(items / whole.len).max(1));
        let fitting = (items / inner).max(4);
        let len = if whole.len <= fitting { whole.len } else { 1 << fitting.ilog2() };
        Self {
            whole,
            shape: Lines { outer: (items / (whole.len * whole.inner)).max(1), len, inner },
        }
    }

    /// How many whole blocks a line has, unless it is in only one.
    pub fn full_chunks(&self) -> usize {
        if self.shape.len < self.whole.len { self.whole.len / self.shape.len } else { 0 }
    }

    pub fn chunks(&self) -> usize {
        self.whole.len.div_ceil(self.shape.len)
    }

    fn across(&self) -> [usize; 2] {
        [self.whole.outer.div_ceil(self.shape.outer), self.whole.inner.div_ceil(self.shape.inner)]
    }

    /// Scratch of this length for each thread that `share` may use.
    pub fn scratch<T>(&self, workers: &impl Workers, len: usize) -> Result<SharedScratch<T>> {
        let [outer, inner] = self.across();
        SharedScratch::new(
            workers.scratch(),
            workers.threads().min(outer * self.chunks() * inner),
            len,
        )
    }

    /// Runs `task` on the blocks of these chunks of the lines, with the chunk's number and the thread's. The
    /// chunk after the last is empty.
    pub fn share(
        &self,
        workers: &impl Workers,
        chunks: Range<usize>,
        task: &(dyn Fn(Block, usize, usize) -> Result<(), BadIndex> + Sync),
    ) -> Result<()> {
        let ([outer, inner], Self { whole, shape }) = (self.across(), *self);
        workers.share_tasks(workers.threads(), outer * chunks.len() * inner, &|index, thread| {
            let (matrix, chunk) =
                (index / inner / chunks.len(), chunks.start + index / inner % chunks.len());
            let corner = [matrix * shape.outer, chunk * shape.len, index % inner * shape.inner];
            let shape = Lines {
                outer: shape.outer.min(whole.outer - corner[0]),
                len: shape.len.min(whole.len - corner[1]),
                inner: shape.inner.min(whole.inner - corner[2]),
            };
            task(Block { shape, corner, grid: Grid::of(whole).at(corner) }, chunk, thread)
        })
    }
}
