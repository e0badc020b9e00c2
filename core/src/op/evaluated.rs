//! An operator that another captures, and calls with `eval`.

use std::marker::PhantomData;

use impel_ir::Ty;

use super::capture::{Capture, Copied, InBody, Variable};
use super::{Borrowed, Op, OpOn, trace_function};
use crate::element::DeviceValue;
use crate::memory::Visitor;
use crate::system::On;
use crate::trace::shadowing::ByValue;
use crate::trace::{Builder, Hook, Sym, Tracer};
use crate::{Element, Result};

#[derive(Clone, Copy)]
pub struct Evaluated<A, F>(F, PhantomData<fn(A)>);

/// How a body sees it, for the length of one call.
pub struct Callable<A, F>(*const Evaluated<A, F>);

impl<A, F> Clone for Callable<A, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, F> Copy for Callable<A, F> {}

impl<A, F: Op<A>> Callable<A, F> {
    #[inline(always)]
    pub fn eval(self, arguments: A) -> F::Output {
        // SAFETY: `on_host` made this for a body that is still running, and that can address the captures.
        unsafe { (*self.0).0.apply(arguments) }
    }

    pub fn __method_eval(&self) -> Hook<ByValue, (A,), F::Output, impl Tracer> {
        Hook::of(|builder, arguments| builder.call_operator(arguments, F::Output::ty()))
    }
}

// SAFETY: it is traced as the number of a function, and never laid out in memory.
unsafe impl<A, F> DeviceValue for Callable<A, F> {
    type Peeled = Self;
    type Itself = Self;

    fn ty() -> Ty {
        Ty::USIZE
    }
}

impl<A: DeviceValue, F: Op<A>> Capture for Evaluated<A, F> {
    type Passed = Callable<A, F>;

    #[inline(always)]
    unsafe fn on_host(&self) -> Callable<A, F> {
        Callable(self)
    }

    fn show(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
    }

    fn validate(&self) -> Result<()> {
        self.0.check()
    }

    fn declare(&self, builder: &Builder) -> Sym<Callable<A, F>> {
        builder.operator(trace_function(builder, &self.0))
    }
}

impl<S, A, F: OpOn<S, A>> On<S> for Evaluated<A, F> {}
impl<S, A, F: OpOn<S, A>> InBody<S> for Evaluated<A, F> {}

// An element may have an `eval` of its own. Method lookup tries these in order, and so tells the two apart.

impl<T: Element> Variable<'_, &T> {
    #[inline]
    pub fn as_element(self) -> Copied<T> {
        self.capture()
    }
}

pub trait ElementVariable<T> {
    #[expect(clippy::wrong_self_convention, reason = "the receiver sets its place in the order")]
    fn as_element(self) -> Copied<T>;
}

impl<T: Element> ElementVariable<T> for Variable<'_, T> {
    #[inline]
    fn as_element(self) -> Copied<T> {
        Copied(*self.0)
    }
}

pub trait ReferenceVariable<'a, F> {
    #[expect(clippy::wrong_self_convention, reason = "the receiver sets its place in the order")]
    fn as_element(self) -> Borrowed<'a, F>;
}

impl<'a, F> ReferenceVariable<'a, F> for Variable<'_, &'a F> {
    #[inline]
    fn as_element(self) -> Borrowed<'a, F> {
        Borrowed(self.0)
    }
}

pub trait OtherVariable {
    #[inline]
    fn as_element(&self) -> NoElement {
        NoElement
    }
}

impl<T> OtherVariable for Variable<'_, T> {}

pub struct NoElement;

impl NoElement {
    #[inline]
    pub fn or_operator<A, F>(self, op: F) -> Evaluated<A, F> {
        Evaluated(op, PhantomData)
    }
}

impl<F> Borrowed<'_, F> {
    #[doc(hidden)]
    #[inline]
    pub fn or_operator<A, Reference>(self, _: Reference) -> Evaluated<A, Self> {
        Evaluated(self, PhantomData)
    }
}

impl<T> Copied<T> {
    #[inline]
    pub fn or_operator<F>(self, _: F) -> Self {
        self
    }
}
