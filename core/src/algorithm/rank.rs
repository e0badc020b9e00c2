use crate::backend::{BadIndex, Sequence, View, Visitor};
use crate::ir::{Builder, Node};
use crate::sealed::Sealed;
use crate::{Num, Op, Result, op};

/// For each query, how many items of `sorted` go before it, by binary search. If `sorted` is out
/// of order, the answer is still no more than its length.
pub struct Rank<S, Q, F> {
    pub sorted: S,
    pub queries: Q,
    /// Takes an item and a query.
    pub goes_before: F,
}

/// For each query, how many items of `sorted` are at most it.
pub fn count_at_most<T: Num>(
    sorted: impl View<Item = T>,
    queries: impl View<Item = T>,
) -> impl View<Item = usize> {
    Rank { sorted, queries, goes_before: op!(|item: T, query: T| item <= query) }
}

impl<S: Sequence, Q: Sequence, F: Op<(S::Item, Q::Item), Output = bool>> Sequence
    for Rank<S, Q, F>
{
    const SEALED: Sealed = Sealed;
    type Item = usize;

    #[inline]
    fn len(&self) -> usize {
        self.queries.len()
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.sorted.visit(visitor);
        self.queries.visit(visitor);
        self.goes_before.visit(visitor);
        visitor.value(&self.sorted.len());
    }

    fn check(&self) -> Result<()> {
        self.sorted.check().and(self.queries.check()).and(self.goes_before.check())
    }

    #[inline]
    fn prefetch(&self, first: usize, count: usize) {
        self.queries.prefetch(first, count);
    }

    fn trace(&self, builder: &Builder) -> Node {
        Node::Rank {
            sorted: Box::new(self.sorted.trace(builder)),
            queries: Box::new(self.queries.trace(builder)),
            goes_before: builder.operator(&self.goes_before),
            sorted_len: builder.param::<usize>(),
        }
    }
}

impl<S: View, Q: View, F: Op<(S::Item, Q::Item), Output = bool>> View for Rank<S, Q, F> {
    #[inline]
    unsafe fn read(&self, index: usize) -> Result<usize, BadIndex> {
        // SAFETY: the caller's promise; the search stays within `sorted`.
        unsafe {
            let query = self.queries.read(index)?;
            let goes_before = |at| Ok(self.goes_before.apply((self.sorted.read(at)?, query)));
            crate::host::partition_point(0..self.sorted.len(), goes_before)
        }
    }
}
