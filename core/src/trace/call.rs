//! Tracing of calls to device functions.

use std::any::TypeId;

use impel_ir::{Computation, FunctionId, Operand, Ty};

use super::builder::Term;
use super::{Builder, Sym};
use crate::element::DeviceValue;

/// Identifies the function that the host's copy of a call reaches.
#[derive(Clone, Copy, PartialEq)]
pub struct Callee(Option<TypeId>);

impl Callee {
    /// Of a method call, which the compiler has proved to reach the method that is traced.
    pub const PROVED: Self = Self(None);

    pub fn of<F>(_: &F) -> Self {
        Self(Some(typeid::of::<F>()))
    }
}

#[impel_macros::tracer]
impl Builder {
    /// The tuple of a call's arguments, which the callee coerces.
    #[inline]
    pub fn arguments<A>(&self, _: Sym<A>, values: &[Sym<()>]) -> Sym<A> {
        self.pack(Vec::from_iter(values.iter().map(|&value| self.term(value)))).retype()
    }

    /// One of those.
    #[inline]
    pub fn argument<A, T>(&self, arguments: Sym<A>, index: usize) -> Sym<T> {
        self.sym(self.term(arguments.erase()).part(index))
    }

    /// Calls a device function with parameters of these types, tracing its body at its first use.
    /// One that is `inlined` is traced at every use, as part of its caller.
    #[inline]
    pub fn call<A, R: DeviceValue, F: Fn(Sym<A>) -> Sym<R>>(
        &self,
        name: &str,
        parameters: &[fn() -> Ty],
        inlined: bool,
        arguments: Sym<A>,
        body: F,
    ) -> Sym<()> {
        let body = |arguments: Sym<()>| body(arguments.retype()).erase();
        let arguments =
            self.coerce_each(arguments.erase(), &Vec::from_iter(parameters.iter().map(|ty| ty())));
        self.call_erased(name, typeid::of::<F>(), inlined, arguments, R::ty(), &body)
    }

    /// Refuses a function that hides another of the same name, whose trace the macro has found in
    /// its place.
    pub fn expect_callee(&self, name: &str, traced: Callee, called: Callee) {
        if traced != called && called != Callee::PROVED {
            self.refuse(
                format!("the function `{name}`, which hides one that device code has,"),
                Ty::Unit,
            );
        }
    }

    pub(super) fn pack(&self, terms: Vec<Term>) -> Sym<()> {
        let ty = Ty::local(terms.iter().map(|term| ("", term.ty.clone())).collect());
        let operands = terms.into_iter().map(|term| term.operand).collect();
        self.sym(Term::fixed(Operand::Aggregate(ty.clone(), operands), ty))
    }

    pub(super) fn unpack(&self, tuple: Sym<()>) -> Vec<Term> {
        let tuple = self.term(tuple);
        Vec::from_iter((0..tuple.ty.part_count()).map(|index| tuple.part(index)))
    }

    pub(super) fn coerce_each(&self, arguments: Sym<()>, types: &[Ty]) -> Sym<()> {
        let pairs = self.unpack(arguments).into_iter().zip(types);
        self.pack(pairs.map(|(term, ty)| self.coerce(term, ty)).collect())
    }

    fn call_erased(
        &self,
        name: &str,
        key: TypeId,
        inlined: bool,
        arguments: Sym<()>,
        result: Ty,
        body: &dyn Fn(Sym<()>) -> Sym<()>,
    ) -> Sym<()> {
        let (ty, known) = (self.term(arguments).ty, self.0.borrow().traced.get(&key).copied());
        let function = match known {
            Some(Some(function)) => function,
            // A GPU thread's stack is small, and overflowing it is no recoverable fault.
            Some(None) => return self.refuse(format!("the recursive function `{name}`"), result),
            None => {
                self.0.borrow_mut().traced.insert(key, None);
                // Rust lets a borrow of a constant outlive its function, so that must be a variable of the caller's.
                if inlined || result.holds_reference() || can_receive_reference(&ty) {
                    let result = body(arguments);
                    self.0.borrow_mut().traced.remove(&key);
                    return result;
                }
                let function = self.end_function(body(self.begin_function(ty)));
                self.0.borrow_mut().traced.insert(key, Some(function));
                function
            }
        };
        self.call_function(function, arguments, result)
    }

    pub(crate) fn call_function(
        &self,
        function: FunctionId,
        arguments: Sym<()>,
        result: Ty,
    ) -> Sym<()> {
        let operands = self.unpack(arguments).into_iter().map(|term| term.operand).collect();
        self.sym(self.compute(result, Computation::Call(function, operands)))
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
