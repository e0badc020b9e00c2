//! Tracing of comparisons, which are lexicographic on tuples and arrays.

use super::builder::Term;
use super::{BinOp, Builder, Computation, ScalarTy, Stmt, Sym, Ty};
use crate::Element;

impl Builder {
    /// Compares a value with a pattern's constant.
    pub fn test<T: Element>(&self, op: BinOp, value: Sym<T>, constant: T) -> Sym<bool> {
        self.binary(op, value, self.constant(constant))
    }

    /// The twin of `Ordered::__precedes`.
    pub(crate) fn precedes<T>(&self, left: Sym<T>, right: Sym<T>, nans_last: bool) -> Sym<bool> {
        self.precedes_erased(left.erase(), right.erase(), nans_last).retype()
    }

    fn precedes_erased(&self, left: Sym<()>, right: Sym<()>, nans_last: bool) -> Sym<()> {
        let precedes = |a: &Term, b: &Term| {
            let less = self.binary_term(BinOp::Lt, a, b);
            if !a.ty.scalar().is_float() {
                return less;
            }
            let (number, nan) = if nans_last { (a, b) } else { (b, a) };
            let is_number = self.binary_term(BinOp::Eq, number, number);
            let is_nan = self.binary_term(BinOp::Ne, nan, nan);
            let by_nan = self.binary_term(BinOp::BitAnd, &is_number, &is_nan);
            self.binary_term(BinOp::BitOr, &less, &by_nan)
        };
        let differ =
            |a: &Term, b: &Term| self.binary_term(BinOp::BitOr, &precedes(a, b), &precedes(b, a));
        self.sym(self.by_first_difference(
            &self.term(left),
            &self.term(right),
            &differ,
            &precedes,
            false,
        ))
    }

    /// Rust's `==`, `<` and the rest.
    pub(super) fn compare(&self, op: BinOp, left: &Term, right: &Term) -> Term {
        let differ = |a: &Term, b: &Term| self.binary_term(BinOp::Ne, a, b);
        let decide = |a: &Term, b: &Term| self.binary_term(op, a, b);
        let if_tied = matches!(op, BinOp::Eq | BinOp::Le | BinOp::Ge);
        self.by_first_difference(left, right, &differ, &decide, if_tied)
    }

    /// Lets the first pair of scalars that `differ` `decide`.
    fn by_first_difference(
        &self,
        left: &Term,
        right: &Term,
        differ: &dyn Fn(&Term, &Term) -> Term,
        decide: &dyn Fn(&Term, &Term) -> Term,
        if_tied: bool,
    ) -> Term {
        if let Ty::Scalar(_) = left.ty {
            return decide(left, right);
        }
        let verdict = self.local(Ty::BOOL);
        let tied = Term::literal(ScalarTy::Bool, if_tied.into());
        self.emit(Stmt::Assign(verdict.operand.clone(), tied.operand));
        // Last pair first, so that the earliest difference has the last word with no branch.
        self.for_each_pair_backwards(left, right, &mut |a, b| {
            let choice = Computation::Select(
                differ(a, b).operand,
                decide(a, b).operand,
                verdict.operand.clone(),
            );
            self.emit(Stmt::Assign(
                verdict.operand.clone(),
                self.compute(Ty::BOOL, choice).operand,
            ));
        });
        verdict
    }

    fn for_each_pair_backwards(
        &self,
        left: &Term,
        right: &Term,
        visit: &mut dyn FnMut(&Term, &Term),
    ) {
        match left.ty {
            Ty::Scalar(_) => visit(left, right),
            Ty::Array(_, len) => self.for_each_index(len, &mut |step| {
                let index = self.binary_term(BinOp::Sub, &Term::usize(len - 1), step);
                self.for_each_pair_backwards(&left.item(&index), &right.item(&index), visit);
            }),
            _ => {
                for index in (0..left.ty.part_count()).rev() {
                    self.for_each_pair_backwards(&left.part(index), &right.part(index), visit);
                }
            }
        }
    }
}
