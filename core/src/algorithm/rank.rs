use crate::backend::{BadIndex, Sequence, View, Visitor};
use crate::ir::{Builder, Node};
use crate::sealed::Sealed;
use crate::view::{Zip, constant};
use crate::{Element, Num, Op, Result, op};

/// The first position of a range, and the one after its last.
pub type Bounds = (usize, usize);

/// For each query, how many items of `sorted` go before it, by binary search within the bounds that
/// come with it. If `sorted` is out of order, the answer still lies within them.
pub struct Rank<S, Q, F> {
    pub sorted: S,
    pub queries: Q,
    /// Takes an item and a query.
    pub goes_before: F,
}

/// Searches all of `sorted` for each query.
pub fn count_before<S: View, Q: View>(
    sorted: S,
    queries: Q,
    goes_before: impl Op<(S::Item, Q::Item), Output = bool>,
) -> impl View<Item = usize> {
    let bounds = constant((0, sorted.len()), queries.len());
    Rank { sorted, queries: Zip((bounds, queries)), goes_before }
}

/// For each query, how many items of `sorted` are at most it.
pub fn count_at_most<T: Num>(
    sorted: impl View<Item = T>,
    queries: impl View<Item = T>,
) -> impl View<Item = usize> {
    count_before(sorted, queries, op!(|item: T, query: T| item <= query))
}

impl<S, Q, T: Element, F> Sequence for Rank<S, Q, F>
where
    S: Sequence,
    Q: Sequence<Item = (Bounds, T)>,
    F: Op<(S::Item, T), Output = bool>,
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

impl<S, Q, T: Element, F> View for Rank<S, Q, F>
where
    S: View,
    Q: View<Item = (Bounds, T)>,
    F: Op<(S::Item, T), Output = bool>,
{
    #[inline]
    unsafe fn read(&self, index: usize) -> Result<usize, BadIndex> {
        // SAFETY: the caller's promise; the search stays within `sorted`.
        unsafe {
            let ((begin, end), query) = self.queries.read(index)?;
            let goes_before = |at| Ok(self.goes_before.apply((self.sorted.read(at)?, query)));
            crate::host::partition_point(begin..end.min(self.sorted.len()), goes_before)
        }
    }
}
