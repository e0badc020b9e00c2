//! Tracing of comparisons, which are lexicographic on all that has parts.

use std::panic::Location;

use impel_ir::{BinOp, Computation, Operand, ScalarTy, Stmt, Ty};

use super::builder::Term;
use super::overload::Trace;
use super::{Builder, Exit, Sym};
use crate::element::DeviceValue;
use crate::element::relation::{Compare, Relation, UNORDERED};

const OUTCOME: ScalarTy = ScalarTy::Int { bits: 8, signed: true };

fn outcome(number: i8) -> Term {
    Term::literal(OUTCOME, number as u128)
}

/// Whether its values compare as their scalars do, in order.
fn is_flat(ty: &Ty) -> bool {
    match ty {
        Ty::Ref(_) | Ty::Slice(_) => false,
        Ty::Array(item, _) => is_flat(item),
        _ => {
            (ty.variants().is_empty() || !ty.is_element())
                && ty.parts().all(|(_, part)| is_flat(part))
        }
    }
}

impl Relation {
    /// That of an `eq`, `partial_cmp` or `cmp` in device code.
    pub fn own(trace: Trace) -> Self {
        Self::Own(Box::new(trace))
    }
}

#[impel_macros::tracer]
impl Builder {
    /// Compares a value, or what it refers to, with a pattern's constant.
    pub fn test<T: DeviceValue<Peeled: DeviceValue + Sized>>(
        &self,
        op: BinOp,
        value: Sym<T>,
        constant: T::Peeled,
    ) -> Sym<bool> {
        self.test_erased(op, value.erase(), self.constant(constant).erase()).retype()
    }

    /// `==`, `<` and the rest, as the trait `Which` has them.
    #[inline]
    pub fn holds<Which, A, B>(&self, _: Which, op: BinOp, left: Sym<A>, right: Sym<B>) -> Sym<bool>
    where
        A: DeviceValue<Peeled: Compare<Which, B::Peeled>>,
        B: DeviceValue,
    {
        self.refuse_uneven(left.erase(), right.erase());
        self.holds_by(&A::Peeled::relation(Some(op)), op, left.erase(), right.erase()).retype()
    }

    /// The `Ordering` of two values as a number, or else `UNORDERED`.
    pub(crate) fn order(&self, relation: &Relation, pair: Sym<()>) -> Sym<i8> {
        let pair = self.unpack(pair);
        self.sym(self.relate(relation, &pair[0], &pair[1], true))
    }

    /// The standard library compares a reference with a value only for arrays and slices.
    fn refuse_uneven(&self, left: Sym<()>, right: Sym<()>) {
        fn depth(ty: &Ty) -> Option<usize> {
            match ty {
                Ty::Ref(target) => Some(1 + depth(target)?),
                Ty::Array(..) | Ty::Slice(_) => None,
                _ => Some(0),
            }
        }
        if depth(&self.term(left).ty) != depth(&self.term(right).ty) {
            self.refuse("comparing a reference with a value".into(), Ty::Unit);
        }
    }

    fn test_erased(&self, op: BinOp, value: Sym<()>, constant: Sym<()>) -> Sym<()> {
        let known = self.term(constant);
        let mut variants = known.ty.variants().iter();
        match variants
            .find(|variant| variant.fields.is_empty() && known.part(0).known() == Some(variant.tag))
        {
            Some(variant) => self.sym(self.is_variant(&self.peel(self.term(value)), variant)),
            None => self.holds_by(&Relation::Structural, op, value, constant),
        }
    }

    fn holds_by(&self, relation: &Relation, op: BinOp, left: Sym<()>, right: Sym<()>) -> Sym<()> {
        let [left, right] = [left, right].map(|side| self.peel(self.term(side)));
        if matches!(relation, Relation::Structural) && left.ty == right.ty && is_flat(&left.ty) {
            return self.sym(self.compare(op, &left, &right));
        }
        let found = self.relate(relation, &left, &right, !matches!(op, BinOp::Eq | BinOp::Ne));
        let is = |op, number| self.binary_term(op, &found, &outcome(number));
        self.sym(match op {
            BinOp::Gt => is(BinOp::Eq, 1),
            BinOp::Ge => self.binary_term(BinOp::BitOr, &is(BinOp::Eq, 0), &is(BinOp::Eq, 1)),
            _ => is(op, 0),
        })
    }

