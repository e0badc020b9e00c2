//! What an `op!` takes from its surroundings: a list of elements and borrowed slices.

use crate::backend::Visitor;
use crate::element::Value;
use crate::ir::{Builder, Sym};
use crate::view::{IntoView, On, Sequence, Slice};
use crate::{Element, Host, Result, System, Vector};

pub trait Capture: Copy + Sync {
    /// How the operator's body sees it.
    type Value: Value;

    /// # Safety
    /// The host can address any memory that it borrows.
    unsafe fn on_host(&self) -> Self::Value;

    fn show(&self, visitor: &mut impl Visitor);

    fn validate(&self) -> Result<()> {
        Ok(())
    }

    fn declare(builder: &Builder) -> Sym<Self::Value> {
        builder.captured()
    }
}

#[derive(Clone, Copy)]
pub struct Copied<T>(pub T);

impl<T: Element> Capture for Copied<T> {
    type Value = T;

    #[inline(always)]
    unsafe fn on_host(&self) -> T {
        self.0
    }

    fn show(&self, visitor: &mut impl Visitor) {
        visitor.value(&self.0);
    }
}

impl<S, T> On<S> for Copied<T> {}

impl<'a, T: Element, S: System> Capture for Slice<'a, T, S> {
    type Value = &'a [T];

    #[inline(always)]
    unsafe fn on_host(&self) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe { Slice::on_host(*self) }
    }

    fn show(&self, visitor: &mut impl Visitor) {
        self.visit(visitor);
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

/// The end of the list.
impl Capture for () {
    type Value = ();

    #[inline(always)]
    unsafe fn on_host(&self) {}

    fn show(&self, _: &mut impl Visitor) {}

    fn declare(builder: &Builder) -> Sym<()> {
        builder.unit()
    }
}

impl<S> On<S> for () {}

impl<Head: Capture, Tail: Capture> Capture for (Head, Tail) {
    type Value = (Head::Value, Tail::Value);

    #[inline(always)]
    unsafe fn on_host(&self) -> Self::Value {
        // SAFETY: the caller's promise.
        unsafe { (self.0.on_host(), self.1.on_host()) }
    }

    fn show(&self, visitor: &mut impl Visitor) {
        self.0.show(visitor);
        self.1.show(visitor);
    }

    fn validate(&self) -> Result<()> {
        self.0.validate().and(self.1.validate())
    }

    fn declare(builder: &Builder) -> Sym<Self::Value> {
        builder.tuple(&[Head::declare(builder).erase(), Tail::declare(builder).erase()])
    }
}

impl<S, Head: On<S>, Tail: On<S>> On<S> for (Head, Tail) {}

/// Called as a method, so that a vector is borrowed and an element copied.
#[doc(hidden)]
pub trait IntoCapture {
    type Capture;

    fn __capture(self) -> Self::Capture;
}

impl<T: Element> IntoCapture for T {
    type Capture = Copied<T>;

    #[inline]
    fn __capture(self) -> Copied<T> {
        Copied(self)
    }
}

impl<'a, T: Element, S: System> IntoCapture for &'a Vector<T, S> {
    type Capture = Slice<'a, T, S>;

    #[inline]
    fn __capture(self) -> Self::Capture {
        self.into_view()
    }
}

impl<T: Element, S: System> IntoCapture for Slice<'_, T, S> {
    type Capture = Self;

    #[inline]
    fn __capture(self) -> Self {
        self
    }
}

impl<'a, T: Element> IntoCapture for &'a [T] {
    type Capture = Slice<'a, T, Host>;

    #[inline]
    fn __capture(self) -> Self::Capture {
        self.into_view()
    }
}
