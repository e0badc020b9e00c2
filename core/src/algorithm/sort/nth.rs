//! One item of the sorted order, by Floyd and Rivest's method: a sorted sample gives two bars that it very
//! likely lies between, and only the items between them are sorted. Positions break ties, so those are few
//! whatever the input is.

use super::top_k::{at_most, one_from_each};
use crate::error::BadIndex;
use crate::op::compose::{Both, OnPair, Then, second};
use crate::op::order::{By, by};
use crate::primitive::sort::{MAX_SORTED_BYTES, Whole, sort};
use crate::primitive::{Backend, check, elementwise, search};
use crate::view::{Borrowed, View, ViewExt, discard, gather};
use crate::{Element, Op, Result, Vector, op};

/// With fewer, most of the items would lie between the bars.
const MIN_SAMPLED: usize = 1 << 12;

type Placed<T> = (usize, T);

pub fn nth_smallest<T: Element>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    n: usize,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<T> {
    check::view(backend, input).and(check::operator(backend, less))?;
    BadIndex::check(n, input.len())?;
    backend.raw_as_one_call(|backend| {
        let is_long = input.len() >= MIN_SAMPLED.max(backend.raw_call_cost() / 4);
        let (mut items, rank) = if const { size_of::<T>() <= MAX_SORTED_BYTES }
            && is_long
            && let Some(few) = between_bars(backend, input, n, less)?
        {
            few
        } else {
            (elementwise::collect(backend, input)?, n)
        };
        sort(backend, &items.slice_mut(..), &Whole, &by(Borrowed(less)))?;
        items.get(rank)
    })
}

/// Some items in their order, and the rank among them of the one that is wanted.
type Candidates<T, S> = (Vector<T, S>, usize);

/// Nothing, if the sample misleads.
fn between_bars<B: Backend, T: Element>(
    backend: &B,
    input: &impl View<Item = T>,
    n: usize,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<Option<Candidates<T, B::System>>> {
    let (placed, stride) = (|| Borrowed(input).enumerate(), stride_for(input.len()));
    let mut sample =
        elementwise::collect(backend, &gather(placed(), one_from_each(stride, input.len())))?;
    sort(backend, &sample.slice_mut(..), &Whole, &By(second(), Borrowed(less)))?;

    // Four standard deviations to each side. Past an end of the sample there is no bar.
    let spread = 2 * sample.len().isqrt() + 2;
    let (low, high) = ((n / stride).saturating_sub(spread), n / stride + spread);
    let (has_low, has_high) = (low > 0, high < sample.len());
    let (low, high) = (sample.get(low)?, sample.get(high.min(sample.len() - 1))?);
    let below =
        if has_low { search::count(backend, &placed().map(goes_before(low, less)))? } else { 0 };

    let sides = Both(goes_before(low, less), goes_before(high, less));
    let is_between = Then(
        sides,
        op!(|(under_low, under_high): (bool, bool)| !(has_low & under_low)
            & (!has_high | under_high)),
    );
    // SAFETY: the safe layer has checked the input, and the vector is read only as far as it is written.
    unsafe {
        let mut few = Vector::unwritten(backend, at_most(2 * spread) * stride)?;
        let count = backend.raw_partition(
            &placed().map(Both(is_between, second())),
            &few.slice_mut(..),
            &discard(),
        )?;
        let holds_it = count <= few.len() && (below..below + count).contains(&n);
        few.truncate(count);
        Ok(holds_it.then(|| (few, n - below)))
    }
}

/// About twice the cube root, which leaves little to sort at either step.
fn stride_for(len: usize) -> usize {
    2 << (len.ilog2() / 3)
}

/// Whether a stable sort puts an item before the bar.
fn goes_before<T: Element>(
    (bar_at, bar): Placed<T>,
    less: &impl Op<(T, T), Output = bool>,
) -> impl Op<(Placed<T>,), Output = bool> {
    let operands = op!(|(at, item): Placed<T>| if at < bar_at { (bar, item) } else { (item, bar) });
    let compared =
        Both(Then(operands, OnPair(Borrowed(less))), op!(|(at, _): Placed<T>| at < bar_at));
    Then(compared, op!(|(is_less, is_earlier): (bool, bool)| is_less != is_earlier))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seq;
    use crate::ops::Less;
    use crate::view::IntoView;

    #[test]
    fn a_sample_that_misleads_changes_no_result() -> Result<()> {
        const LEN: usize = 1 << 15;
        let picks = elementwise::collect(&Seq, &one_from_each(stride_for(LEN), LEN))?;
        // Too few items lie between the bars, or too many.
        for (rest, n) in [(LEN, LEN / 2), (LEN / 2, LEN / 2)] {
            let mut items = Vec::from_iter((0..LEN).map(|at| rest + at % 7));
            (0..).zip(picks.as_slice()).for_each(|(rank, &at)| items[at] = rank * stride_for(LEN));
            assert!(between_bars(&Seq, &(&items).into_view(), n, &Less)?.is_none());
            let found = nth_smallest(&Seq, &(&items).into_view(), n, &Less)?;
            assert_eq!(found, *items.select_nth_unstable(n).1);
        }
        Ok(())
    }
}
