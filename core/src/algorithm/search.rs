//! Comparisons of sequences, and questions about their order.

use crate::op::compose::{Mirrored, OnPair, Then};
use crate::ops::Min;
use crate::primitive::search::{find, find_unset};
use crate::primitive::{Backend, check, reduce};
use crate::view::rank::count_before;
use crate::view::{View, ViewExt, Zip, constant};
use crate::{Op, Result, op};

pub fn mismatch<A: View, B: View>(
    backend: &impl Backend,
    a: A,
    b: B,
    equal: impl Op<(A::Item, B::Item), Output = bool>,
) -> Result<Option<usize>> {
    check::view(backend, &a).and(check::view(backend, &b))?;
    let (common, differ_in_length) = (a.len().min(b.len()), a.len() != b.len());
    let pairs = Zip((a.slice(..common), b.slice(..common)));
    Ok(find_unset(backend, pairs.map(OnPair(equal)))?.or(differ_in_length.then_some(common)))
}

pub fn equal<A: View, B: View>(
    backend: &impl Backend,
    a: A,
    b: B,
    equal: impl Op<(A::Item, B::Item), Output = bool>,
) -> Result<bool> {
    check::view(backend, &a).and(check::view(backend, &b))?;
    Ok(a.len() == b.len() && mismatch(backend, a, b, equal)?.is_none())
}

pub fn is_partitioned(backend: &impl Backend, flags: impl View<Item = bool>) -> Result<bool> {
    Ok(find(backend, &flags.pairs().map(op!(|(a, b): (bool, bool)| !a && b)))?.is_none())
}

/// The length of the longest sorted prefix.
pub fn sorted_until<V: View>(
    backend: &impl Backend,
    input: V,
    less: impl Op<(V::Item, V::Item), Output = bool>,
) -> Result<usize> {
    let (len, falls) = (input.len(), input.pairs().map(OnPair(Mirrored(less))));
    Ok(find(backend, &falls)?.map_or(len, |at| at + 1))
}

pub fn partition_point<V: View>(
    backend: &impl Backend,
    sorted: V,
    pred: impl Op<(V::Item,), Output = bool>,
) -> Result<usize> {
    let goes_before = Then(op!(|item: V::Item, _: bool| item), pred);
    let point = count_before(sorted, constant(true, 1), goes_before);
    Ok(reduce::reduce(backend, &point, None, &Min)?.expect("there is one query"))
}
