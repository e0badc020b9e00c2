//! The nodes of a placeholder expression. Each is an operator on the spread arguments.

use impel_ir::{BinOp, UnOp};

use super::Expr;
use crate::element::relation::which;
use crate::element::{Spread, for_each_tuple};
use crate::memory::Visitor;
use crate::op::capture::Copied;
use crate::op::compose::{Both, OnPair, Then};
use crate::op::named::binary_operator;
use crate::sealed::Sealed;
use crate::trace::{Builder, Member, Sym};
use crate::{Element, Integer, Num, Op, OpOn, Ordered, Scalar};

impl<T: Spread, E: Op<T::Arguments>> Op<(T,)> for Expr<E> {
    const SEALED: Sealed = Sealed;
    type Output = E::Output;

    #[inline(always)]
    unsafe fn apply(&self, (only,): (T,)) -> E::Output {
        // SAFETY: an expression borrows nothing.
        unsafe { self.0.apply(only.spread()) }
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
    }

    fn trace(&self, builder: &Builder, arguments: Sym<(T,)>) -> Sym<E::Output> {
        let only = builder.member::<_, T>(arguments, Member::Nth(0));
        self.0.trace(builder, if T::IS_TUPLE { only.retype() } else { arguments.retype() })
    }
}

impl<A, B, E: Op<(A, B)>> Op<(A, B)> for Expr<E> {
    const SEALED: Sealed = Sealed;
    type Output = E::Output;

    #[inline(always)]
    unsafe fn apply(&self, arguments: (A, B)) -> E::Output {
        // SAFETY: an expression borrows nothing.
        unsafe { self.0.apply(arguments) }
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
    }

    fn trace(&self, builder: &Builder, arguments: Sym<(A, B)>) -> Sym<E::Output> {
        self.0.trace(builder, arguments)
    }
}

impl<S, A, E> OpOn<S, A> for Expr<E>
where
    Self: Op<A>,
{
    const SEALED: Sealed = Sealed;
}

/// An expression, or a bare number.
pub trait Operand {
    type Node;

    fn into_node(self) -> Self::Node;
}

impl<T: Scalar> Operand for T {
    type Node = Copied<T>;

    fn into_node(self) -> Copied<T> {
        Copied(self)
    }
}

impl<E> Operand for Expr<E> {
    type Node = E;

    fn into_node(self) -> E {
        self.0
    }
}

#[derive(Clone, Copy)]
pub struct Argument<const INDEX: usize>;

macro_rules! tuple {
    ($($T:ident $i:tt),+) => {
        tuple!(@fields [$($T),+] $($T $i),+);
    };
    (@fields $all:tt $($T:ident $i:tt),+) => {
        $(tuple!(@field $all $T $i);)+
    };
    (@field [$($All:ident),+] $T:ident $i:tt) => {
        impl<$($All: Element),+> Op<($($All,)+)> for Argument<$i> {
            const SEALED: Sealed = Sealed;
            type Output = $T;

            #[inline(always)]
            unsafe fn apply(&self, arguments: ($($All,)+)) -> $T {
                arguments.$i
            }

            fn trace(&self, builder: &Builder, arguments: Sym<($($All,)+)>) -> Sym<$T> {
                builder.member(arguments, Member::Nth($i))
            }
        }
    };
}
for_each_tuple!(tuple);

impl<A, T: Element> Op<A> for Copied<T> {
    const SEALED: Sealed = Sealed;
    type Output = T;

    #[inline(always)]
    unsafe fn apply(&self, _: A) -> T {
        self.0
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.value(&self.0);
    }

    fn trace(&self, builder: &Builder, _: Sym<A>) -> Sym<T> {
        builder.captured()
    }
}

/// `F` of the results of two expressions.
pub type Binary<F, L, R> = Then<Both<L, R>, OnPair<F>>;

pub fn binary<F, L, R>(op: F, left: L, right: R) -> Expr<Binary<F, L, R>> {
    Expr(Then(Both(left, right), OnPair(op)))
}

