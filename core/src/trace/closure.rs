//! Tracing of closures. A body is recorded once, and copied to each call. All of that happens within one
//! function, since one that takes a closure is inlined, so a body uses the variables around it as they are.

use std::marker::PhantomData;

use impel_ir::{FunctionId, Label, Operand, Stmt, Ty};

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

/// A `mut` variable that a closure uses.
pub struct Enclosed<T> {
    /// What its body has under that name.
    pub own: Sym<T>,
    original: Sym<T>,
    is_copy: bool,
}

impl<T: Copy> Sym<T> {
    /// It takes precedence over [`MayMove`].
    pub fn copies(self) -> bool {
        true
    }
}

pub trait MayMove: Sized {
    fn copies(self) -> bool {
        false
    }
}

impl<T> MayMove for Sym<T> {}

#[impel_macros::tracer]
impl Builder {
    /// Rust may move a variable into a closure, or capture only what it refers to, and then lets it be assigned
    /// while the closure lives. So the closure has a copy of any such variable, made when the closure is.
    pub fn enclose<T>(&self, original: Sym<T>, is_copy: bool) -> Enclosed<T> {
        let term = self.term(original.erase());
        let own = if is_copy && !term.ty.holds_reference() {
            original
        } else {
            self.sym(self.copy_of(term, true))
        };
        Enclosed { own, original, is_copy }
    }

    /// Ends a closure's body. If that changes its copy, then it has borrowed the variable, which must follow.
    #[inline]
    pub fn disclose<T>(&self, Enclosed { own, original, is_copy }: Enclosed<T>) {
        self.disclose_erased(own.erase(), original.erase(), is_copy);
    }

    pub(super) fn note_change(&self, mut place: &Operand) {
        while let Operand::Field(whole, _) | Operand::Payload(whole, _) | Operand::Item(whole, _) =
            place
        {
            place = whole;
        }
        if let Operand::Var(var) = place {
            self.0.borrow_mut().frame().changed.insert(*var);
        }
    }

    fn disclose_erased(&self, own: Sym<()>, original: Sym<()>, is_copy: bool) {
        let Term { operand: Operand::Var(var), ty, .. } = self.term(own) else {
            unreachable!("it is a variable")
        };
        if own.0 == original.0 || !self.0.borrow_mut().frame().changed.contains(&var) {
            return;
        }
        // Rust might have moved it, or captured each field in its own way.
        let is_captured_whole = is_copy
            && (ty.part_count() == 0 || !ty.variants().is_empty() || matches!(ty, Ty::Array(..)));
        if !is_captured_whole {
            self.refuse(
                "a closure that changes a tuple of references, or a variable that is not `Copy`,"
                    .into(),
                Ty::Unit,
            );
        }
        self.assign(original, own);
    }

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
