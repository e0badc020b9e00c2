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

#[derive(Clone)]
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
    /// Up to `size` items from an index.
    Run {
        items: Term,
        index: Box<Rule>,
        size: Term,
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
            Self::Item { index, .. } | Self::Run { index, .. } => index.for_each_count(change),
            Self::Pair(rules) => rules.iter_mut().for_each(|rule| rule.for_each_count(change)),
        }
    }
}

#[impel_macros::tracer]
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

    pub fn take(&self, iteration: Iteration, count: Sym<usize>) -> Iteration {
        let limit = self.count(Term::usize(0), &self.term(count.erase()), false);
        let rule = iteration.rule.clone();
        Iteration { rule, ..self.zip(iteration, limit) }
    }

    pub fn skip(&self, mut iteration: Iteration, count: Sym<usize>) -> Iteration {
        let [last, count] = self.in_one_width(&iteration.last, &self.term(count.erase()));
        let some_are_left = self.binary_term(BinOp::Le, &count, &last);
        iteration.has_rounds =
            self.binary_term(BinOp::BitAnd, &iteration.has_rounds, &some_are_left);
        iteration.last = self
            .cast_term(&self.binary_term(BinOp::Sub, &last, &count), iteration.last.ty.scalar());
        iteration
            .rule
            .for_each_count(&mut |start, stride| *start = self.nth(start, stride, &count));
        iteration
    }

    #[track_caller]
    pub fn windows(&self, items: Iteration, size: Sym<usize>) -> Iteration {
        let spare = self.binary_term(BinOp::Sub, &self.term(size.erase()), &Term::usize(1));
        self.runs(self.rev(self.skip(self.rev(items), self.sym(spare))), size, Location::caller())
    }

    #[track_caller]
    pub fn chunks(&self, items: Iteration, size: Sym<usize>) -> Iteration {
        self.stride(self.runs(items, size, Location::caller()), self.term(size.erase()))
    }

    #[track_caller]
    pub fn chunks_exact(&self, items: Iteration, size: Sym<usize>) -> Iteration {
        self.stride(self.windows(items, size), self.term(size.erase()))
    }

    #[track_caller]
    pub fn step_by(&self, iteration: Iteration, step: Sym<usize>) -> Iteration {
        self.stride(iteration, self.nonzero(step, "the step is zero", Location::caller()))
    }

    fn nonzero(&self, number: Sym<usize>, cause: &'static str, at: &'static Location) -> Term {
        let number = self.term(number.erase());
        if number.known().is_none_or(|number| number == 0) {
            self.fault_if(self.binary_term(BinOp::Eq, &number, &Term::usize(0)), cause, at);
        }
        number
    }

    /// Gives the slice that starts at each of some items, in place of the item.
    fn runs(&self, iteration: Iteration, size: Sym<usize>, at: &'static Location) -> Iteration {
        let Rule::Item { items, index } = iteration.rule else {
            unreachable!("only a slice has runs")
        };
        Iteration {
            rule: Rule::Run { items, index, size: self.nonzero(size, "the size is zero", at) },
            ..iteration
        }
    }

    fn stride(&self, mut iteration: Iteration, step: Term) -> Iteration {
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
        Iteration {
            has_rounds: self.binary_term(BinOp::BitAnd, &first.has_rounds, &second.has_rounds),
            is_fixed: first.is_fixed || second.is_fixed,
            last: self.least(&first.last, &second.last),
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

    /// The item's type says whether items are borrowed or copied.
    fn apply(&self, rule: &Rule, round: &Term, ty: &Ty) -> Term {
        match rule {
            Rule::Count { start, stride } => self.nth(start, stride, round),
            Rule::Item { items, index } => self
                .coerce(self.address(items.item(&self.apply(index, round, &Ty::USIZE)), false), ty),
            Rule::Run { items, index, size } => {
                let start = self.apply(index, round, &Ty::USIZE);
                let len = self.least(size, &self.binary_term(BinOp::Sub, &items.len(), &start));
                self.slice(items, start, len)
            }
            Rule::Pair(rules) => {
                let fields =
                    [0, 1].map(|index| self.apply(&rules[index], round, ty.part(index).1).operand);
                Term::fixed(Operand::Aggregate(ty.clone(), fields.into()), ty.clone())
            }
        }
    }
}