/// `&&` or `||`: a left side equal to `DECISIVE` settles the result.
#[derive(Clone, Copy)]
pub struct Logic<const DECISIVE: bool, L, R>(pub L, pub R);

impl<const DECISIVE: bool, A: Copy, L, R> Op<A> for Logic<DECISIVE, L, R>
where
    L: Op<A, Output = bool>,
    R: Op<A, Output = bool>,
{
    const SEALED: Sealed = Sealed;
    type Output = bool;

    #[inline(always)]
    unsafe fn apply(&self, arguments: A) -> bool {
        // SAFETY: an expression borrows nothing.
        unsafe {
            if self.0.apply(arguments) == DECISIVE { DECISIVE } else { self.1.apply(arguments) }
        }
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
        self.1.visit(visitor);
    }

    fn trace(&self, builder: &Builder, arguments: Sym<A>) -> Sym<bool> {
        let decisive = builder.constant(DECISIVE);
        let settled = builder.binary(BinOp::Eq, self.0.trace(builder, arguments), decisive);
        let result = builder.begin_if();
        builder.begin_else(result, decisive);
        builder.end_if(settled, result, self.1.trace(builder, arguments))
    }
}

binary_operator!(Divide: [Num] -> T, |a, b| a / b, |builder| builder.binary(BinOp::Div, a, b));
binary_operator!(Remainder: [Num] -> T, |a, b| a % b, |builder| builder.binary(BinOp::Rem, a, b));
binary_operator!(NotEqual: [Ordered] -> bool, |a, b| a != b, |builder| builder.holds(which::PartialEq, BinOp::Ne, a, b));
binary_operator!(LessThan: [Ordered] -> bool, |a, b| a < b, |builder| builder.holds(which::PartialOrd, BinOp::Lt, a, b));
binary_operator!(LessOrEqual: [Ordered] -> bool, |a, b| a <= b, |builder| builder.holds(which::PartialOrd, BinOp::Le, a, b));
binary_operator!(GreaterThan: [Ordered] -> bool, |a, b| a > b, |builder| builder.holds(which::PartialOrd, BinOp::Gt, a, b));
binary_operator!(GreaterOrEqual: [Ordered] -> bool, |a, b| a >= b, |builder| builder.holds(which::PartialOrd, BinOp::Ge, a, b));

macro_rules! shift {
    ($Name:ident, $method:ident, $op:ident) => {
        #[derive(Clone, Copy)]
        pub struct $Name;

        impl<T: Integer, By: Integer> Op<(T, By)> for $Name {
            const SEALED: Sealed = Sealed;
            type Output = T;

            #[inline(always)]
            unsafe fn apply(&self, (value, by): (T, By)) -> T {
                value.$method(by.cast())
            }

            fn trace(&self, builder: &Builder, pair: Sym<(T, By)>) -> Sym<T> {
                let by: Sym<By> = builder.member(pair, Member::Nth(1));
                builder.binary::<T, _, _>(BinOp::$op, builder.member(pair, Member::Nth(0)), by)
            }
        }
    };
}
shift!(ShiftLeft, __shift_left, Shl);
shift!(ShiftRight, __shift_right, Shr);

macro_rules! unary {
    ($Name:ident: [$($bound:tt)+], $method:ident, $op:ident) => {
        #[derive(Clone, Copy)]
        pub struct $Name;

        impl<T: $($bound)+> Op<(T,)> for $Name {
            const SEALED: Sealed = Sealed;
            type Output = T;

            #[inline(always)]
            unsafe fn apply(&self, (value,): (T,)) -> T {
                value.$method()
            }

            fn trace(&self, builder: &Builder, only: Sym<(T,)>) -> Sym<T> {
                builder.unary::<T, _>(UnOp::$op, builder.member(only, Member::Nth(0)))
            }
        }
    };
}
unary!(Negate: [Num + std::ops::Neg], __negate, Neg);
unary!(Complement: [Scalar + std::ops::Not<Output = T>], not, Not);
