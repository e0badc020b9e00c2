//! Tracing of references and slices.

use std::panic::Location;

use impel_ir::{BinOp, Operand, Ty};

use super::builder::Term;
use super::{Builder, Sym};
use crate::element::DeviceValue;
use crate::element::local::{Indexable, Place, Reference};

#[impel_macros::tracer]
impl Builder {
    /// `&place` or `&mut place`, coerced to `R`.
    pub fn borrow<T, R: DeviceValue>(&self, place: Sym<T>, exclusive: bool) -> Sym<R> {
        self.sym(self.coerce(self.address(self.term(place.erase()), exclusive), &R::ty()))
    }

    /// A place that is about to be assigned, or borrowed exclusively as a slice or by an iterator.
    pub fn writable<T>(&self, place: Sym<T>) -> Sym<T> {
        self.sym(self.addressable(self.term(place.erase()), true))
    }

    /// A reference, as the type `R` that Rust coerces or reborrows it to. Other values pass as they are.
    pub fn coerced<T, R: DeviceValue>(&self, value: Sym<T>) -> Sym<R> {
        self.sym(self.coerce(self.term(value.erase()), &R::ty()))
    }

    /// What a body is given of a place: `R` is its type, with some parts borrowed.
    pub(crate) fn lend<T, R: DeviceValue>(&self, place: Sym<T>) -> Sym<R> {
        self.sym(self.lend_as(self.term(place.erase()), &R::ty()))
    }

    fn lend_as(&self, place: Term, lent: &Ty) -> Term {
        match lent {
            _ if place.ty == *lent => self.snapshot(place),
            Ty::Ref(_) => self.address(place, true),
            _ => {
                let parts = lent
                    .parts()
                    .enumerate()
                    .map(|(at, (_, ty))| self.lend_as(place.part(at), ty).operand);
                Term::fixed(Operand::Aggregate(lent.clone(), parts.collect()), lent.clone())
            }
        }
    }

    /// `&*reference`.
    pub fn reborrow<T: Reference, R: DeviceValue>(&self, reference: Sym<T>) -> Sym<R> {
        self.coerced(reference)
    }

    pub fn deref<R: Reference<Target: Place>>(
        &self,
        reference: Sym<R>,
    ) -> Sym<<R::Target as Place>::Held> {
        let reference = self.term(reference.erase());
        self.sym(if let Ty::Slice(_) = reference.ty { reference } else { self.target(reference) })
    }

    /// `&items[start..end]`.
    #[track_caller]
    pub fn subslice<T: Indexable, R>(
        &self,
        items: Sym<T>,
        start: Option<Sym<usize>>,
        end: Option<Sym<usize>>,
        inclusive: bool,
    ) -> Sym<R> {
        self.sym(self.checked_subslice(items.erase(), start, end, inclusive, Location::caller()))
    }

    fn checked_subslice(
        &self,
        items: Sym<()>,
        start: Option<Sym<usize>>,
        end: Option<Sym<usize>>,
        inclusive: bool,
        at: &'static Location,
    ) -> Term {
        let items = self.addressable(self.peel(self.term(items)), false);
        let start = start.map_or(Term::usize(0), |start| self.term(start.erase()));
        let mut end = end.map_or(items.len(), |end| self.term(end.erase()));
        let past_end =
            self.binary_term(if inclusive { BinOp::Ge } else { BinOp::Gt }, &end, &items.len());
        self.fault_if(past_end, "range end out of bounds", at);
        if inclusive {
            end = self.binary_term(BinOp::Add, &end, &Term::usize(1));
        }
        self.fault_if(self.binary_term(BinOp::Gt, &start, &end), "range starts after its end", at);
        self.slice(&items, start.clone(), self.binary_term(BinOp::Sub, &end, &start))
    }

    pub(super) fn slice(&self, items: &Term, start: Term, len: Term) -> Term {
        let operand =
            Operand::Subslice(Box::new([items.operand.clone(), start.operand, len.operand]));
        self.snapshot(Term {
            operand,
            ty: Ty::Slice(Box::new(items.ty.item().clone())),
            mutable: true,
        })
    }

    /// A temporary needs a variable of its own, since it may be an alias of a constant or of
    /// another temporary.
    pub(super) fn addressable(&self, place: Term, exclusive: bool) -> Term {
        if exclusive && !matches!(place.ty, Ty::Ref(_) | Ty::Slice(_)) {
            self.note_change(&place.operand);
        }
        if place.mutable || (!exclusive && is_stored(&place.operand)) {
            place
        } else {
            self.copy_of(place, true)
        }
    }

    pub(super) fn address(&self, place: Term, exclusive: bool) -> Term {
        let Term { operand, ty, .. } = self.addressable(place, exclusive);
        if exclusive {
            self.note_change(&operand);
        }
        self.snapshot(Term {
            operand: Operand::Address(Box::new(operand)),
            ty: Ty::Ref(Box::new(ty)),
            mutable: true,
        })
    }

    /// What a reference points to can change once the borrow ends, so it always counts as mutable.
    pub(super) fn target(&self, reference: Term) -> Term {
        let Term { operand, ty: Ty::Ref(ty), .. } = self.snapshot(reference) else {
            unreachable!("only a reference has a target")
        };
        Term { operand: Operand::Deref(Box::new(operand)), ty: *ty, mutable: true }
    }

    /// Follows every reference, as field access, indexing and method calls do.
    pub(super) fn peel(&self, term: Term) -> Term {
        match term.ty {
            Ty::Ref(_) => self.peel(self.target(term)),
            Ty::Slice(_) => self.snapshot(term),
            _ => term,
        }
    }

    /// Rust's implicit conversions between references.
    pub(super) fn coerce(&self, term: Term, wanted: &Ty) -> Term {
        match (&term.ty, wanted) {
            (ty, _) if ty == wanted => term,
            (Ty::Ref(target), Ty::Slice(_)) if matches!(**target, Ty::Array(..)) => {
                let array = self.target(term);
                self.slice(&array, Term::usize(0), array.len())
            }
            (Ty::Ref(_), _) => self.coerce(self.snapshot(self.target(term)), wanted),
            _ => self.term(self.refuse("this implicit conversion".into(), wanted.clone())),
        }
    }
}

fn is_stored(operand: &Operand) -> bool {
    match operand {
        Operand::Var(_) | Operand::Param(_) | Operand::Table(_) => true,
        Operand::Field(whole, _) | Operand::Payload(whole, _) | Operand::Item(whole, _) => {
            is_stored(whole)
        }
        _ => false,
    }
}
