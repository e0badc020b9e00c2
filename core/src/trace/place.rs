//! Tracing of variables, fields and indexing.

use std::panic::Location;

use impel_ir::{BinOp, Operand, Stmt, Ty};

use super::builder::Term;
use super::{Builder, Sym};
use crate::element::DeviceValue;
use crate::element::local::Indexable;

/// A field of a record or an item of an array, as source code can name it.
#[derive(Clone, Copy, Debug)]
pub enum Member {
    Named(&'static str),
    Nth(usize),
    /// Counted from the end, as after `..` in a pattern.
    NthBack(usize),
}

impl Member {
    pub(super) fn index_in(self, ty: &Ty) -> Option<usize> {
        match (self, ty) {
            (Self::Named(name), Ty::Record(record)) => {
                record.fields.iter().position(|f| f.name == name)
            }
            (Self::Named(_), _) => None,
            (Self::Nth(index), _) => Some(index),
            (Self::NthBack(index), _) => ty.part_count().checked_sub(index + 1),
        }
    }
}

impl Term {
    /// A field or item whose number is known.
    #[inline]
    pub fn part(&self, index: usize) -> Self {
        let operand = match (&self.operand, &self.ty) {
            (Operand::Aggregate(_, parts), _) => parts[index].clone(),
            (whole, Ty::Record(_)) => Operand::Field(Box::new(whole.clone()), index),
            _ => return self.item(&Self::usize(index)),
        };
        Self { operand, ty: self.ty.part(index).1.clone(), mutable: self.mutable }
    }

    /// An item, with no check of the index.
    pub fn item(&self, index: &Term) -> Self {
        let operand =
            Operand::Item(Box::new(self.operand.clone()), Box::new(index.operand.clone()));
        // A slice's items can change once the borrow ends.
        let mutable = self.mutable || matches!(self.ty, Ty::Slice(_));
        Self { operand, ty: self.ty.item().clone(), mutable }
    }

    pub fn len(&self) -> Self {
        match self.ty {
            Ty::Array(_, len) => Self::usize(len),
            _ => Self {
                operand: Operand::Len(Box::new(self.operand.clone())),
                ty: Ty::USIZE,
                mutable: self.mutable,
            },
        }
    }
}

#[impel_macros::tracer]
impl Builder {
    /// `let x;`, and the value of an expression that never finishes.
    pub fn unassigned<T: DeviceValue>(&self) -> Sym<T> {
        self.sym(Term { mutable: true, ..self.local(T::ty()) })
    }

    /// `let mut x = value;`
    #[inline]
    pub fn variable<T>(&self, value: Sym<T>) -> Sym<T> {
        self.variable_erased(value.erase()).retype()
    }

    /// What a place holds now, whatever is assigned to it later.
    #[inline]
    pub fn read<T>(&self, place: Sym<T>) -> Sym<T> {
        self.read_erased(place.erase()).retype()
    }

    #[inline]
    pub fn assign<T>(&self, place: Sym<T>, value: Sym<T>) -> Sym<()> {
        self.assign_erased(place.erase(), value.erase())
    }

    pub fn member<T, R: DeviceValue>(&self, whole: Sym<T>, member: Member) -> Sym<R> {
        self.member_erased(whole.erase(), member, R::ty).retype()
    }

    /// The two arguments of a binary operator.
    pub(crate) fn pair<T: DeviceValue>(&self, pair: Sym<(T, T)>) -> (Sym<T>, Sym<T>) {
        (self.member(pair, Member::Nth(0)), self.member(pair, Member::Nth(1)))
    }

    /// A part of a value that a pattern for `name` names. Through a reference, it is borrowed.
    pub fn destructure<T, R: DeviceValue>(
        &self,
        whole: Sym<T>,
        name: &str,
        member: Member,
    ) -> Sym<R> {
        self.destructure_erased(whole.erase(), name, member, R::ty).retype()
    }

    /// Whether there are as many items as a pattern names, or with `..` in it, at least as many.
    pub fn has_len<T: Indexable>(&self, items: Sym<T>, len: usize, at_least: bool) -> Sym<bool> {
        let found = self.peel(self.term(items.erase())).len();
        let op = if at_least { BinOp::Ge } else { BinOp::Eq };
        self.sym(self.binary_term(op, &found, &Term::usize(len)))
    }

    pub(super) fn copy_of(&self, value: Term, mutable: bool) -> Term {
        let copy = Term { mutable, ..self.local(value.ty) };
        self.emit(Stmt::Assign(copy.operand.clone(), value.operand));
        copy
    }

    pub(super) fn snapshot(&self, place: Term) -> Term {
        if place.mutable { self.copy_of(place, false) } else { place }
    }

    fn variable_erased(&self, value: Sym<()>) -> Sym<()> {
        self.sym(self.copy_of(self.term(value), true))
    }

    fn read_erased(&self, place: Sym<()>) -> Sym<()> {
        self.sym(self.snapshot(self.term(place)))
    }

    fn destructure_erased(
        &self,
        whole: Sym<()>,
        name: &str,
        member: Member,
        ty: fn() -> Ty,
    ) -> Sym<()> {
        let target = self.peel(self.term(whole));
        let part = match target.ty.variants() {
            [] => self.member_erased(self.sym(target), member, ty),
            _ => match self.variant_field(&target, name, member) {
                Some(field) => self.sym(field),
                None => return self.refuse(format!("this pattern for `{name}`"), ty()),
            },
        };
        match self.term(whole).ty {
            Ty::Ref(_) | Ty::Slice(_) => self.sym(self.address(self.term(part), false)),
            _ => part,
        }
    }

    fn assign_erased(&self, place: Sym<()>, value: Sym<()>) -> Sym<()> {
        let place = self.term(place).operand;
        self.note_change(&place);
        self.emit(Stmt::Assign(place, self.term(value).operand));
        self.unit()
    }

    fn member_erased(&self, whole: Sym<()>, member: Member, ty: fn() -> Ty) -> Sym<()> {
        let whole = self.peel(self.term(whole));
        if let (Ty::Slice(_), Member::NthBack(index)) = (&whole.ty, member) {
            let from_end = Term::usize(index + 1);
            return self.sym(whole.item(&self.binary_term(BinOp::Sub, &whole.len(), &from_end)));
        }
        match member.index_in(&whole.ty) {
            Some(index) => self.sym(whole.part(index)),
            None => self.refuse(format!("a field reached through `Deref` ({member:?})"), ty()),
        }
    }

    pub(super) fn checked_item(&self, items: &Term, index: &Term, at: &'static Location) -> Term {
        let len = items.len();
        if index.known().zip(len.known()).is_none_or(|(index, len)| index >= len) {
            self.fault_if(self.binary_term(BinOp::Ge, index, &len), "index out of bounds", at);
        }
        items.item(index)
    }
}
