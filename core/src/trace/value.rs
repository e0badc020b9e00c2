//! Tracing of aggregates and arithmetic.

use std::panic::Location;

use impel_ir::{BinOp, Computation, Method, Operand, ScalarTy, Stmt, Ty, UnOp};

use super::builder::Term;
use super::{Builder, Member, Sym};
use crate::element::DeviceValue;
use crate::element::local::{Castable, Primitive};

impl Term {
    /// Keeps as many of the low `bits` as the type has.
    pub fn literal(ty: ScalarTy, bits: u128) -> Self {
        Self::fixed(Operand::Literal(ty, bits & u128::MAX >> (128 - 8 * ty.size())), Ty::Scalar(ty))
    }

    pub fn usize(value: usize) -> Self {
        Self::literal(ScalarTy::USIZE, value as u128)
    }

    pub fn known(&self) -> Option<u128> {
        match self.operand {
            Operand::Literal(_, bits) => Some(bits),
            _ => None,
        }
    }
}

/// Whether an array is short enough to be written item by item, which lets it stay in registers.
fn is_spelt_out(array: &Ty) -> bool {
    array.part_count() <= 16 && array.size() <= 512
}

#[impel_macros::tracer]
impl Builder {
    pub fn unit(&self) -> Sym<()> {
        self.sym(Term::fixed(Operand::Unit, Ty::Unit))
    }

    /// A tuple, struct or array.
    pub fn aggregate<T: DeviceValue>(&self, parts: &[(Member, Sym<()>)]) -> Sym<T> {
        self.sym(self.aggregate_of(T::ty(), parts, None))
    }

    /// `T { parts, ..rest }`.
    pub fn update<T: DeviceValue>(&self, parts: &[(Member, Sym<()>)], rest: Sym<T>) -> Sym<T> {
        self.sym(self.aggregate_of(T::ty(), parts, Some(rest.erase())))
    }

    pub(crate) fn tuple<T: DeviceValue>(&self, fields: &[Sym<()>]) -> Sym<T> {
        let parts: Vec<_> = (0..).map(Member::Nth).zip(fields.iter().copied()).collect();
        self.aggregate(&parts)
    }

    /// `[item; N]`.
    pub fn repeat<T: DeviceValue, const N: usize>(&self, item: Sym<T>) -> Sym<[T; N]> {
        self.sym(self.repeat_of(<[T; N]>::ty(), item.erase()))
    }

