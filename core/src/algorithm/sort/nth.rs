//! One item of the sorted order. A sorted sample gives two bars that it very likely lies between or ties with, and
//! only the few items between them are sorted.

use super::sample::{against, at_most, picks, stride_for};
use crate::error::BadIndex;
use crate::op::compose::{Both, Mirrored, Then, tagged, ties};
use crate::op::order::by;
use crate::primitive::sort::{MAX_SORTED_BYTES, Whole, sort};
use crate::primitive::{Backend, check, elementwise, search};
use crate::view::{Borrowed, View, ViewExt, discard, gather};
use crate::{Element, Op, Result, Vector, op};

/// With fewer, most of the items would lie between the bars.
const MIN_SAMPLED: usize = 1 << 12;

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
        if const { size_of::<T>() <= MAX_SORTED_BYTES }
            && is_long
            && let Some(found) = by_sample(backend, input, n, less)?
        {
            return Ok(found);
        }
        by_sort(backend, elementwise::collect(backend, input)?, n, less)
    })
}

fn by_sort<B: Backend, T: Element>(
    backend: &B,
    mut items: Vector<T, B::System>,
    n: usize,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<T> {
    sort(backend, &items.slice_mut(..), &Whole, &by(Borrowed(less)))?;
    items.get(n)
}

/// Nothing, if the sample misleads.
fn by_sample<T: Element>(
    backend: &impl Backend,
    input: &impl View<Item = T>,
    n: usize,
    less: &impl Op<(T, T), Output = bool>,
) -> Result<Option<T>> {
    let (len, stride) = (input.len(), stride_for(input.len()));
    let mut sample =
        elementwise::collect(backend, &gather(Borrowed(input), picks(len / stride, len)))?;
    sort(backend, &sample.slice_mut(..), &Whole, &by(Borrowed(less)))?;

    // Four standard deviations to each side. Past an end of the sample there is no bar.
    let spread = 2 * sample.len().isqrt() + 2;
    let (middle, last) = (n / stride, sample.len() - 1);
    let (low, high) = (middle.saturating_sub(spread), last.min(middle + spread));
    let (has_low, has_high) = (low > 0, high < last);
    let (is_over, is_under) = (
        |bar| against(&sample, bar, Mirrored(Borrowed(less))),
        |bar| against(&sample, bar, Borrowed(less)),
    );
    let up_to_low =
        if has_low { len - search::count(backend, &Borrowed(input).map(is_over(low)))? } else { 0 };

    if n >= up_to_low {
        let is_between = Then(
            Both(is_over(low), is_under(high)),
            op!(|(over, under): (bool, bool)| (over | !has_low) & (under | !has_high)),
        );
        let room = at_most(2 * spread) * stride;
        let (few, count) = first_few(backend, input, is_between, room)?;
        if n - up_to_low < count {
            return (count <= room).then(|| by_sort(backend, few, n - up_to_low, less)).transpose();
        }
    }

    // Items that tie keep their order, so they need no sort.
    let bar = if n < up_to_low { low } else { high };
    let before = search::count(backend, &Borrowed(input).map(is_under(bar)))?;
    let Some(rank) = n.checked_sub(before) else { return Ok(None) };
    let (tied, count) = first_few(backend, input, against(&sample, bar, ties(less)), rank + 1)?;
    (rank < count).then(|| tied.get(rank)).transpose()
}

/// As many of the items that pass as there is room for, and how many pass.
fn first_few<B: Backend, T: Element>(
    backend: &B,
    input: &impl View<Item = T>,
    passes: impl Op<(T,), Output = bool>,
    room: usize,
) -> Result<(Vector<T, B::System>, usize)> {
    // SAFETY: the safe layer has checked the input, and the vector keeps only what is written.
    unsafe {
        let (items, mut few) =
            (Borrowed(input).map(tagged(passes)), Vector::unwritten(backend, room)?);
        let count = backend.raw_partition(&items, &few.slice_mut(..), &discard())?;
        few.truncate(count);
        Ok((few, count))
    }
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
        let stride = stride_for(LEN);
        let picks = elementwise::collect(&Seq, &picks(LEN / stride, LEN))?;
        // The other items lie above the bars, between them, or below.
        for rest in [LEN, LEN / 2, 0] {
            let mut items = Vec::from_iter((0..LEN).map(|at| rest + at % 7));
            (0..).zip(picks.as_slice()).for_each(|(rank, &at)| items[at] = rank * stride);
            assert!(by_sample(&Seq, &(&items).into_view(), LEN / 2, &Less)?.is_none());
            let found = nth_smallest(&Seq, &(&items).into_view(), LEN / 2, &Less)?;
            assert_eq!(found, *items.select_nth_unstable(LEN / 2).1);
        }
        Ok(())
    }
}
