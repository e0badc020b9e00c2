//! Runs a step on each item, as a copy, so that every backend has it.
//!
//! On the host, reading a [`Stepped`] takes the step on the item where it lies, and the sink does nothing.
//! In a kernel the step gives a changed item, and the sink stores the parts that may have changed.

use std::marker::PhantomData;

use impel_ir::Node;

use super::{Sequence, Sink, View, Zip};
use crate::element::DeviceValue;
use crate::error::BadIndex;
use crate::memory::Visitor;
use crate::op::holds;
use crate::trace::{Builder, Member, Sym};
use crate::{Body, Op, Result};

pub trait Step<V: View>: Sync {
    /// # Safety
    /// The host can address the items and the captures, and nothing else uses this item.
    unsafe fn run(&self, items: &V, index: usize) -> Result<(), BadIndex>;

    fn visit(&self, visitor: &mut impl Visitor);

    fn check(&self) -> Result<()>;

    /// Changes the item in a variable.
    fn trace(&self, builder: &Builder, item: Sym<V::Item>);
}

/// Hands the item to a body, whose borrows last for `'a`.
pub struct Lending<'a, S, F>(pub F, pub PhantomData<fn(&'a S)>);

impl<'a, S, V: View, F: Body<S, V::Lent<'a>>> Step<V> for Lending<'a, S, F> {
    #[inline(always)]
    unsafe fn run(&self, items: &V, index: usize) -> Result<(), BadIndex> {
        // SAFETY: the caller gives us the item, which is lent only this once.
        unsafe { items.lend(index).map(|item| self.0.call_on(item)) }
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn trace(&self, builder: &Builder, item: Sym<V::Item>) {
        let lent = builder.lend::<_, V::Lent<'a>>(item);
        self.0.trace(builder, builder.tuple(&[lent.erase()]));
    }
}

/// Replaces the second of a pair with an operator's result on both.
pub struct Replacing<F>(pub F);

impl<V: View, D: View + Sink, F> Step<Zip<(V, D)>> for Replacing<F>
where
    F: Op<(V::Item, D::Item), Output = D::Item>,
{
    #[inline(always)]
    unsafe fn run(&self, pairs: &Zip<(V, D)>, index: usize) -> Result<(), BadIndex> {
        // SAFETY: the caller gives us the item, and can address the captures.
        unsafe { pairs.0.1.write(index, self.0.apply(pairs.read(index)?)) };
        Ok(())
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn trace(&self, builder: &Builder, pair: Sym<(V::Item, D::Item)>) {
        let result = self.0.trace(builder, builder.read(pair));
        builder.assign(builder.member(pair, Member::Nth(1)), result);
    }
}

pub struct Stepped<V, F> {
    pub items: V,
    pub step: F,
}

impl<V: View, F: Step<V>> Sequence for Stepped<V, F> {
    holds!(items, step);
    super::in_step_with!(items);
    type Item = V::Item;

    fn trace(&self, builder: &Builder) -> Node {
        let inner = Box::new(self.items.trace(builder));
        let op = builder.function(<(V::Item,)>::ty(), &|only| {
            let item = builder.variable(builder.member(only, Member::Nth(0)));
            self.step.trace(builder, item);
            item.erase()
        });
        Node::Map { inner, op }
    }
}

impl<V: View, F: Step<V>> View for Stepped<V, F> {
    super::lent_by_value!();

    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<V::Item, BadIndex> {
        // SAFETY: a copy reads each item once, on one thread; zero bytes are a valid element.
        unsafe { self.step.run(&self.items, index).map(|()| std::mem::zeroed()) }
    }
}

pub struct DeviceOnly<O>(pub O);

impl<O: Sink> Sequence for DeviceOnly<O> {
    holds!(0);
    super::in_step_with!(0);
    const ANY_LEN: bool = O::ANY_LEN;
    type Item = O::Item;

    fn trace(&self, builder: &Builder) -> Node {
        self.0.trace(builder)
    }
}

impl<O: Sink> Sink for DeviceOnly<O> {
    const ATOMIC: bool = false;
    super::spare_like!(O);

    #[inline(always)]
    unsafe fn write(&self, _: usize, _: O::Item) {}

    unsafe fn write_atomic(&self, _: usize, _: O::Item) {}
}
