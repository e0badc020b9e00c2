//! The least and greatest items, with their positions.

use crate::memory::Visitor;
use crate::op::compose::{Both, OnPair, Then};
use crate::op::named::binary_operator;
use crate::primitive::{Backend, reduce};
use crate::sealed::Sealed;
use crate::trace::{Builder, Member, Sym};
use crate::view::{Borrowed, View, ViewExt};
use crate::{Element, Op, Ordered, Result, op};

type Placed<T> = (usize, T);

binary_operator! {
    /// `Less` with NaNs first, so that a search for the greatest passes over them.
    LessOrNan: [Ordered] -> bool,
    |a, b| a.__precedes::<false>(b),
    |builder| builder.precedes(a, b, false)
}

/// The later of two items only if it beats the earlier, by an operator that means "less".
struct Pick<F, const GREATEST: bool>(F);

impl<T: Element, F, const GREATEST: bool> Op<(Placed<T>, Placed<T>)> for Pick<F, GREATEST>
where
    F: Op<(T, T), Output = bool>,
{
    const SEALED: Sealed = Sealed;
    type Output = Placed<T>;

    #[inline(always)]
    unsafe fn apply(&self, (earlier, later): (Placed<T>, Placed<T>)) -> Placed<T> {
        let pair = if GREATEST { (earlier.1, later.1) } else { (later.1, earlier.1) };
        // SAFETY: the caller can address our captures, which are the comparator's.
        if unsafe { self.0.apply(pair) } { later } else { earlier }
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn trace(&self, builder: &Builder, both: Sym<(Placed<T>, Placed<T>)>) -> Sym<Placed<T>> {
        let (earlier, later) = builder.pair(both);
        let pair = if GREATEST { [earlier, later] } else { [later, earlier] };
        let pair = pair.map(|placed| builder.member::<_, T>(placed, Member::Nth(1)).erase());
        builder.select(self.0.trace(builder, builder.tuple(&pair)), later, earlier)
    }
}

pub fn extreme<const GREATEST: bool, V: View>(
    backend: &impl Backend,
    input: V,
    less: impl Op<(V::Item, V::Item), Output = bool>,
) -> Result<Option<Placed<V::Item>>> {
    reduce::reduce(backend, &input.enumerate(), None, &Pick::<_, GREATEST>(less))
}

pub fn both_extremes<T: Element>(
    backend: &impl Backend,
    input: impl View<Item = T>,
    less_for_least: &impl Op<(T, T), Output = bool>,
    less_for_greatest: &impl Op<(T, T), Output = bool>,
) -> Result<Option<(Placed<T>, Placed<T>)>> {
    type Two<T> = (Placed<T>, Placed<T>);
    let least = OnPair(Pick::<_, false>(Borrowed(less_for_least)));
    let greatest = OnPair(Pick::<_, true>(Borrowed(less_for_greatest)));
    let pick = Both(
        Then(op!(|a: Two<T>, b: Two<T>| (a.0, b.0)), least),
        Then(op!(|a: Two<T>, b: Two<T>| (a.1, b.1)), greatest),
    );
    reduce::reduce(backend, &input.enumerate().map(op!(|x: Placed<T>| (x, x))), None, &pick)
}
