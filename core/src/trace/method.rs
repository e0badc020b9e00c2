//! Tracing of method calls: the passing of a receiver, and the standard library's own methods.

use std::panic::Location;

use impel_ir::{BinOp, Computation, Method, Operand, Role, ScalarTy, Stmt, Ty, UnOp};

use super::builder::Term;
use super::{Builder, Member, Sym, atomic};
use crate::element::DeviceValue;

/// What a method is called on, before the method says how it takes it.
#[derive(Clone, Copy)]
pub struct Receiver {
    place: Sym<()>,
    /// What the place held before the arguments were evaluated.
    value: Sym<()>,
}

#[derive(Clone, Copy)]
pub enum Passing {
    ByValue,
    Shared,
    Exclusive,
}

impl Builder {
    #[inline]
    pub fn receiver<T>(&self, place: Sym<T>, arguments_may_assign: bool) -> Receiver {
        self.receiver_erased(place.erase(), arguments_may_assign)
    }

    /// The arguments of a device method, `self` first.
    pub fn with_receiver<A, All: DeviceValue>(
        &self,
        receiver: Receiver,
        passing: Passing,
        arguments: Sym<A>,
    ) -> Sym<All> {
        let first = match passing {
            Passing::ByValue => self.read(receiver.value),
            Passing::Shared => self.sym(self.address(self.term(receiver.place), false)),
            Passing::Exclusive => self.sym(self.address(self.term(receiver.place), true)),
        };
        let rest = self.fields(arguments.erase()).into_iter().map(|field| self.sym(field));
        self.tuple(&Vec::from_iter(std::iter::once(first).chain(rest)))
    }

    /// A method or associated function of the standard library.
    #[inline]
    #[track_caller]
    pub fn builtin<A, R: DeviceValue>(
        &self,
        name: &'static str,
        receiver: Option<Receiver>,
        arguments: Sym<A>,
    ) -> Sym<R> {
        self.builtin_erased(name, receiver, arguments.erase(), R::ty, Location::caller()).retype()
    }

    fn receiver_erased(&self, place: Sym<()>, arguments_may_assign: bool) -> Receiver {
        let place = self.sym(self.peel(self.term(place)));
        Receiver { place, value: if arguments_may_assign { self.read(place) } else { place } }
    }

    fn fields(&self, tuple: Sym<()>) -> Vec<Term> {
        let tuple = self.term(tuple);
        Vec::from_iter((0..tuple.ty.part_count()).map(|index| tuple.part(index)))
    }

    fn builtin_erased(
        &self,
        name: &'static str,
        receiver: Option<Receiver>,
        arguments: Sym<()>,
        ty: fn() -> Ty,
        at: &'static Location,
    ) -> Sym<()> {
        let mut operands = self.fields(arguments);
        if let Some(Receiver { place, value }) = receiver {
            if let Some(op) = atomic::operation(name) {
                return self.sym(self.atomic((name, op), &self.term(place), &operands, ty(), at));
            }
            operands.insert(0, self.term(if name == "swap" { place } else { value }));
        }
        let result =
            self.standard_method(name, &self.peel(operands[0].clone()), &operands[1..], ty(), at);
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
        let not = |term| self.unary_term(UnOp::Not, term);
        match (name, arguments) {
            ("from" | "into", []) => self.cast_term(this, ty.scalar()),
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
            ("then_some", [value]) => {
                let zero = Term::fixed(Operand::Zeroed(value.ty.clone()), value.ty.clone());
                let value = self.select_term(this.clone(), value.clone(), zero);
                Term {
                    operand: Operand::Aggregate(
                        ty.clone(),
                        vec![this.operand.clone(), value.operand],
                    ),
                    ty,
                    mutable: this.mutable,
                }
            }
            ("is_some" | "is_ok", []) => this.part(0),
            ("is_none" | "is_err", []) => not(this.part(0)),
            ("unwrap" | "expect", []) => {
                let is_result = Member::Named("is_ok").index_in(&this.ty).is_some();
                let cause = if is_result { "unwrapped an `Err`" } else { "unwrapped a `None`" };
                self.fault_if(not(this.part(0)), cause, at);
                this.part(1)
            }
            ("unwrap_or", [default]) => {
                self.select_term(this.part(0), this.part(1), default.clone())
            }
            ("or", [other]) => self.select_term(this.part(0), this.clone(), other.clone()),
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
