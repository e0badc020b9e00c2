//! What `for_each` runs.

use super::RunsClosures;
use super::capture::{Capture, InBody};
use super::lambda::{DeviceFn, Lambda};
use crate::Result;
use crate::element::DeviceValue;
use crate::memory::Visitor;
use crate::sealed::Sealed;
use crate::trace::{Builder, Callee, Sym};

/// The body of a [`for_each`](crate::ExecutionPolicy::for_each) over items `T` in the system `S`: an
/// [`op!`](crate::op!) that gives nothing, or on the host a plain closure. Unlike an
/// [`Op`](super::Op) it runs once for each item, so it may write. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a body for items of `{T}` that can run on `{S}`",
    note = "a body takes one argument and gives nothing; a part that is borrowed `&mut` arrives as `&mut`"
)]
pub trait Body<S, T>: Sync {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// # Safety
    /// The host can address all the memory that it captures.
    #[doc(hidden)]
    unsafe fn call_on(&self, item: T);

    #[doc(hidden)]
    fn visit(&self, _visitor: &mut impl Visitor) {}

    #[doc(hidden)]
    fn check(&self) -> Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn trace(&self, builder: &Builder, arguments: Sym<(T,)>);
}

impl<S: RunsClosures, T, F: Fn(T) + Sync> Body<S, T> for F {
    const SEALED: Sealed = Sealed;

    #[inline(always)]
    unsafe fn call_on(&self, item: T) {
        self(item);
    }

    fn trace(&self, builder: &Builder, _: Sym<(T,)>) {
        builder.refuse("a closure outside `op!`".into(), <()>::ty());
    }
}

impl<S, T, C, F> Body<S, T> for Lambda<(T,), (), C, F>
where
    C: Capture + InBody<S>,
    F: Fn(C::Passed, (T,)) + Sync,
{
    const SEALED: Sealed = Sealed;

    #[inline(always)]
    unsafe fn call_on(&self, item: T) {
        // SAFETY: the caller can address the captures.
        (self.host)(unsafe { self.captures.on_host() }, (item,));
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.captures.show(visitor);
    }

    fn check(&self) -> Result<()> {
        self.captures.validate()
    }

    fn trace(&self, builder: &Builder, arguments: Sym<(T,)>) {
        (self.trace)(builder, self.captures.declare(builder), arguments);
    }
}

impl<S, T, F: Fn(T) + Sync> Body<S, T> for DeviceFn<(T,), (), F> {
    const SEALED: Sealed = Sealed;

    #[inline(always)]
    unsafe fn call_on(&self, item: T) {
        (self.host)(item);
    }

    fn trace(&self, builder: &Builder, arguments: Sym<(T,)>) {
        (self.trace)(builder, Callee::of(&self.host), arguments);
    }
}
