//! Tracing of method calls: the passing of a receiver, and the standard library's own methods.

use std::marker::PhantomData;
use std::panic::Location;

use impel_ir::{BinOp, Computation, Method, Operand, Role, ScalarTy, Stmt, Ty, UnOp};

use super::builder::Term;
use super::shadowing::{Passing, Places, Takes, owner};
use super::{Builder, Member, Sym, atomic};
use crate::element::DeviceValue;

/// What a method is called on, before the method says how it takes it.
#[derive(Clone, Copy)]
pub struct Receiver {
    place: Sym<()>,
    /// What the place held before the arguments were evaluated.
    value: Sym<()>,
}

/// A method call, with its types erased.
pub struct Call {
    name: &'static str,
    passing: Passing,
    receiver: Receiver,
    arguments: Sym<()>,
    result: Ty,
    at: &'static Location<'static>,
}

/// What a method call finds by its receiver's type: a method that takes the receiver as `P` says and the tuple `A`, and gives
/// `R`. The search is in code that never runs, so it needs no real receiver, and all that it finds is in this type.
pub struct Hook<P, A, R, T, O = owner::Known>(PhantomData<Sym<(P, A, R, T)>>, PhantomData<O>);

pub trait Tracer {
    fn trace(builder: &Builder, call: Call) -> Sym<()>;
}

/// Traces the standard library's methods that are no device code.
pub struct Builtin;

impl Tracer for Builtin {
    fn trace(
        builder: &Builder,
        Call { name, receiver, arguments, result, at, .. }: Call,
    ) -> Sym<()> {
        let (place, mut operands) = (builder.term(receiver.place), builder.unpack(arguments));
        if let (Some(op), Ty::Scalar(_)) = (atomic::operation(name), &place.ty) {
            return builder.sym(builder.atomic((name, op), &place, &operands, result, at));
        }
        operands.insert(0, if name == "swap" { place } else { builder.term(receiver.value) });
        builder.builtin_erased(name, &operands, result, at)
    }
}

/// A closure that takes all the arguments, `self` first.
impl<F: Fn(&Builder, Sym<()>) -> Sym<()> + Copy> Tracer for F {
    #[inline]
    fn trace(builder: &Builder, call: Call) -> Sym<()> {
        const { assert!(size_of::<F>() == 0) }
        // SAFETY: the macros give only closures that capture nothing, and so have one value.
        let trace: F = unsafe { std::mem::zeroed() };
        trace(builder, builder.with_receiver(call))
    }
}

impl<P: Takes, A, R, T, O> Hook<P, A, R, T, O> {
    pub const UNKNOWN: Self = Self(PhantomData, PhantomData);

    pub fn of(_: T) -> Self
    where
        T: Fn(&Builder, Sym<()>) -> Sym<()>,
    {
        Self::UNKNOWN
    }

    /// `uses` has told the receiver's place how it is used.
    pub fn places<Own>(&self, receiver: Sym<Own>, _uses: Sym<P>) -> Places<Own, P> {
        Places::of(receiver)
    }

    pub fn owner(&self) -> O {
        unreachable!()
    }

    pub fn takes(&self, _: Sym<A>) {}

    #[inline]
    #[track_caller]
    pub fn call(
        &self,
        builder: &Builder,
        name: &'static str,
        receiver: Receiver,
        arguments: Sym<A>,
    ) -> Sym<R>
    where
        R: DeviceValue,
        T: Tracer,
    {
        let (arguments, at) = (arguments.erase(), Location::caller());
        T::trace(
            builder,
            Call { name, passing: P::PASSING, receiver, arguments, result: R::ty(), at },
        )
        .retype()
    }
}

#[impel_macros::tracer]
impl Builder {
    #[inline]
    pub fn receiver<T>(&self, place: Sym<T>, arguments_may_assign: bool) -> Receiver {
        self.receiver_erased(place.erase(), arguments_may_assign)
    }

    /// A function of the standard library, called by its path.
    #[inline]
    #[track_caller]
    pub fn builtin<A, R: DeviceValue>(&self, name: &'static str, arguments: Sym<A>) -> Sym<R> {
        self.builtin_erased(name, &self.unpack(arguments.erase()), R::ty(), Location::caller())
            .retype()
    }

    fn receiver_erased(&self, place: Sym<()>, arguments_may_assign: bool) -> Receiver {
        let place = self.sym(self.peel(self.term(place)));
        Receiver { place, value: if arguments_may_assign { self.read(place) } else { place } }
    }

