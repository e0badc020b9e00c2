//! Tracing of comparisons, which are lexicographic on tuples and arrays.

use impel_ir::{BinOp, Computation, Operand, ScalarTy, Stmt, Ty};

use super::builder::Term;
use super::{Builder, Member, Sym};
use crate::element::DeviceValue;
use crate::element::local::{AnyOption, AnyResult, Comparable};

/// Compares two integer literals.
fn holds(op: BinOp, a: &Term, b: &Term) -> bool {
    let ScalarTy::Int { bits, signed } = a.ty.scalar() else {
        unreachable!("a discriminant is an integer")
    };
    let [a, b] =
        [a, b].map(|literal| literal.known().map(|value| value ^ u128::from(signed) << (bits - 1)));
    match op {
        BinOp::Eq => a == b,
        BinOp::Ne => a != b,
        BinOp::Lt => a < b,
        BinOp::Le => a <= b,
        BinOp::Gt => a > b,
        _ => a >= b,
    }
}

impl Builder {
    /// Compares a value, or what it refers to, with a pattern's constant.
    pub fn test<T: DeviceValue>(&self, op: BinOp, value: Sym<T>, constant: T::Peeled) -> Sym<bool> {
        self.binary(op, value, self.constant(constant))
    }

    pub fn is_some<T: DeviceValue<Peeled = AnyOption>>(
        &self,
        option: Sym<T>,
        wanted: bool,
    ) -> Sym<bool> {
        self.test(BinOp::Eq, self.member::<T, bool>(option, Member::Nth(0)), wanted)
    }

    pub fn is_ok<T: DeviceValue<Peeled = AnyResult>>(
        &self,
        result: Sym<T>,
        wanted: bool,
    ) -> Sym<bool> {
        self.test(BinOp::Eq, self.member::<T, bool>(result, Member::Nth(0)), wanted)
    }

    /// `==` or `!=`.
    pub fn equate<T: Comparable + PartialEq>(
        &self,
        op: BinOp,
        left: Sym<T>,
        right: Sym<T>,
    ) -> Sym<bool> {
        self.compare_as(op, left, right, if op == BinOp::Eq { T::eq } else { T::ne })
    }

    /// `<`, `<=`, `>` or `>=`.
    pub fn order<T: Comparable + PartialOrd>(
        &self,
        op: BinOp,
        left: Sym<T>,
        right: Sym<T>,
    ) -> Sym<bool> {
        let real = match op {
            BinOp::Lt => T::lt,
            BinOp::Le => T::le,
            BinOp::Gt => T::gt,
            _ => T::ge,
        };
        self.compare_as(op, left, right, real)
    }

    /// An enum's `PartialEq` or `PartialOrd` may be its author's own, and not the derived one. So
    /// the `real` comparison is asked about every pair of variants, here and now.
    fn compare_as<T: Comparable>(
        &self,
        op: BinOp,
        left: Sym<T>,
        right: Sym<T>,
        real: fn(&T, &T) -> bool,
    ) -> Sym<bool> {
        // SAFETY: only an enum has variants, and it is an element.
        let variants = T::VARIANTS.iter().map(|variant| unsafe {
            self.constant_at(T::ty(), std::ptr::from_ref(variant).cast())
        });
        let real = |a: usize, b: usize| real(&T::VARIANTS[a], &T::VARIANTS[b]);
        self.compare_variants(op, left.erase(), right.erase(), &Vec::from_iter(variants), &real)
            .retype()
    }

    /// Compares discriminants, and corrects the result for each pair on which `real` disagrees.
    fn compare_variants(
        &self,
        op: BinOp,
        left: Sym<()>,
        right: Sym<()>,
        variants: &[Term],
        real: &dyn Fn(usize, usize) -> bool,
    ) -> Sym<()> {
        let (left, right) = (self.term(left), self.term(right));
        let mut verdict = self.compare(op, &left, &right);
        for (i, a) in variants.iter().enumerate() {
            for (_, b) in
                variants.iter().enumerate().filter(|&(j, b)| real(i, j) != holds(op, a, b))
            {
                let is_a = self.compare(BinOp::Eq, &left, a);
                let is_b = self.compare(BinOp::Eq, &right, b);
                let is_pair = self.binary_term(BinOp::BitAnd, &is_a, &is_b);
                verdict = self.binary_term(BinOp::BitXor, &verdict, &is_pair);
            }
        }
        self.sym(verdict)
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
        let differ = |a: &Term, b: &Term| match a.ty.scalar().is_float() {
            true => self.binary_term(BinOp::BitOr, &precedes(a, b), &precedes(b, a)),
            false => self.binary_term(BinOp::Ne, a, b),
        };
        let first = self.term(left);
        let second = self.term(right);
        self.sym(self.by_first_difference(&first, &second, &differ, &precedes, false))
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
            let differs = differ(a, b).operand;
            let choice =
                Computation::Select(differs, decide(a, b).operand, verdict.operand.clone());
            self.emit(Stmt::Assign(
                verdict.operand.clone(),
                self.compute(Ty::BOOL, choice).operand,
            ));
        });
        verdict
    }

    /// A few steps that are small take no loop, which would keep the arrays out of a GPU's registers.
    fn count_down(&self, len: usize, are_small: bool, step: &mut dyn FnMut(&Term)) {
        if are_small && len <= 16 {
            return (0..len).rev().for_each(|index| step(&Term::usize(index)));
        }
        self.for_each_index(len, &mut |done| {
            step(&self.binary_term(BinOp::Sub, &Term::usize(len - 1), done))
        });
    }

    /// Four bytes of each array, as a word that compares as they do.
    fn nth_words(&self, arrays: [&Term; 2], word: &Term) -> [Term; 2] {
        let places = [0, 1, 2, 3].map(|byte| match word.operand {
            Operand::Literal(_, word) => Term::usize(4 * word as usize + byte),
            _ => self.binary_term(
                BinOp::Add,
                &self.binary_term(BinOp::Mul, word, &Term::usize(4)),
                &Term::usize(byte),
            ),
        });
        arrays.map(|bytes| {
            let [first, rest @ ..] =
                places.each_ref().map(|at| self.cast_term(&bytes.item(at), ScalarTy::unsigned(4)));
            rest.iter().fold(first, |word, byte| {
                let shifted =
                    self.binary_term(BinOp::Shl, &word, &Term::literal(ScalarTy::unsigned(4), 8));
                self.binary_term(BinOp::BitOr, &shifted, byte)
            })
        })
    }

    fn for_each_pair_backwards(
        &self,
        left: &Term,
        right: &Term,
        visit: &mut dyn FnMut(&Term, &Term),
    ) {
        match left.ty {
            Ty::Scalar(_) => visit(left, right),
            Ty::Array(ref item, len) if **item == Ty::Scalar(ScalarTy::unsigned(1)) => {
                for at in (len / 4 * 4..len).rev().map(Term::usize) {
                    visit(&left.item(&at), &right.item(&at));
                }
                self.count_down(len / 4, true, &mut |word| {
                    let [left, right] = self.nth_words([left, right], word);
                    visit(&left, &right);
                });
            }
            Ty::Array(ref item, len) => {
                self.count_down(len, matches!(**item, Ty::Scalar(_)), &mut |index| {
                    self.for_each_pair_backwards(&left.item(index), &right.item(index), visit);
                })
            }
            _ => {
                for index in (0..left.ty.part_count()).rev() {
                    self.for_each_pair_backwards(&left.part(index), &right.part(index), visit);
                }
            }
        }
    }
}
