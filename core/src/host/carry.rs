/// The combining order above the tiles. It takes their totals in order and carries them as a
/// binary counter does, so it holds one block for each set bit of their count.
pub struct Carry<T> {
    init: Option<T>,
    count: usize,
    blocks: Vec<Subtree<T>>,
}

struct Subtree<T> {
    total: T,
    /// The prefix at the block's end.
    prefix: T,
}

impl<T: Copy> Carry<T> {
    pub fn new(init: Option<T>) -> Self {
        Self { init, count: 0, blocks: Vec::new() }
    }

    /// How many totals it has taken.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The prefix after them.
    pub fn prefix(&self) -> Option<T> {
        self.prefix_of(self.blocks.len())
    }

    /// The prefix that it would have after taking `total`.
    pub fn prefix_with(&self, total: T, combine: &dyn Fn(T, T) -> T) -> T {
        self.next_block(total, combine).1.prefix
    }

    pub fn push(&mut self, total: T, combine: &dyn Fn(T, T) -> T) {
        let (kept, block) = self.next_block(total, combine);
        self.blocks.truncate(kept);
        self.blocks.push(block);
        self.count += 1;
    }

    fn prefix_of(&self, blocks: usize) -> Option<T> {
        self.blocks[..blocks].last().map(|block| block.prefix).or(self.init)
    }

    /// The block that `total` completes, and how many stay before it.
    fn next_block(&self, total: T, combine: &dyn Fn(T, T) -> T) -> (usize, Subtree<T>) {
        let kept = self.blocks.len() - self.count.trailing_ones() as usize;
        let total =
            self.blocks[kept..].iter().rfold(total, |later, block| combine(block.total, later));
        let prefix = self.prefix_of(kept).map_or(total, |before| combine(before, total));
        (kept, Subtree { total, prefix })
    }
}
