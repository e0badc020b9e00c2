use crate::{BinaryOp, Element};

/// The combining order above the tiles. It takes their totals in order and carries them as a
/// binary counter does, so it holds one block for each set bit of their count.
pub struct Carry<T> {
    init: Option<T>,
    count: usize,
    blocks: Vec<Block<T>>,
}

struct Block<T> {
    total: T,
    /// The prefix at the block's end.
    prefix: T,
}

impl<T: Element> Carry<T> {
    pub fn new(init: Option<T>) -> Self {
        Self { init, count: 0, blocks: Vec::new() }
    }

    /// How many totals it has taken.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The prefix after them.
    pub fn prefix(&self) -> Option<T> {
        self.blocks.last().map(|block| block.prefix).or(self.init)
    }

    /// # Safety
    /// See the module.
    pub unsafe fn push(&mut self, mut total: T, op: &impl BinaryOp<T>) {
        let merged = self.blocks.len() - self.count.trailing_ones() as usize;
        for block in self.blocks.drain(merged..).rev() {
            // SAFETY: the caller's promise.
            total = unsafe { op.apply((block.total, total)) };
        }
        // SAFETY: the caller's promise.
        let prefix = unsafe { extend(self.prefix(), total, op) };
        self.blocks.push(Block { total, prefix });
        self.count += 1;
    }
}

/// The prefix that ends after `next`.
///
/// # Safety
/// See the module.
#[inline]
pub(super) unsafe fn extend<T: Element>(prefix: Option<T>, next: T, op: &impl BinaryOp<T>) -> T {
    // SAFETY: the caller's promise.
    prefix.map_or(next, |prefix| unsafe { op.apply((prefix, next)) })
}
