//! Tracing of branches, loops, jumps and faults.

use std::panic::Location;

use impel_ir::{BinOp, Fault, FaultSite, Label, Stmt, Ty};

use super::builder::Term;
use super::{Builder, Sym};
use crate::element::DeviceValue;

/// The end of an open block that gives a `T`. `return`, `break`, `continue` and `match` all
/// become jumps to one.
pub struct Exit<T> {
    label: Label,
    result: Sym<T>,
}

pub struct Deferred(Vec<Stmt>);

impl<T> Clone for Exit<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Exit<T> {}

#[impel_macros::tracer]
impl Builder {
    pub fn begin_block<T: DeviceValue>(&self) -> Exit<T> {
        Exit { result: self.sym(self.local(T::ty())), label: self.open_block() }
    }

    #[inline]
    pub fn leave<T>(&self, exit: Exit<T>, value: Sym<T>) {
        self.assign(exit.result, value);
        self.emit(Stmt::Break(exit.label));
    }

    pub fn leave_unless(&self, condition: Sym<bool>, exit: Exit<()>) {
        let condition = self.term(condition.erase()).operand;
        self.emit(Stmt::If(condition, Vec::new(), vec![Stmt::Break(exit.label)]));
    }

    #[inline]
    pub fn end_block<T>(&self, exit: Exit<T>, value: Sym<T>) -> Sym<T> {
        self.assign(exit.result, value);
        self.close_block(exit.label);
        exit.result
    }

    pub fn begin_loop(&self) {
        self.0.borrow_mut().module.has_open_loop = true;
        self.begin_fixed_loop();
    }

    /// One whose greatest length is a constant.
    pub(super) fn begin_fixed_loop(&self) {
        self.open_list();
    }

    pub fn end_loop(&self) {
        self.emit(Stmt::Loop(self.close_list()));
    }

    /// Gives the variable that both branches assign.
    pub fn begin_if<T: DeviceValue>(&self) -> Sym<T> {
        self.open_list();
        self.sym(self.local(T::ty()))
    }

    #[inline]
    pub fn begin_else<T>(&self, result: Sym<T>, then: Sym<T>) {
        self.assign(result, then);
        self.open_list();
    }

    #[inline]
    pub fn end_if<T>(&self, condition: Sym<bool>, result: Sym<T>, otherwise: Sym<T>) -> Sym<T> {
        self.assign(result, otherwise);
        self.close_if(condition);
        result
    }

    /// Starts statements whose place in the order is not known yet.
    pub fn begin_deferred(&self) {
        self.open_list();
    }

    pub fn end_deferred(&self) -> Deferred {
        Deferred(self.close_list())
    }

    #[inline]
    pub fn in_order(&self, mut both: [Deferred; 2], are_swapped: bool) {
        both.rotate_left(are_swapped.into());
        both.into_iter().flat_map(|list| list.0).for_each(|stmt| self.emit(stmt));
    }

    /// Where the host panics.
    #[track_caller]
    pub fn fault(&self, cause: &'static str) {
        self.emit(self.fault_at(cause, Location::caller()));
    }

    pub(super) fn fault_if(&self, condition: Term, cause: &'static str, at: &'static Location) {
        self.emit(Stmt::If(condition.operand, vec![self.fault_at(cause, at)], Vec::new()));
    }

    /// Emits a loop over `0..len`.
    pub(super) fn for_each_index(&self, len: &Term, body: &mut dyn FnMut(&Term)) {
        let index = self.local(Ty::USIZE);
        self.emit(Stmt::Assign(index.operand.clone(), Term::usize(0).operand));
        let done = self.begin_block();
        if len.known().is_some() {
            self.begin_fixed_loop()
        } else {
            self.begin_loop()
        }
        self.leave_unless(self.sym(self.binary_term(BinOp::Lt, &index, len)), done);
        body(&index);
        let next = self.binary_term(BinOp::Add, &index, &Term::usize(1));
        self.emit(Stmt::Assign(index.operand, next.operand));
        self.end_loop();
        self.end_block(done, self.unit());
    }

    fn fault_at(&self, cause: &'static str, at: &'static Location) -> Stmt {
        let faults = &mut self.0.borrow_mut().module.faults;
        faults.push(FaultSite { cause, file: at.file(), line: at.line() });
        Stmt::Fault(Fault::Site(faults.len() - 1))
    }

    fn open_block(&self) -> Label {
        self.open_list();
        let mut state = self.0.borrow_mut();
        state.labels += 1;
        state.labels
    }

    fn close_block(&self, label: Label) {
        self.emit(Stmt::Block(label, self.close_list()));
    }

    fn close_if(&self, condition: Sym<bool>) {
        let (otherwise, then) = (self.close_list(), self.close_list());
        self.emit(Stmt::If(self.term(condition.erase()).operand, then, otherwise));
    }
}
