//! Records IR as traced code runs. The generic methods are thin shells over plain ones, since
//! every operator of every client instantiates them.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::HashMap;

use impel_ir::{Computation, Function, FunctionId, Module, Operand, ParamId, Stmt, Ty, Var};

use super::Sym;
use crate::element::{DeviceValue, Element};
use crate::{Error, Result};

/// Identifies the function that the host's copy of a call reaches.
#[derive(Clone, Copy, PartialEq)]
pub struct Callee(TypeId);

impl Callee {
    pub fn of<F>(_: &F) -> Self {
        Self(typeid::of::<F>())
    }
}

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
    /// Rust may give such a borrow the lifetime `'static`, but here it ends with the function.
    pub borrows_temporary: bool,
}

#[derive(Default)]
pub(super) struct State {
    pub module: Module,
    pub terms: Vec<Term>,
    pub labels: usize,
    frames: Vec<Frame>,
    /// Device functions by the type of their body; `None` while one is being traced.
    traced: HashMap<TypeId, Option<FunctionId>>,
    refusal: Option<String>,
}

#[derive(Default)]
pub struct Builder(pub(super) RefCell<State>);

impl State {
    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("statements belong to a function")
    }
}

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

    /// Calls a device function, tracing its body at its first use.
    pub fn call<A: DeviceValue, R: DeviceValue, F>(
        &self,
        name: &str,
        arguments: Sym<A>,
        body: F,
    ) -> Sym<R>
    where
        F: Fn(Sym<A>) -> Sym<R>,
    {
        let body = |arguments: Sym<()>| body(arguments.retype()).erase();
        self.call_erased(name, typeid::of::<F>(), arguments.erase(), R::ty(), &body).retype()
    }

    /// Refuses a function that hides another of the same name, whose trace the macro has found in
    /// its place.
    pub fn expect_callee(&self, name: &str, traced: Callee, called: Callee) {
        if traced != called {
            self.refuse(
                format!("the function `{name}`, which hides one that device code has,"),
                Ty::Unit,
            );
        }
    }

    fn call_erased(
        &self,
        name: &str,
        key: TypeId,
        arguments: Sym<()>,
        result: Ty,
        body: &dyn Fn(Sym<()>) -> Sym<()>,
    ) -> Sym<()> {
        if result.holds_reference() {
            return self.refuse(format!("returning a reference from `{name}`"), result);
        }
        let arguments = self.term(arguments);
        let known = self.0.borrow().traced.get(&key).copied();
        let function = match known {
            Some(Some(function)) => function,
            // A GPU thread's stack is small, and overflowing it is no recoverable fault.
            Some(None) => return self.refuse(format!("the recursive function `{name}`"), result),
            None => {
                self.0.borrow_mut().traced.insert(key, None);
                let result = body(self.begin_function(arguments.ty.clone()));
                if self.0.borrow_mut().frame().borrows_temporary
                    && can_receive_reference(&arguments.ty)
                {
                    self.refuse(
                        format!("a borrow in `{name}` that could outlive it through a parameter"),
                        Ty::Unit,
                    );
                }
                let function = self.end_function(result);
                self.0.borrow_mut().traced.insert(key, Some(function));
                function
            }
        };
        let operands = (0..arguments.ty.part_count()).map(|i| arguments.part(i).operand).collect();
        self.sym(self.compute(result, Computation::Call(function, operands)))
    }

    pub(crate) fn param_of(&self, ty: Ty) -> ParamId {
        let params = &mut self.0.borrow_mut().module.params;
        params.push(ty);
        params.len() - 1
    }

    /// Opens a function with one argument for each field of the tuple `arguments`.
    fn begin_function(&self, arguments: Ty) -> Sym<()> {
        let arity = arguments.part_count();
        let vars = (0..arity).map(|i| arguments.part(i).1.clone()).collect();
        self.0.borrow_mut().frames.push(Frame {
            vars,
            arity,
            lists: vec![Vec::new()],
            borrows_temporary: false,
        });
        let tuple = Operand::Aggregate(arguments.clone(), (0..arity).map(Operand::Var).collect());
        self.sym(Term::fixed(tuple, arguments))
    }

    fn end_function(&self, result: Sym<()>) -> FunctionId {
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

    /// The value of a literal or a `const`.
    pub fn constant<T: Constant>(&self, value: T) -> Sym<T> {
        value.trace(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an impel element",
    note = "elements are numbers, `bool`, tuples, arrays and structs with `#[derive(Element)]`"
)]
pub trait Constant: Sized {
    fn trace(self, builder: &Builder) -> Sym<Self>;
}

impl<T: Element> Constant for T {
    #[inline]
    fn trace(self, builder: &Builder) -> Sym<T> {
        // SAFETY: `T::ty()` describes the value.
        builder.sym(unsafe { builder.constant_at(T::ty(), (&raw const self).cast()) })
    }
}

/// Whether a reference could be stored through a value of this type.
fn can_receive_reference(ty: &Ty) -> bool {
    match ty {
        Ty::Slice(target) | Ty::Ref(target) => target.holds_reference(),
        Ty::Array(item, _) => can_receive_reference(item),
        _ => ty.parts().any(|(_, field)| can_receive_reference(field)),
    }
}
