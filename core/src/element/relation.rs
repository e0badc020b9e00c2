//! How a type's `==`, `<` and `cmp` work, so that a device can do the same.

use std::any::Any;
use std::cmp::Ordering;
use std::num::Wrapping;

use impel_ir::BinOp;

use super::for_each_tuple;

/// Stand for the standard library's traits.
pub mod which {
    pub struct PartialEq;
    pub struct PartialOrd;
    pub struct Ord;
}

/// The outcome of a comparison is an `Ordering` as a number, or this where it is `None` or only "not equal".
pub(crate) const UNORDERED: i8 = 2;

pub enum Relation {
    /// As the derives have it, all the way down.
    Structural,
    /// The same at the top, with these for an array's items, or for each field of every variant.
    Parts(Vec<Relation>),
    /// By a field-less enum's discriminants, but for these pairs, which have these outcomes.
    Except(Vec<(u128, u128, i8)>),
    /// By device code, in the form that the tracer gives it.
    Own(Box<dyn Any>),
}

impl Relation {
    pub fn of_parts(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = Vec::from_iter(parts);
        if parts.iter().all(|it| matches!(it, Self::Structural)) {
            Self::Structural
        } else {
            Self::Parts(parts)
        }
    }

    pub(crate) fn part(&self, index: usize) -> &Self {
        if let Self::Parts(parts) = self { &parts[index] } else { &Self::Structural }
    }

    /// That of a field-less enum, whose `PartialEq` may be its author's own. So every pair of `variants`, which
    /// are given in ascending order with their tags, is asked here and now.
    pub fn of_equality<E: PartialEq>(op: Option<BinOp>, variants: &[(E, u128)]) -> Self {
        let equal = |a: &E, b: &E| if op == Some(BinOp::Ne) { !a.ne(b) } else { a.eq(b) };
        let outcome = |equal| if equal { 0 } else { UNORDERED };
        Self::except(variants, |a, b, order| {
            (equal(a, b) != order.is_eq()).then(|| outcome(equal(a, b)))
        })
    }

    /// The same for `PartialOrd`. Each of its operators may be overridden too.
    pub fn of_order<E: PartialOrd>(op: Option<BinOp>, variants: &[(E, u128)]) -> Self {
        Self::except(variants, |a, b, order| {
            let (holds, by_tags, outcome) = match op {
                Some(BinOp::Lt) => (a < b, order.is_lt(), -1),
                Some(BinOp::Le) => (a <= b, order.is_le(), -1),
                Some(BinOp::Gt) => (a > b, order.is_gt(), 1),
                Some(BinOp::Ge) => (a >= b, order.is_ge(), 1),
                _ => {
                    let real = a.partial_cmp(b);
                    return (real != Some(order)).then(|| real.map_or(UNORDERED, |it| it as i8));
                }
            };
            (holds != by_tags).then_some(if holds { outcome } else { UNORDERED })
        })
    }

    /// The same for `Ord`.
    pub fn of_total_order<E: Ord>(_: Option<BinOp>, variants: &[(E, u128)]) -> Self {
        Self::except(variants, |a, b, order| (a.cmp(b) != order).then(|| a.cmp(b) as i8))
    }

    fn except<E>(variants: &[(E, u128)], differs: impl Fn(&E, &E, Ordering) -> Option<i8>) -> Self {
        let mut pairs = Vec::new();
        for (i, (a, a_tag)) in variants.iter().enumerate() {
            for (j, (b, b_tag)) in variants.iter().enumerate() {
                pairs.extend(differs(a, b, i.cmp(&j)).map(|outcome| (*a_tag, *b_tag, outcome)));
            }
        }
        if pairs.is_empty() { Self::Structural } else { Self::Except(pairs) }
    }
}

/// Device code knows what the trait `Which` does for this type.
#[diagnostic::on_unimplemented(
    message = "device code has no such comparison for `{Self}`",
    label = "not device code",
    note = "derive the trait, or put `#[device]` on its `impl`",
    note = "around an `op!`, bound a type parameter by `Ordered`, or by a `#[device] trait` with this one as a supertrait",
    note = "in a macro or a doctest, a derive is seen only in an attribute below that of `Element`"
)]
pub trait Compare<Which, Rhs: ?Sized = Self> {
    /// `op` is the operator, unless the values are parts of those that it is given.
    fn relation(_op: Option<BinOp>) -> Relation {
        Relation::Structural
    }

    /// Whether the type has a method of its own with the name of the trait's.
    fn is_hidden() -> bool {
        false
    }
}

impl<W> Compare<W> for Ordering {}

macro_rules! by_parts {
    ($([$($generics:tt)*] $Which:ty: $Left:ty, $Right:ty => $($Part:ty),+;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Compare<$Which, $Right> for $Left {
            fn relation(_: Option<BinOp>) -> Relation {
                Relation::of_parts([$(<$Part as Compare<$Which>>::relation(None)),+])
            }
        }
    )+};
}

by_parts! {
    [W, T: Compare<W>, const N: usize] W: [T; N], [T; N] => T;
    [W, T: Compare<W>, const N: usize] W: [T; N], [T] => T;
    [W, T: Compare<W>, const N: usize] W: [T], [T; N] => T;
    [W, T: Compare<W>] W: [T], [T] => T;
    [W, T: Compare<W>] W: Option<T>, Self => T;
    [W, T: Compare<W>] W: Wrapping<T>, Self => T;
    [T: Compare<which::PartialEq>, E: Compare<which::PartialEq>] which::PartialEq: Result<T, E>, Self => T, E;
}

macro_rules! tuple {
    ($($T:ident $i:tt),+) => {
        by_parts!([W, $($T: Compare<W>),+] W: ($($T,)+), Self => $($T),+;);
    };
}
for_each_tuple!(tuple);

#[diagnostic::do_not_recommend]
impl<W, T: Compare<W> + ?Sized> Compare<W> for &T {
    fn relation(op: Option<BinOp>) -> Relation {
        T::relation(op)
    }
}
