//! The named operators that take tuples and arrays field by field.

use std::num::Wrapping;
use std::ops;

use super::named::{BitAnd, BitOr, BitXor, Minus, Plus, Times};
use crate::element::for_each_tuple;
use crate::{Integer, Num, Ordered, Scalar};

/// What the operator `O` takes.
#[diagnostic::on_unimplemented(
    message = "`{O}` cannot combine values of `{Self}`",
    note = "it takes numbers, and tuples and arrays of them; for another type, write an `op!`"
)]
pub trait Fieldwise<O>: Ordered {
    fn combine(a: Self, b: Self) -> Self;
}

macro_rules! scalars {
    ($($Op:ident [$($bound:tt)+] $function:path;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: $($bound)+> Fieldwise<$Op> for T {
            #[inline(always)]
            fn combine(a: T, b: T) -> T {
                $function(a, b)
            }
        }
    )+};
}
scalars! {
    Plus [Num] Num::__plus;
    Minus [Num] Num::__minus;
    Times [Num] Num::__times;
    BitAnd [Scalar + ops::BitAnd<Output = T>] ops::BitAnd::bitand;
    BitOr [Scalar + ops::BitOr<Output = T>] ops::BitOr::bitor;
    BitXor [Scalar + ops::BitXor<Output = T>] ops::BitXor::bitxor;
}

impl<O, T: Fieldwise<O>, const N: usize> Fieldwise<O> for [T; N] {
    #[inline(always)]
    fn combine(mut a: Self, b: Self) -> Self {
        for at in 0..N {
            a[at] = T::combine(a[at], b[at]);
        }
        a
    }
}

impl<O, T: Integer + Fieldwise<O>> Fieldwise<O> for Wrapping<T> {
    #[inline(always)]
    fn combine(a: Self, b: Self) -> Self {
        Self(T::combine(a.0, b.0))
    }
}

macro_rules! tuple {
    ($($T:ident $i:tt),+) => {
        impl<Op, $($T: Fieldwise<Op>),+> Fieldwise<Op> for ($($T,)+) {
            #[inline(always)]
            fn combine(a: Self, b: Self) -> Self {
                ($($T::combine(a.$i, b.$i),)+)
            }
        }
    };
}
for_each_tuple!(tuple);