    /// Unless they are to be `ordered`, it tells only whether they are equal.
    fn relate(&self, relation: &Relation, left: &Term, right: &Term, ordered: bool) -> Term {
        let [left, right] = &[left, right].map(|side| self.peel(side.clone()));
        match relation {
            Relation::Own(trace) => {
                let trace: &Trace = trace.downcast_ref().expect("`Relation::own` made it");
                let found = self.term(trace(
                    self,
                    &[left, right].map(|side| self.sym(side.clone())),
                    Location::caller(),
                ));
                match found.ty {
                    Ty::BOOL => self.select_term(found, outcome(0), outcome(UNORDERED)),
                    Ty::Record(_) => {
                        self.select_term(found.part(0), found.part(1), outcome(UNORDERED))
                    }
                    _ => found,
                }
            }
            Relation::Except(pairs) => {
                let is = |side: &Term, tag| {
                    self.binary_term(BinOp::Eq, side, &Term::literal(side.ty.scalar(), tag))
                };
                pairs.iter().fold(
                    self.relate(&Relation::Structural, left, right, ordered),
                    |so_far, &(a, b, own)| {
                        let is_pair = self.binary_term(BinOp::BitAnd, &is(left, a), &is(right, b));
                        self.select_term(is_pair, outcome(own), so_far)
                    },
                )
            }
            Relation::Structural if left.ty == right.ty && is_flat(&left.ty) => {
                let cases = [(BinOp::Eq, 0), (BinOp::Lt, -1), (BinOp::Gt, 1)];
                cases.into_iter().take(if ordered { 3 } else { 1 }).fold(
                    outcome(UNORDERED),
                    |so_far, (op, own)| {
                        self.select_term(self.compare(op, left, right), outcome(own), so_far)
                    },
                )
            }
            _ => {
                let (found, done) = (self.copy_of(outcome(0), false), self.begin_block());
                self.relate_parts(relation, [left, right], ordered, &found, done);
                self.end_block(done, self.unit());
                found
            }
        }
    }

    /// Leaves `done` at the first parts that differ, with their outcome in `found`.
    fn relate_parts(
        &self,
        relation: &Relation,
        [left, right]: [&Term; 2],
        ordered: bool,
        found: &Term,
        done: Exit<()>,
    ) {
        let step = |relation: &Relation, a: Term, b: Term| {
            self.emit(Stmt::Assign(
                found.operand.clone(),
                self.relate(relation, &a, &b, ordered).operand,
            ));
            self.leave_unless(self.sym(self.binary_term(BinOp::Eq, found, &outcome(0))), done);
        };
        if let Ty::Array(..) | Ty::Slice(_) = left.ty {
            let (a, b) = (left.len(), right.len());
            if !ordered {
                step(&Relation::Structural, a.clone(), b.clone());
            }
            let shared = if a.operand == b.operand { a.clone() } else { self.least(&a, &b) };
            self.for_each_index(&shared, &mut |at| {
                step(relation.part(0), left.item(at), right.item(at))
            });
            return step(&Relation::Structural, a, b);
        }
        if left.ty.variants().is_empty() {
            return (0..left.ty.part_count())
                .for_each(|at| step(relation.part(at), left.part(at), right.part(at)));
        }
        step(&Relation::Structural, left.part(0), right.part(0));
        let mut positions = 0..;
        for variant in left.ty.variants() {
            let other = self.begin_block();
            self.leave_unless(self.sym(self.is_variant(left, variant)), other);
            for (field, at) in variant.fields.iter().zip(&mut positions) {
                step(relation.part(at), left.payload(field), right.payload(field));
            }
            self.end_block(other, self.unit());
        }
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

    /// `op` of two flat values, with no branch.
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
        if are_small && len <= 64 {
            return (0..len).rev().for_each(|index| step(&Term::usize(index)));
        }
        self.for_each_index(&Term::usize(len), &mut |done| {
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
