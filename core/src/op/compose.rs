//! Operators made of others, which serve placeholder expressions and derived algorithms.

use std::marker::PhantomData;

use super::order::Radix;
use super::{Borrowed, holds};
use crate::element::DeviceValue;
use crate::sealed::Sealed;
use crate::trace::{Builder, Member, Sym};
use crate::{Element, Num, Op, op};

/// The second, of the result of the first.
#[derive(Clone, Copy)]
pub struct Then<F, G>(pub F, pub G);

impl<A, F: Op<A>, G: Op<(F::Output,)>> Op<A> for Then<F, G> {
    holds!(0, 1);
    type Output = G::Output;

    #[inline(always)]
    unsafe fn apply(&self, arguments: A) -> G::Output {
        // SAFETY: the caller can address our captures, and the parts' are among them.
        unsafe { self.1.apply((self.0.apply(arguments),)) }
    }

    fn trace(&self, builder: &Builder, arguments: Sym<A>) -> Sym<G::Output> {
        let first = self.0.trace(builder, arguments);
        self.1.trace(builder, builder.tuple(&[first.erase()]))
    }
}

/// The results of two operators on the same arguments.
#[derive(Clone, Copy)]
pub struct Both<F, G>(pub F, pub G);

impl<A: Copy, F: Op<A>, G: Op<A>> Op<A> for Both<F, G> {
    holds!(0, 1);
    type Output = (F::Output, G::Output);

    #[inline(always)]
    unsafe fn apply(&self, arguments: A) -> Self::Output {
        // SAFETY: the caller can address our captures, and the parts' are among them.
        unsafe { (self.0.apply(arguments), self.1.apply(arguments)) }
    }

    fn trace(&self, builder: &Builder, arguments: Sym<A>) -> Sym<Self::Output> {
        let first = self.0.trace(builder, arguments);
        builder.tuple(&[first.erase(), self.1.trace(builder, arguments).erase()])
    }
}

/// An operator on two arguments, given them as one pair.
#[derive(Clone, Copy)]
pub struct OnPair<F>(pub F);

impl<A: DeviceValue, B: DeviceValue, F: Op<(A, B)>> Op<((A, B),)> for OnPair<F> {
    holds!(0);
    type Output = F::Output;

    #[inline(always)]
    unsafe fn apply(&self, (pair,): ((A, B),)) -> F::Output {
        // SAFETY: the caller can address our captures, which are the inner operator's.
        unsafe { self.0.apply(pair) }
    }

    fn trace(&self, builder: &Builder, only: Sym<((A, B),)>) -> Sym<F::Output> {
        self.0.trace(builder, builder.member(only, Member::Nth(0)))
    }
}

/// An operator with its two arguments swapped.
pub struct Mirrored<F>(pub F);

impl<T: Element, F: Op<(T, T)>> Op<(T, T)> for Mirrored<F> {
    holds!(0);
    const RADIX: Option<Radix> = match F::RADIX {
        Some(radix) => Some(Radix { descending: !radix.descending, ..radix }),
        None => None,
    };
    type Output = F::Output;

    #[inline(always)]
    fn order_bits(pair: (T, T)) -> u128 {
        F::order_bits(pair)
    }

    #[inline(always)]
    unsafe fn apply(&self, (a, b): (T, T)) -> F::Output {
        // SAFETY: the caller can address our captures, which are the inner operator's.
        unsafe { self.0.apply((b, a)) }
    }

    fn trace(&self, builder: &Builder, pair: Sym<(T, T)>) -> Sym<F::Output> {
        let (a, b) = builder.pair(pair);
        self.0.trace(builder, builder.tuple(&[b.erase(), a.erase()]))
    }
}

/// Given `(skips, instead, pair)`, gives `instead` if `skips`, and otherwise calls the operator.
pub struct Unless<F>(pub F);

type Guarded<R, T> = ((bool, R, (T, T)),);

impl<R: Element, T: Element, F: Op<(T, T), Output = R>> Op<Guarded<R, T>> for Unless<F> {
    holds!(0);
    type Output = R;

    #[inline(always)]
    unsafe fn apply(&self, ((skips, instead, pair),): Guarded<R, T>) -> R {
        // SAFETY: the caller can address our captures, which are the inner operator's.
        if skips { instead } else { unsafe { self.0.apply(pair) } }
    }

    fn trace(&self, builder: &Builder, only: Sym<Guarded<R, T>>) -> Sym<R> {
        let parts: Sym<(bool, R, (T, T))> = builder.member(only, Member::Nth(0));
        let (skips, result) = (builder.member(parts, Member::Nth(0)), builder.begin_if());
        builder.begin_else(result, builder.member(parts, Member::Nth(1)));
        let called = self.0.trace(builder, builder.member(parts, Member::Nth(2)));
        builder.end_if(skips, result, called)
    }
}

/// `(pred(x), x)`.
pub fn tagged<T: Element>(pred: impl Op<(T,), Output = bool>) -> impl Op<(T,), Output = (bool, T)> {
    Both(pred, identity())
}

pub fn identity<T: Element>() -> impl Op<(T,), Output = T> {
    op!(|x: T| x)
}

pub fn first<A: Element, B: Element>() -> impl Op<((A, B),), Output = A> {
    op!(|pair: (A, B)| pair.0)
}

pub fn second<A: Element, B: Element>() -> impl Op<((A, B),), Output = B> {
    op!(|pair: (A, B)| pair.1)
}

/// Whether neither of two items goes before the other.
pub fn ties<T: Element>(less: &impl Op<(T, T), Output = bool>) -> impl Op<(T, T), Output = bool> {
    let both_ways = Both(Borrowed(less), Mirrored(Borrowed(less)));
    Then(both_ways, op!(|(is_less, is_greater): (bool, bool)| !is_less && !is_greater))
}

/// Of two items, the earlier, unless the later goes before it.
pub fn earlier_unless<T: Element>(
    less: impl Op<(T, T), Output = bool>,
) -> impl Op<(T, T), Output = T> {
    let compared = Both(Mirrored(less), op!(|earlier: T, later: T| (earlier, later)));
    Then(compared, op!(|(overtakes, pair): (bool, (T, T))| if overtakes { pair.1 } else { pair.0 }))
}

pub fn not() -> impl Op<(bool,), Output = bool> {
    op!(|flag: bool| !flag)
}

/// Given `(is_empty, total)`, gives `init` or `op(init, total)`.
pub fn seeded<T: Element>(
    init: T,
    op: impl Op<(T, T), Output = T>,
) -> impl Op<((bool, T),), Output = T> {
    Then(op!(|(is_empty, total): (bool, T)| (is_empty, init, (init, total))), Unless(op))
}

/// `x as U`, between integers or to `f64`.
pub struct Cast<U>(PhantomData<U>);

pub fn cast<U>() -> Cast<U> {
    Cast(PhantomData)
}

impl<T: Num, U: Num> Op<(T,)> for Cast<U> {
    const SEALED: Sealed = Sealed;
    type Output = U;

    #[inline(always)]
    unsafe fn apply(&self, (x,): (T,)) -> U {
        x.cast()
    }

    fn trace(&self, builder: &Builder, only: Sym<(T,)>) -> Sym<U> {
        builder.cast::<T, _>(builder.member(only, Member::Nth(0)))
    }
}
