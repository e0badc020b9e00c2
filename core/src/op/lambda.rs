//! The operators that `op!` makes.

use std::marker::PhantomData;

use super::capture::Capture;
use super::{Op, OpOn};
use crate::element::DeviceValue;
use crate::memory::Visitor;
use crate::sealed::Sealed;
use crate::system::On;
use crate::trace::{Builder, Callee, Sym};
use crate::{Element, Result};

type TraceClosure<C, A, R> = fn(&Builder, Sym<C>, Sym<A>) -> Sym<R>;

/// `op!(closure)`. `F` is unique to the closure, so this type identifies the traced code too.
#[derive(Clone, Copy)]
pub struct Lambda<A, R, C: Capture, F> {
    pub(super) captures: C,
    pub(super) host: F,
    pub(super) trace: TraceClosure<C::Passed, A, R>,
}

/// The argument and result types of a closure, as far as they are known.
#[doc(hidden)]
pub struct Signature<A, R>(PhantomData<fn(A) -> R>);

impl<A, R> Signature<A, R> {
    pub const UNKNOWN: Self = Self(PhantomData);

    /// Stands in dead code before the closure. The compiler then matches the operator against
    /// the algorithm's bound first, and knows the parameters' types when it reaches the body.
    pub fn reveal<C: Capture, F>(&self) -> Lambda<A, R, C, F> {
        unreachable!()
    }

    /// `'static` refuses a closure that borrows something that the macro took for a global.
    #[inline]
    pub fn lambda<C, F>(
        &self,
        captures: C,
        host: F,
        trace: TraceClosure<C::Passed, A, R>,
    ) -> Lambda<A, R, C, F>
    where
        C: Capture,
        F: Fn(C::Passed, A) -> R + 'static,
    {
        Lambda { captures, host, trace }
    }
}

impl<A: DeviceValue, R: Element, C: Capture, F: Fn(C::Passed, A) -> R + Sync> Op<A>
    for Lambda<A, R, C, F>
{
    const SEALED: Sealed = Sealed;
    type Output = R;

    #[inline(always)]
    unsafe fn apply(&self, arguments: A) -> R {
        // SAFETY: the caller can address the captures.
        (self.host)(unsafe { self.captures.on_host() }, arguments)
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.captures.show(visitor);
    }

    fn check(&self) -> Result<()> {
        self.captures.validate()
    }

    fn trace(&self, builder: &Builder, arguments: Sym<A>) -> Sym<R> {
        (self.trace)(builder, self.captures.declare(builder), arguments)
    }
}

impl<S, A: DeviceValue, R: Element, C, F> OpOn<S, A> for Lambda<A, R, C, F>
where
    C: Capture + On<S>,
    F: Fn(C::Passed, A) -> R + Sync,
{
    const SEALED: Sealed = Sealed;
}

/// `op!(device_fn)`. `F` is the function's own type.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct DeviceFn<A, R, F> {
    pub host: F,
    pub trace: fn(&Builder, Callee, Sym<A>) -> Sym<R>,
}

impl<A, R: Element, F: Op<A, Output = R>> Op<A> for DeviceFn<A, R, F> {
    const SEALED: Sealed = Sealed;
    type Output = R;

    #[inline(always)]
    unsafe fn apply(&self, arguments: A) -> R {
        // SAFETY: a function captures nothing.
        unsafe { self.host.apply(arguments) }
    }

    fn trace(&self, builder: &Builder, arguments: Sym<A>) -> Sym<R> {
        (self.trace)(builder, Callee::of(&self.host), arguments)
    }
}

impl<S, A, R: Element, F: Op<A, Output = R>> OpOn<S, A> for DeviceFn<A, R, F> {
    const SEALED: Sealed = Sealed;
}
