//! Records IR as traced code runs. The generic methods are thin shells over plain ones, since
//! every operator of every client instantiates them.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use impel_ir::{Computation, Function, FunctionId, Module, Operand, ParamId, Stmt, Ty, Var};

use super::Sym;
use super::closure::Template;
use crate::element::DeviceValue;
use crate::{Error, Result};

/// What a [`Sym`] stands for.
#[derive(Clone)]
pub(super) struct Term {
    pub operand: Operand,
    pub ty: Ty,
    /// Whether a later assignment can change it.
    pub mutable: bool,
}

impl Term {
    pub fn fixed(operand: Operand, ty: Ty) -> Self {
        Self { operand, ty, mutable: false }
    }
}

/// A function that is being traced.
#[derive(Default)]
pub(super) struct Frame {
    vars: Vec<Ty>,
    arity: usize,
    /// The statement lists that are open, innermost last.
    pub lists: Vec<Vec<Stmt>>,
    /// The variables that have been assigned or borrowed exclusively, since `Builder::enclose` if that made them.
    pub changed: HashSet<Var>,
}

#[derive(Default)]
pub(super) struct State {
    pub module: Module,
    pub terms: Vec<Term>,
    pub labels: usize,
    frames: Vec<Frame>,
    /// Device functions by the type of their body; `None` while one is being traced.
    pub traced: HashMap<TypeId, Option<FunctionId>>,
    pub closures: Vec<Template>,
    refusal: Option<String>,
}

#[derive(Default)]
pub struct Builder(pub(super) RefCell<State>);

impl State {
    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("statements belong to a function")
    }
}

#[impel_macros::tracer]
impl Builder {
    pub(crate) fn finish(self) -> Result<Module> {
        let state = self.0.into_inner();
        state.refusal.map_or(Ok(state.module), |what| Err(Error::Unsupported(what)))
    }

    /// Declares the next run-time parameter.
    pub(crate) fn param<T: DeviceValue>(&self) -> ParamId {
        self.param_of(T::ty())
    }

    pub(crate) fn captured<T: DeviceValue>(&self) -> Sym<T> {
        self.sym(Term::fixed(Operand::Param(self.param::<T>()), T::ty()))
    }

    /// Traces a function that takes the fields of a tuple.
    pub(crate) fn function(&self, arguments: Ty, body: &dyn Fn(Sym<()>) -> Sym<()>) -> FunctionId {
        self.end_function(body(self.begin_function(arguments)))
    }

    pub(crate) fn param_of(&self, ty: Ty) -> ParamId {
        let params = &mut self.0.borrow_mut().module.params;
        params.push(ty);
        params.len() - 1
    }

    /// Opens a function with one argument for each field of the tuple `arguments`.
    pub(super) fn begin_function(&self, arguments: Ty) -> Sym<()> {
        let arity = arguments.part_count();
        let vars = (0..arity).map(|i| arguments.part(i).1.clone()).collect();
        self.0.borrow_mut().frames.push(Frame {
            vars,
            arity,
            lists: vec![Vec::new()],
            changed: HashSet::new(),
        });
        let tuple = Operand::Aggregate(arguments.clone(), (0..arity).map(Operand::Var).collect());
        self.sym(Term::fixed(tuple, arguments))
    }

    pub(super) fn end_function(&self, result: Sym<()>) -> FunctionId {
        let Term { operand: result, ty: result_ty, .. } = self.term(result);
        let body = self.close_list();
        let mut state = self.0.borrow_mut();
        let Frame { vars, arity, .. } = state.frames.pop().expect("a function is open");
        state.module.functions.push(Function { vars, arity, body, result, result_ty });
        state.module.functions.len() - 1
    }

    /// Makes `finish` fail, and gives a stand-in so that tracing can run to its end.
    pub(crate) fn refuse(&self, what: String, ty: Ty) -> Sym<()> {
        self.0.borrow_mut().refusal.get_or_insert(what);
        self.sym(self.local(ty))
    }

    #[inline]
    pub(super) fn sym<T>(&self, term: Term) -> Sym<T> {
        Sym::new(self.intern(term))
    }

    fn intern(&self, term: Term) -> usize {
        let terms = &mut self.0.borrow_mut().terms;
        terms.push(term);
        terms.len() - 1
    }

    pub(super) fn term(&self, sym: Sym<()>) -> Term {
        self.0.borrow().terms[sym.0].clone()
    }

    fn declare(&self, ty: Ty) -> Var {
        let mut state = self.0.borrow_mut();
        let vars = &mut state.frame().vars;
        vars.push(ty);
        vars.len() - 1
    }

    /// A new variable, which the caller assigns before anything reads it.
    pub(super) fn local(&self, ty: Ty) -> Term {
        Term::fixed(Operand::Var(self.declare(ty.clone())), ty)
    }

    pub(super) fn compute(&self, ty: Ty, computation: Computation) -> Term {
        let var = self.declare(ty.clone());
        self.emit(Stmt::Compute(var, computation));
        Term::fixed(Operand::Var(var), ty)
    }

    pub(super) fn emit(&self, stmt: Stmt) {
        self.0.borrow_mut().frame().lists.last_mut().expect("a list is open").push(stmt);
    }

    pub(super) fn open_list(&self) {
        self.0.borrow_mut().frame().lists.push(Vec::new());
    }

    pub(super) fn close_list(&self) -> Vec<Stmt> {
        self.0.borrow_mut().frame().lists.pop().expect("a list is open")
    }
}
