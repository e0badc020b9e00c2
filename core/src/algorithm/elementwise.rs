use crate::op::compose::{Then, Unless, tagged};
use crate::primitive::Backend;
use crate::primitive::elementwise::{copy, update};
use crate::view::{Borrowed, Sink, View, ViewExt, Zip, with_previous};
use crate::{BinaryOp, Element, Error, Op, Result, op};

pub fn swap<A: View + Sink, B: View<Item = A::Item> + Sink>(
    backend: &impl Backend,
    a: A,
    b: B,
) -> Result<()> {
    a.check().and(b.check())?;
    Error::unless_same_len("the second range", a.len(), b.len())?;
    update(backend, &Zip((a, b)), &op!(|(a, b): (A::Item, A::Item)| (b, a)))
}

pub fn reverse<D: View + Sink>(backend: &impl Backend, data: &D) -> Result<()> {
    data.check()?;
    let half = data.len() / 2;
    swap(backend, Borrowed(data).slice(..half), Borrowed(data).rev().slice(..half))
}

pub fn replace_if<D: View + Sink>(
    backend: &impl Backend,
    data: &D,
    new: D::Item,
    pred: impl Op<(D::Item,), Output = bool>,
) -> Result<()> {
    let choose = op!(|(is_hit, old): (bool, D::Item)| if is_hit { new } else { old });
    update(backend, data, &Then(tagged(pred), choose))
}

pub fn adjacent_difference<T: Element>(
    backend: &impl Backend,
    input: impl View<Item = T>,
    output: &impl Sink<Item = T>,
    op: impl BinaryOp<T>,
) -> Result<()> {
    let guard = op!(|(previous, item, is_first): (T, T, bool)| (is_first, item, (item, previous)));
    copy(backend, &with_previous(input).map(Then(guard, Unless(op))), output)
}
