//! The largest items, by Floyd and Rivest's method: a sorted sample gives a bar that few more than
//! those pass, and only they are sorted.

use super::sample::{against, at_most, picks, stride_for};
use crate::op::compose::{Mirrored, earlier_unless, tagged, ties};
use crate::op::order::by;
use crate::primitive::sort::MAX_SORTED_BYTES;
use crate::primitive::{Backend, check, elementwise};
use crate::view::{Borrowed, Lines, Sink, View, ViewExt, discard, gather};
use crate::{Element, Error, Op, Result, Vector};

/// Sorting fewer items than this takes no longer than sampling them.
const MIN_SAMPLED: usize = 1 << 14;
/// Shorter groups would not repay the call that finds their first items.
const MIN_GROUP_LEN: usize = 8;

pub fn top_k<B: Backend, T: Element, O: Sink<Item = T>>(
    backend: &B,
    input: &impl View<Item = T>,
    output: &O,
    less: impl Op<(T, T), Output = bool>,
) -> Result<()> {
    check::view(backend, input).and(check::view(backend, output))?;
    check::operator(backend, &less)?;
    let (k, limit) = (if O::ANY_LEN { 0 } else { output.len() }, input.len());
    if k > limit {
        let what = "the number of items that `top_k` is to take from its input";
        return Err(Error::LimitExceeded { what, found: k, limit });
    } else if k == 0 {
        return Ok(());
    }
    let greater = Mirrored(less);
    // SAFETY: checked above, and each vector holds at least `k` items.
    let finish = |backend: &B, mut items: Vector<T, B::System>| unsafe {
        backend.raw_sort_prefix(&items.slice_mut(..), output, &by(Borrowed(&greater)))
    };
    match backend.raw_as_one_call(|backend| shortlist(backend, input, k, &greater))? {
        Some(few) => finish(backend, few),
        None => backend
            .raw_as_one_call(|backend| finish(backend, elementwise::collect(backend, input)?)),
    }
}

/// Some items that include the first `k`, with those that tie in their order. Nothing, if they would
/// not be few or the sample misleads.
fn shortlist<B: Backend, T: Element>(
    backend: &B,
    input: &impl View<Item = T>,
    k: usize,
    greater: &impl Op<(T, T), Output = bool>,
) -> Result<Option<Vector<T, B::System>>> {
    let len = input.len();
    if len < MIN_SAMPLED || k > len / 4 {
        return Ok(None);
    }
    let stride = stride_for(len);
    let rank = at_most(k.div_ceil(stride));
    let mut sample =
        elementwise::collect(backend, &gather(Borrowed(input), picks(len / stride, len)))?;
    // SAFETY: the safe layer has checked the input, and each vector is written as far as it is read.
    unsafe {
        // Among so many groups few have two of the first items, so the first of each can stand for it.
        let groups = Lines { outer: 16 * rank, len: sample.len() / (16 * rank), inner: 1 };
        if const { size_of::<T>() <= MAX_SORTED_BYTES } && groups.len >= MIN_GROUP_LEN {
            let mut firsts = Vector::unwritten(backend, groups.outer)?;
            let (grouped, pick) =
                (sample.slice(..groups.items()), earlier_unless(Borrowed(greater)));
            backend.raw_reduce_along(&grouped, groups, &firsts.slice_mut(..), None, &pick)?;
            sample = firsts;
        }
        let mut best = Vector::unwritten(backend, rank + 1)?;
        backend.raw_sort_prefix(
            &sample.slice_mut(..),
            &best.slice_mut(..),
            &by(Borrowed(greater)),
        )?;
        let ahead = Borrowed(input).map(tagged(against(&best, rank, Borrowed(greater))));
        let level = Borrowed(input).map(tagged(against(&best, rank, ties(greater))));
        let mut few = Vector::unwritten(backend, at_most(rank) * stride)?;
        let mut count = backend.raw_partition(&ahead, &few.slice_mut(..), &discard())?;
        if count < k {
            count =
                k.min(count + backend.raw_partition(&level, &few.slice_mut(count..k), &discard())?);
        }
        let holds_all = (k..=few.len()).contains(&count);
        few.truncate(count);
        Ok(holds_all.then_some(few))
    }
}
