//! Tracing of the standard library's atomics.

use std::panic::Location;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use impel_ir::{AtomicOp, BinOp, Computation, Operand, ScalarTy, Ty, UnOp};

use super::Builder;
use super::builder::Term;

const ORDERINGS: [Ordering; 5] = [Relaxed, Release, Acquire, AcqRel, SeqCst];

fn literal(ordering: Ordering) -> Term {
    Term::literal(ScalarTy::unsigned(1), ordering as u128)
}

pub(super) fn operation(method: &str) -> Option<AtomicOp> {
    Some(match method {
        "load" => AtomicOp::Load,
        "store" => AtomicOp::Store,
        "swap" => AtomicOp::Swap,
        "fetch_add" | "fetch_sub" => AtomicOp::Add,
        "fetch_and" => AtomicOp::And,
        "fetch_nand" => AtomicOp::Nand,
        "fetch_or" => AtomicOp::Or,
        "fetch_xor" => AtomicOp::Xor,
        "fetch_min" => AtomicOp::Min,
        "fetch_max" => AtomicOp::Max,
        "compare_exchange" | "compare_exchange_weak" => AtomicOp::CompareExchange,
        _ => return None,
    })
}

#[impel_macros::tracer]
impl Builder {
    /// A call of a method for which `operation` gives `op`, with a result of type `ty`.
    pub(super) fn atomic(
        &self,
        (method, op): (&str, AtomicOp),
        place: &Term,
        arguments: &[Term],
        ty: Ty,
        at: &'static Location,
    ) -> Term {
        let zero = Term::literal(place.ty.scalar(), 0);
        let run = |ordering, value: &Term, expected: &Term| {
            let operands = [place, value, expected].map(|term| term.operand.clone());
            self.compute(
                place.ty.clone(),
                Computation::Atomic(op, place.ty.scalar(), ordering, operands),
            )
        };
        let ordering = |term, refused| self.ordering(term, refused, at);
        match arguments {
            [order] => run(ordering(order, &[Release, AcqRel]), &zero, &zero),
            [value, order] if op == AtomicOp::Store => {
                run(ordering(order, &[Acquire, AcqRel]), value, &zero);
                Term::fixed(Operand::Unit, ty)
            }
            [value, order] if method == "fetch_sub" => {
                run(ordering(order, &[]), &self.unary_term(UnOp::Neg, value.clone()), &zero)
            }
            [value, order] => run(ordering(order, &[]), value, &zero),
            [expected, value, success, failure] => {
                let is_weaker = ordering(failure, &[Release, AcqRel]) == Relaxed;
                let old =
                    run(if is_weaker { ordering(success, &[]) } else { SeqCst }, value, expected);
                let fields = [self.binary_term(BinOp::Eq, &old, expected), old.clone(), old];
                Term::fixed(Operand::Aggregate(ty.clone(), fields.map(|it| it.operand).into()), ty)
            }
            _ => unreachable!("the host's copy has called `{method}` rightly"),
        }
    }

    /// One that is at least as strong as the term's. It faults where the host would panic.
    fn ordering(&self, term: &Term, refused: &[Ordering], at: &'static Location) -> Ordering {
        let known = ORDERINGS.into_iter().find(|&it| term.known() == Some(it as u128));
        for &bad in refused.iter().filter(|&&bad| known.is_none_or(|known| known == bad)) {
            let is_bad = self.binary_term(BinOp::Eq, term, &literal(bad));
            self.fault_if(is_bad, "this atomic operation has no such ordering", at);
        }
        known.unwrap_or(SeqCst)
    }
}
