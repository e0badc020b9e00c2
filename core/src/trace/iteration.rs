//! Tracing of `for`. Every iterator of the subset is a count of rounds, and a rule that gives the
//! item from the round's number.

use std::panic::Location;

use impel_ir::{BinOp, Operand, ScalarTy, Stmt, Ty, UnOp};

use super::builder::Term;
use super::method::is_inclusive;
use super::{Builder, Exit, Sym};
use crate::element::DeviceValue;
use crate::element::local::Iterable;

pub struct Iteration {
    has_rounds: Term,
    is_fixed: bool,
    /// The last round's number, which unlike the count cannot overflow. It is unsigned.
    last: Term,
    rule: Rule,
}

enum Rule {
    /// `start + stride * round`, wrapping.
    Count {
        start: Term,
        stride: Term,
    },
    Item {
        items: Term,
        index: Box<Rule>,
    },
    Pair(Box<[Rule; 2]>),
}

/// A loop that is open.
pub struct Rounds {
    iteration: Iteration,
    round: Term,
}

impl Rule {
    fn count_from(start: Term) -> Self {
        Self::Count { stride: Term::literal(start.ty.scalar(), 1), start }
    }

    fn for_each_count(&mut self, change: &mut dyn FnMut(&mut Term, &mut Term)) {
        match self {
            Self::Count { start, stride } => change(start, stride),
            Self::Item { index, .. } => index.for_each_count(change),
            Self::Pair(rules) => rules.iter_mut().for_each(|rule| rule.for_each_count(change)),
        }
    }
}

impl Builder {
    #[inline]
    pub fn iterate<T: Iterable>(&self, source: Sym<T>) -> Iteration {
        self.iterate_erased(source.erase())
    }

    pub fn rev(&self, mut iteration: Iteration) -> Iteration {
        iteration.rule.for_each_count(&mut |start, stride| {
            *start = self.nth(start, stride, &iteration.last);
            *stride = self.unary_term(UnOp::Neg, stride.clone());
        });
        iteration
    }

    #[track_caller]
    pub fn step_by(&self, mut iteration: Iteration, step: Sym<usize>) -> Iteration {
        let step = self.term(step.erase());
        if step.known().is_none_or(|step| step == 0) {
            let is_zero = self.binary_term(BinOp::Eq, &step, &Term::usize(0));
            self.fault_if(is_zero, "the step is zero", Location::caller());
        }
        let [last, divisor] = self.in_one_width(&iteration.last, &step);
        iteration.last = self
            .cast_term(&self.binary_term(BinOp::Div, &last, &divisor), iteration.last.ty.scalar());
        iteration.rule.for_each_count(&mut |_, stride| {
            *stride =
                self.binary_term(BinOp::Mul, stride, &self.cast_term(&step, stride.ty.scalar()));
        });
        iteration
    }

    pub fn enumerate(&self, iteration: Iteration) -> Iteration {
        Iteration {
            rule: Rule::Pair(Box::new([Rule::count_from(Term::usize(0)), iteration.rule])),
            ..iteration
        }
    }

    pub fn zip(&self, first: Iteration, second: Iteration) -> Iteration {
        let [a, b] = self.in_one_width(&first.last, &second.last);
        Iteration {
            has_rounds: self.binary_term(BinOp::BitAnd, &first.has_rounds, &second.has_rounds),
            is_fixed: first.is_fixed || second.is_fixed,
            last: self.select_term(self.binary_term(BinOp::Lt, &a, &b), a, b),
            rule: Rule::Pair(Box::new([first.rule, second.rule])),
        }
    }

    pub fn begin_for(&self, iteration: Iteration, done: Exit<()>) -> Rounds {
        self.leave_unless(self.sym(iteration.has_rounds.clone()), done);
        let round = self.copy_of(Term::literal(iteration.last.ty.scalar(), 0), true);
        if iteration.is_fixed {
            self.begin_fixed_loop()
        } else {
            self.begin_loop()
        }
        Rounds { iteration, round }
    }

    pub fn current<T: DeviceValue>(&self, rounds: &Rounds) -> Sym<T> {
        self.sym(self.apply(&rounds.iteration.rule, &rounds.round, &T::ty()))
    }

    pub fn end_for(&self, Rounds { iteration, round }: Rounds, done: Exit<()>) {
        self.leave_unless(self.sym(self.binary_term(BinOp::Ne, &round, &iteration.last)), done);
        let next = self.binary_term(BinOp::Add, &round, &Term::literal(round.ty.scalar(), 1));
        self.emit(Stmt::Assign(round.operand, next.operand));
        self.end_loop();
    }

    fn iterate_erased(&self, source: Sym<()>) -> Iteration {
        let source = self.peel(self.term(source));
        if let Ty::Record(_) = source.ty {
            return self.count(source.part(0), &source.part(1), is_inclusive(&source.ty));
        }
        let positions = self.count(Term::usize(0), &source.len(), false);
        Iteration {
            rule: Rule::Item {
                items: self.addressable(source, false),
                index: Box::new(positions.rule),
            },
            ..positions
        }
    }

    fn count(&self, start: Term, end: &Term, inclusive: bool) -> Iteration {
        let (ty, has_rounds) = (
            start.ty.scalar(),
            self.binary_term(if inclusive { BinOp::Le } else { BinOp::Lt }, &start, end),
        );
        let span = self.binary_term(BinOp::Sub, end, &start);
        let last = self.binary_term(BinOp::Sub, &span, &Term::literal(ty, (!inclusive).into()));
        Iteration {
            has_rounds,
            is_fixed: start.known().is_some() && end.known().is_some(),
            last: self.cast_term(&last, ScalarTy::unsigned(ty.size())),
            rule: Rule::count_from(start),
        }
    }

    fn nth(&self, start: &Term, stride: &Term, round: &Term) -> Term {
        let offset =
            self.binary_term(BinOp::Mul, stride, &self.cast_term(round, stride.ty.scalar()));
        self.binary_term(BinOp::Add, start, &offset)
    }

    fn in_one_width(&self, a: &Term, b: &Term) -> [Term; 2] {
        [a, b].map(|term| self.cast_term(term, ScalarTy::unsigned(a.ty.size().max(b.ty.size()))))
    }

    /// The item's type says whether items are borrowed or copied.
    fn apply(&self, rule: &Rule, round: &Term, ty: &Ty) -> Term {
        match rule {
            Rule::Count { start, stride } => self.nth(start, stride, round),
            Rule::Item { items, index } => self
                .coerce(self.address(items.item(&self.apply(index, round, &Ty::USIZE)), false), ty),
            Rule::Pair(rules) => {
                let fields =
                    [0, 1].map(|index| self.apply(&rules[index], round, ty.part(index).1).operand);
                Term::fixed(Operand::Aggregate(ty.clone(), fields.into()), ty.clone())
            }
        }
    }
}
