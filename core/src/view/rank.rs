use std::hint::select_unpredictable;
use std::ops::Range;

use impel_ir::Node;

use super::{Sequence, View, Zip, constant};
use crate::error::BadIndex;
use crate::op::trace_function;
use crate::trace::Builder;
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
    crate::op::holds!(sorted, queries, goes_before; |it| it.sorted.len());
    super::in_step_with!(queries);
    type Item = usize;

    fn trace(&self, builder: &Builder) -> Node {
        Node::Rank {
            sorted: Box::new(self.sorted.trace(builder)),
            queries: Box::new(self.queries.trace(builder)),
            goes_before: trace_function(builder, &self.goes_before),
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
    super::lent_by_value!();

    #[inline]
    unsafe fn read(&self, index: usize) -> Result<usize, BadIndex> {
        // SAFETY: the caller's index is that of a query; the search stays within `sorted`.
        unsafe {
            let ((begin, end), query) = self.queries.read(index)?;
            let goes_before = |at| Ok(self.goes_before.apply((self.sorted.read(at)?, query)));
            partition_point(begin..end.min(self.sorted.len()), goes_before)
        }
    }
}

/// The first position of `range` for which `is_before` is false, if it is true up to there.
///
/// The number of steps depends on the length alone, so the processor runs on into the next search while
/// this one waits for memory.
#[inline]
pub fn partition_point(
    range: Range<usize>,
    is_before: impl Fn(usize) -> Result<bool, BadIndex>,
) -> Result<usize, BadIndex> {
    let (mut first, mut answers) = (range.start, range.len().saturating_add(1));
    while answers > 1 {
        let half = answers / 2;
        first = select_unpredictable(is_before(first + half - 1)?, first + half, first);
        answers -= half;
    }
    Ok(first)
}