    #[inline]
    pub(crate) fn unary<A, R>(&self, op: UnOp, operand: Sym<A>) -> Sym<R> {
        self.sym(self.unary_term(op, self.peel(self.term(operand.erase()))))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn binary<A, B, R>(&self, op: BinOp, left: Sym<A>, right: Sym<B>) -> Sym<R> {
        self.checked_binary(op, left.erase(), right.erase(), Location::caller()).retype()
    }

    pub fn cast<A: Castable, R: Primitive>(&self, value: Sym<A>) -> Sym<R> {
        self.cast_to(R::ty(), value.erase()).retype()
    }

    /// `op` of each pair of scalars, of two tuples or arrays or scalars.
    pub(crate) fn fieldwise<T>(&self, op: BinOp, left: Sym<T>, right: Sym<T>) -> Sym<T> {
        self.sym(self.fieldwise_term(op, &self.term(left.erase()), &self.term(right.erase())))
    }

    /// Picks one of two values that are both computed already.
    pub(crate) fn select<T>(&self, condition: Sym<bool>, yes: Sym<T>, no: Sym<T>) -> Sym<T> {
        let [condition, yes, no] =
            [condition.erase(), yes.erase(), no.erase()].map(|s| self.term(s));
        self.sym(self.select_term(condition, yes, no))
    }

    pub(super) fn aggregate_of(
        &self,
        ty: Ty,
        parts: &[(Member, Sym<()>)],
        rest: Option<Sym<()>>,
    ) -> Term {
        let operands = (0..ty.part_count()).map(|index| {
            match parts.iter().find(|(member, _)| member.index_in(&ty) == Some(index)) {
                Some(&(_, part)) => self.coerce(self.term(part), ty.part(index).1).operand,
                None => {
                    self.term(rest.expect("the host's copy names every field")).part(index).operand
                }
            }
        });
        Term::fixed(Operand::Aggregate(ty.clone(), operands.collect()), ty)
    }

    fn fieldwise_term(&self, op: BinOp, left: &Term, right: &Term) -> Term {
        match &left.ty {
            Ty::Scalar(_) => self.binary_term(op, left, right),
            ty @ Ty::Array(_, len) if !is_spelt_out(ty) => {
                let array = self.local(ty.clone());
                self.for_each_index(&Term::usize(*len), &mut |at| {
                    let item = self.fieldwise_term(op, &left.item(at), &right.item(at));
                    self.emit(Stmt::Assign(array.item(at).operand, item.operand));
                });
                array
            }
            ty => {
                let part = |at| self.fieldwise_term(op, &left.part(at), &right.part(at)).operand;
                let parts = (0..ty.part_count()).map(part).collect();
                Term::fixed(Operand::Aggregate(ty.clone(), parts), ty.clone())
            }
        }
    }

    fn repeat_of(&self, ty: Ty, item: Sym<()>) -> Term {
        if is_spelt_out(&ty) {
            let items = vec![self.term(item).operand; ty.part_count()];
            return Term::fixed(Operand::Aggregate(ty.clone(), items), ty);
        }
        let (array, item) = (self.local(ty), self.term(item));
        self.for_each_index(&array.len(), &mut |index| {
            self.emit(Stmt::Assign(array.item(index).operand, item.operand.clone()));
        });
        array
    }

    pub(super) fn unary_term(&self, op: UnOp, term: Term) -> Term {
        self.compute(term.ty.clone(), Computation::Unary(op, term.ty.scalar(), term.operand))
    }

    /// An operation on scalars, with no check.
    pub(super) fn binary_term(&self, op: BinOp, left: &Term, right: &Term) -> Term {
        let ty = if op.compares() { Ty::BOOL } else { left.ty.clone() };
        let (a, b) = (left.operand.clone(), right.operand.clone());
        self.compute(ty, Computation::Binary(op, left.ty.scalar(), a, b))
    }

    pub(super) fn checked_binary(
        &self,
        op: BinOp,
        left: Sym<()>,
        right: Sym<()>,
        at: &'static Location,
    ) -> Sym<()> {
        let (left, right) = (self.peel(self.term(left)), self.peel(self.term(right)));
        if let BinOp::Div | BinOp::Rem = op {
            self.check_division(&left, &right, true, at);
        }
        self.sym(self.binary_term(op, &left, &right))
    }

    /// An operator of `Wrapping`. Any other wraps on a device too, but for a division.
    pub(super) fn wrapping(
        &self,
        op: BinOp,
        left: &Term,
        right: &Term,
        at: &'static Location,
    ) -> Term {
        let method = match op {
            BinOp::Div => Method::wrapping_div,
            BinOp::Rem => Method::wrapping_rem,
            _ => return self.binary_term(op, left, right),
        };
        self.check_division(left, right, false, at);
        let operands = vec![left.operand.clone(), right.operand.clone()];
        self.compute(left.ty.clone(), Computation::Method(method, left.ty.scalar(), operands))
    }

    /// Faults where an integer division would panic. A literal divisor needs no check.
    pub(super) fn check_division(
        &self,
        left: &Term,
        right: &Term,
        may_overflow: bool,
        at: &'static Location,
    ) {
        let ty @ ScalarTy::Int { bits, signed } = left.ty.scalar() else { return };
        let [zero, minus_one, min] = [0, u128::MAX, 1 << (bits - 1)].map(|n| Term::literal(ty, n));
        let may_be = |value: &Term| right.known().is_none() || right.known() == value.known();
        if may_be(&zero) {
            self.fault_if(self.binary_term(BinOp::Eq, right, &zero), "division by zero", at);
        }
        if signed && may_overflow && may_be(&minus_one) {
            let is_min = self.binary_term(BinOp::Eq, left, &min);
            let by_minus_one = self.binary_term(BinOp::Eq, right, &minus_one);
            let overflows = self.binary_term(BinOp::BitAnd, &is_min, &by_minus_one);
            self.fault_if(overflows, "division overflows", at);
        }
    }

    pub(super) fn cast_to(&self, ty: Ty, value: Sym<()>) -> Sym<()> {
        self.sym(self.cast_term(&self.term(value), ty.scalar()))
    }

    pub(super) fn cast_term(&self, value: &Term, to: ScalarTy) -> Term {
        match value.ty.scalar() {
            from if from == to => value.clone(),
            from if [from, to].iter().any(|ty| ty.is_float() && ty.size() == 2)
                && ![from, to].contains(&ScalarTy::F32) =>
            {
                self.cast_term(&self.cast_term(value, ScalarTy::F32), to)
            }
            // So that `0.5.cast()` needs no `f64` of a device.
            ScalarTy::F64 if let (Some(bits), ScalarTy::F32) = (value.known(), to) => {
                Term::literal(to, (f64::from_bits(bits as u64) as f32).to_bits().into())
            }
            from => self.compute(Ty::Scalar(to), Computation::Cast(from, value.operand.clone())),
        }
    }

    /// Of two unsigned integers, in the wider one's type.
    pub(super) fn least(&self, a: &Term, b: &Term) -> Term {
        let [a, b] = self.in_one_width(a, b);
        self.select_term(self.binary_term(BinOp::Lt, &a, &b), a, b)
    }

    pub(super) fn in_one_width(&self, a: &Term, b: &Term) -> [Term; 2] {
        [a, b].map(|term| self.cast_term(term, ScalarTy::unsigned(a.ty.size().max(b.ty.size()))))
    }

    pub(super) fn select_term(&self, condition: Term, yes: Term, no: Term) -> Term {
        self.compute(yes.ty, Computation::Select(condition.operand, yes.operand, no.operand))
    }
}
