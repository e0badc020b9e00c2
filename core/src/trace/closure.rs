//! Tracing of closures. A body is recorded once, and copied to each call. All of that happens within one
//! function, since one that takes a closure is inlined, so a body uses the variables around it as they are.

use std::marker::PhantomData;

use impel_ir::{FunctionId, Label, Stmt, Ty};

use super::builder::Term;
use super::{Builder, Sym};
use crate::element::DeviceValue;

#[derive(Clone)]
pub(super) struct Template {
    parameters: Vec<Term>,
    body: Vec<Stmt>,
    result: Term,
    /// Those of the body are past the first, and up to the second.
    labels: [Label; 2],
}

/// A closure from the tuple `A` to `R`, until its body is recorded.
pub struct Closure<A, R>(PhantomData<Sym<(A, R)>>);

impl<A, R> Closure<A, R> {
    pub const UNKNOWN: Self = Self(PhantomData);

    /// The body of the real closure that stands for it in witnesses.
    pub fn stand_in(&self, _: A) -> R {
        unreachable!()
    }
}

impl<A, R> Clone for Closure<A, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R> Copy for Closure<A, R> {}

#[impel_macros::tracer]
impl Builder {
    /// A closure of the type `F`, as the number of its template. Its body comes later, once a call has given its parameters' types.
    pub fn closure<F>(&self) -> Sym<F> {
        let (empty, count) = (Term::usize(0), self.0.borrow().closures.len());
        let template =
            Template { parameters: Vec::new(), body: Vec::new(), result: empty, labels: [0; 2] };
        self.0.borrow_mut().closures.push(template);
        self.sym(Term::usize(count))
    }

    pub fn begin_closure<F, A: DeviceValue, R>(&self, closure: Sym<F>, _: Closure<A, R>) -> Sym<A> {
        self.begin_closure_erased(self.number(closure.erase()), &A::ty()).retype()
    }

    #[inline]
    pub fn end_closure<F, A, R>(&self, closure: Sym<F>, _: Closure<A, R>, result: Sym<R>) {
        let (number, result, body) =
            (self.number(closure.erase()), self.term(result.erase()), self.close_list());
        let state = &mut *self.0.borrow_mut();
        let template = &mut state.closures[number];
        (template.body, template.result, template.labels[1]) = (body, result, state.labels);
    }

    #[inline]
    pub fn call_closure<F, R>(&self, closure: Sym<F>, arguments: &[Sym<()>]) -> Sym<R> {
        self.call_closure_erased(self.number(closure.erase()), arguments).retype()
    }

    /// An operator that another captures, as the number of its function.
    pub(crate) fn operator<F>(&self, function: FunctionId) -> Sym<F> {
        self.sym(Term::usize(function))
    }

    pub(crate) fn call_operator(&self, arguments: Sym<()>, result: Ty) -> Sym<()> {
        let [operator, arguments] = [0, 1].map(|index| self.argument::<(), ()>(arguments, index));
        match self.term(operator).known() {
            Some(function) => self.call_function(function as FunctionId, arguments, result),
            None => {
                self.refuse("calling a captured operator through another variable".into(), result)
            }
        }
    }

    fn number(&self, closure: Sym<()>) -> usize {
        self.term(closure).known().expect("the macros never store a closure") as usize
    }

    fn begin_closure_erased(&self, number: usize, arguments: &Ty) -> Sym<()> {
        let parameters = Vec::from_iter(arguments.parts().map(|(_, ty)| self.local(ty.clone())));
        self.open_list();
        {
            let state = &mut *self.0.borrow_mut();
            let template = &mut state.closures[number];
            (template.parameters, template.labels[0]) = (parameters.clone(), state.labels);
        }
        self.pack(parameters)
    }

    fn call_closure_erased(&self, number: usize, arguments: &[Sym<()>]) -> Sym<()> {
        let Template { parameters, mut body, result, labels } =
            self.0.borrow().closures[number].clone();
        for (parameter, &argument) in parameters.into_iter().zip(arguments) {
            self.emit(Stmt::Assign(
                parameter.operand,
                self.coerce(self.term(argument), &parameter.ty).operand,
            ));
        }
        let shift = self.0.borrow().labels - labels[0];
        self.0.borrow_mut().labels = labels[1] + shift;
        shift_labels(&mut body, shift);
        body.into_iter().for_each(|stmt| self.emit(stmt));
        self.sym(self.copy_of(result, false))
    }
}

fn shift_labels(list: &mut [Stmt], shift: Label) {
    for stmt in list {
        if let Stmt::Block(label, _) | Stmt::Break(label) = stmt {
            *label += shift;
        }
        match stmt {
            Stmt::If(_, yes, no) => {
                [yes, no].into_iter().for_each(|list| shift_labels(list, shift))
            }
            Stmt::Block(_, body) | Stmt::Loop(body) => shift_labels(body, shift),
            _ => {}
        }
    }
}