    fn with_receiver(&self, Call { passing, receiver, arguments, .. }: Call) -> Sym<()> {
        let first = match passing {
            Passing::ByValue => self.snapshot(self.term(receiver.value)),
            Passing::Shared => self.address(self.term(receiver.place), false),
            Passing::Exclusive => self.address(self.term(receiver.place), true),
        };
        self.pack([vec![first], self.unpack(arguments)].concat())
    }

    fn builtin_erased(
        &self,
        name: &'static str,
        operands: &[Term],
        ty: Ty,
        at: &'static Location,
    ) -> Sym<()> {
        let result =
            self.standard_method(name, &self.peel(operands[0].clone()), &operands[1..], ty, at);
        self.sym(self.snapshot(result))
    }

    fn standard_method(
        &self,
        name: &'static str,
        this: &Term,
        arguments: &[Term],
        ty: Ty,
        at: &'static Location,
    ) -> Term {
        match (name, arguments) {
            ("len", []) => this.len(),
            ("is_empty", []) => self.binary_term(BinOp::Eq, &this.len(), &Term::usize(0)),
            ("swap", [i, j]) => {
                let items = self.addressable(this.clone(), true);
                let (a, b) = (self.checked_item(&items, i, at), self.checked_item(&items, j, at));
                let held = self.snapshot(a.clone());
                self.emit(Stmt::Assign(a.operand, b.operand.clone()));
                self.emit(Stmt::Assign(b.operand, held.operand));
                Term::fixed(Operand::Unit, ty)
            }
            ("get", [index]) => self.checked_item(this, index, at),
            ("set", [index, item]) => {
                let place = self.checked_item(this, index, at);
                self.emit(Stmt::Assign(place.operand, item.operand.clone()));
                Term::fixed(Operand::Unit, ty)
            }
            ("contains", [item]) => {
                let item = self.peel(item.clone());
                let below = if is_inclusive(&this.ty) { BinOp::Le } else { BinOp::Lt };
                let is_past_start = self.compare(BinOp::Le, &this.part(0), &item);
                self.binary_term(
                    BinOp::BitAnd,
                    &is_past_start,
                    &self.compare(below, &item, &this.part(1)),
                )
            }
            ("unwrap" | "expect", []) => {
                let is_result = this.ty.variants()[0].name == "Ok";
                let cause = if is_result { "unwrapped an `Err`" } else { "unwrapped a `None`" };
                self.fault_if(self.unary_term(UnOp::Not, this.part(0)), cause, at);
                this.part(1)
            }
            _ => {
                let method = Method::named(name).expect("the macros know no other name");
                self.check_number_method(method, this, arguments, at);
                let takes_own = method.signature().parameters[0] == Role::Own;
                let own = if takes_own { this.ty.scalar() } else { ty.scalar() };
                let operands =
                    std::iter::once(this).chain(arguments).map(|term| term.operand.clone());
                self.compute(ty, Computation::Method(method, own, operands.collect()))
            }
        }
    }

    /// Faults where the method would panic in a release build.
    fn check_number_method(
        &self,
        method: Method,
        this: &Term,
        arguments: &[Term],
        at: &'static Location,
    ) {
        let compare_to_zero = |op| self.binary_term(op, this, &Term::literal(this.ty.scalar(), 0));
        match (method, arguments) {
            (Method::div_euclid | Method::rem_euclid | Method::div_ceil, [divisor]) => {
                self.check_division(this, divisor, true, at)
            }
            (Method::wrapping_div | Method::wrapping_rem, [divisor]) => {
                self.check_division(this, divisor, false, at)
            }
            (Method::clamp, [min, max]) => {
                let in_order = self.binary_term(BinOp::Le, min, max);
                let are_crossed = self.unary_term(UnOp::Not, in_order);
                self.fault_if(are_crossed, "the bounds of `clamp` are out of order", at);
            }
            (Method::ilog2, []) => {
                self.fault_if(compare_to_zero(BinOp::Le), "the logarithm of a number below 1", at)
            }
            (Method::isqrt, [])
                if matches!(this.ty.scalar(), ScalarTy::Int { signed: true, .. }) =>
            {
                let is_negative = compare_to_zero(BinOp::Lt);
                self.fault_if(is_negative, "the square root of a negative integer", at);
            }
            _ => {}
        }
    }
}

pub(super) fn is_inclusive(range: &Ty) -> bool {
    Member::Named("last").index_in(range).is_some()
}
