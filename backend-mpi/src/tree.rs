//! The combining order, from the totals of aligned blocks up.

use std::collections::BTreeMap;
use std::ops::Range;

use impel_core::Result;
use impel_core::prelude::*;

/// The longest aligned blocks of a power of two that cover a range. They grow, and then shrink.
pub fn blocks(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let level = (range.end - start).checked_ilog2()?.min(start.trailing_zeros());
        let block = start..start + (1 << level);
        start = block.end;
        Some(block)
    })
}

/// Where a range's blocks begin to shrink. From there, its own positions group items as the
/// sequence's do, so one seeded scan finishes it.
pub fn pivot(range: Range<usize>) -> usize {
    let is_first_half = |block: &Range<usize>| (block.start / block.len()).is_multiple_of(2);
    blocks(range.clone()).find(is_first_half).map_or(range.end, |block| block.start)
}

/// Combines on the rank's policy, since an operator may capture a device's memory.
pub struct Tree<'a, P, T, F> {
    local: &'a P,
    op: &'a F,
    /// By a block's length and then its start.
    totals: BTreeMap<(usize, usize), T>,
    /// What the items before a position come to.
    prefixes: BTreeMap<usize, T>,
}

impl<'a, P: ExecutionPolicy, T: Element, F: OpOn<P::System, (T, T), Output = T>> Tree<'a, P, T, F> {
    /// Takes the totals of blocks that leave no gap from the start of the sequence.
    pub fn new(
        (local, op): (&'a P, &'a F),
        init: Option<T>,
        leaves: impl Iterator<Item = (Range<usize>, T)>,
    ) -> Result<Self> {
        let totals = leaves.map(|(block, total)| ((block.len(), block.start), total)).collect();
        let mut tree =
            Self { local, op, totals, prefixes: init.map(|init| (0, init)).into_iter().collect() };
        (0..usize::BITS - 1).try_for_each(|level| tree.join_halves(1 << level)).map(|()| tree)
    }

    /// One call serves a whole level, however many ranks there are.
    fn join_halves(&mut self, half: usize) -> Result<()> {
        let (mut starts, mut halves) = (Vec::new(), Vec::new());
        for (&(_, start), &first) in self.totals.range((half, 0)..(2 * half, 0)) {
            if start % (2 * half) == 0
                && let Some(&second) = self.totals.get(&(half, start + half))
            {
                starts.push(start);
                halves.extend([first, second]);
            }
        }
        if starts.is_empty() {
            return Ok(());
        }
        let (halves, mut wholes) = (self.local.upload(&halves)?, self.local.vector(starts.len())?);
        let pairs = counting(0..halves.len()).map(op!(|at: usize| at / 2));
        self.local.reduce_by_key(pairs, &halves, discard(), &mut wholes, self.op.by_ref())?;
        self.totals.extend(starts.into_iter().map(|start| (2 * half, start)).zip(wholes.to_vec()?));
        Ok(())
    }

    /// What the initial value and the items before `end` come to. One of the blocks ends there.
    pub fn prefix(&mut self, end: usize) -> Result<Option<T>> {
        if end == 0 || self.prefixes.contains_key(&end) {
            return Ok(self.prefixes.get(&end).copied());
        }
        let len = 1 << end.trailing_zeros();
        let last = self.totals[&(len, end - len)];
        let prefix = match self.prefix(end - len)? {
            Some(earlier) => self.local.reduce(constant(last, 1), earlier, self.op.by_ref())?,
            None => last,
        };
        self.prefixes.insert(end, prefix);
        Ok(Some(prefix))
    }
}
