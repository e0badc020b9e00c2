//! Tracing of variables, fields and indexing.

use std::panic::Location;

use super::builder::Term;
use super::{BinOp, Builder, Operand, Stmt, Sym, Ty};
use crate::element::{Element, Value};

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

#[diagnostic::on_unimplemented(message = "device code can index arrays and slices, not `{Self}`")]
pub trait Indexable {
    type Item;
}
impl<T: Element, const N: usize> Indexable for [T; N] {
    type Item = T;
}
impl<T: Element> Indexable for &[T] {
    type Item = T;
}

impl Term {
    /// A field or item whose number is known.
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
        Self { operand, ty: self.ty.item().clone(), mutable: self.mutable }
    }

    fn len(&self) -> Self {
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

impl Builder {
    /// `let x;`, and the value of an expression that never finishes.
    pub fn unassigned<T: Value>(&self) -> Sym<T> {
        self.sym(Term { mutable: true, ..self.local(T::ty()) })
    }

    /// `let mut x = value;`
    #[inline]
    pub fn variable<T>(&self, value: Sym<T>) -> Sym<T> {
        self.copy_of(value.erase(), true).retype()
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

    pub fn member<T, R: Value>(&self, whole: Sym<T>, member: Member) -> Sym<R> {
        self.member_erased(whole.erase(), member, R::ty).retype()
    }

    /// The two arguments of a binary operator.
    pub(crate) fn pair<T: Value>(&self, pair: Sym<(T, T)>) -> (Sym<T>, Sym<T>) {
        (self.member(pair, Member::Nth(0)), self.member(pair, Member::Nth(1)))
    }

    #[inline]
    #[track_caller]
    pub fn index<T: Indexable>(&self, items: Sym<T>, index: Sym<usize>) -> Sym<T::Item> {
        self.index_erased(items.erase(), index, Location::caller()).retype()
    }

    pub fn len<T: Indexable>(&self, items: Sym<T>) -> Sym<usize> {
        self.read(self.sym(self.term(items.erase()).len()))
    }

    fn copy_of(&self, value: Sym<()>, mutable: bool) -> Sym<()> {
        let value = self.term(value);
        let copy = Term { mutable, ..self.local(value.ty) };
        self.emit(Stmt::Assign(copy.operand.clone(), value.operand));
        self.sym(copy)
    }

    fn read_erased(&self, place: Sym<()>) -> Sym<()> {
        if self.term(place).mutable { self.copy_of(place, false) } else { place }
    }

    fn assign_erased(&self, place: Sym<()>, value: Sym<()>) -> Sym<()> {
        self.emit(Stmt::Assign(self.term(place).operand, self.term(value).operand));
        self.unit()
    }

    fn member_erased(&self, whole: Sym<()>, member: Member, ty: fn() -> Ty) -> Sym<()> {
        let whole = self.term(whole);
        match member.index_in(&whole.ty) {
            Some(index) => self.sym(whole.part(index)),
            None => self.refuse(format!("a field reached through `Deref` ({member:?})"), ty()),
        }
    }

    fn index_erased(&self, items: Sym<()>, index: Sym<usize>, at: &'static Location) -> Sym<()> {
        let (items, index) = (self.term(items), self.term(index.erase()));
        let len = items.len();
        if index.known().zip(len.known()).is_none_or(|(index, len)| index >= len) {
            self.fault_if(self.binary_term(BinOp::Ge, &index, &len), "index out of bounds", at);
        }
        self.sym(items.item(&index))
    }
}
