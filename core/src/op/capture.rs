//! What an `op!` takes from its surroundings: a list of elements, borrowed slices and operators.

use crate::element::DeviceValue;
use crate::memory::Visitor;
use crate::system::On;
use crate::trace::{Builder, Sym};
use crate::{Element, Result};

pub trait Capture: Sync {
    /// How the operator's body sees it.
    type Passed: DeviceValue;

    /// # Safety
    /// The host can address any memory that it borrows.
    unsafe fn on_host(&self) -> Self::Passed;

    fn show(&self, visitor: &mut impl Visitor);

    fn validate(&self) -> Result<()> {
        Ok(())
    }

    fn declare(&self, builder: &Builder) -> Sym<Self::Passed> {
        builder.captured()
    }
}

/// A body of `for_each` may capture it in the system `S`. That is all that is [`On`] it, and handles too.
pub trait InBody<S> {}

#[derive(Clone, Copy)]
pub struct Copied<T>(pub T);

impl<T: Element> Capture for Copied<T> {
    type Passed = T;

    #[inline(always)]
    unsafe fn on_host(&self) -> T {
        self.0
    }

    fn show(&self, visitor: &mut impl Visitor) {
        visitor.value(&self.0);
    }
}

impl<S, T> On<S> for Copied<T> {}
impl<S, T> InBody<S> for Copied<T> {}

/// The end of the list.
impl Capture for () {
    type Passed = ();

    #[inline(always)]
    unsafe fn on_host(&self) {}

    fn show(&self, _: &mut impl Visitor) {}

    fn declare(&self, builder: &Builder) -> Sym<()> {
        builder.unit()
    }
}

impl<S> On<S> for () {}
impl<S> InBody<S> for () {}

impl<Head: Capture, Tail: Capture> Capture for (Head, Tail) {
    type Passed = (Head::Passed, Tail::Passed);

    #[inline(always)]
    unsafe fn on_host(&self) -> Self::Passed {
        // SAFETY: the caller can address all the captures, and so each half.
        unsafe { (self.0.on_host(), self.1.on_host()) }
    }

    fn show(&self, visitor: &mut impl Visitor) {
        self.0.show(visitor);
        self.1.show(visitor);
    }

    fn validate(&self) -> Result<()> {
        self.0.validate().and(self.1.validate())
    }

    fn declare(&self, builder: &Builder) -> Sym<Self::Passed> {
        builder.tuple(&[self.0.declare(builder).erase(), self.1.declare(builder).erase()])
    }
}

impl<S, Head: On<S>, Tail: On<S>> On<S> for (Head, Tail) {}
impl<S, Head: InBody<S>, Tail: InBody<S>> InBody<S> for (Head, Tail) {}

/// How a variable of this type is captured, given a borrow of it for `'v`.
#[diagnostic::on_unimplemented(
    message = "device code cannot capture a `{Self}`",
    label = "captured here",
    note = "it captures elements, vectors and slices of them, operators that it calls with `eval`, and fields that are any of these",
    note = "to pass a function, write a closure that calls it"
)]
pub trait Capturable<'v> {
    type Capture;

    fn capture(&'v self) -> Self::Capture;
}

impl<T: Element> Capturable<'_> for T {
    type Capture = Copied<T>;

    #[inline]
    fn capture(&self) -> Copied<T> {
        Copied(*self)
    }
}

/// A variable that an `op!` names. A reference to an element cannot be `Capturable` as well as the
/// element, so it has an inherent `capture`, which takes precedence over the trait's.
#[doc(hidden)]
pub struct Variable<'v, T>(pub &'v T);

impl<T: Element> Variable<'_, &T> {
    #[inline]
    pub fn capture(self) -> Copied<T> {
        Copied(**self.0)
    }
}

#[doc(hidden)]
pub trait AnyVariable<'v, T> {
    fn capture(self) -> T::Capture
    where
        T: Capturable<'v>;
}

impl<'v, T> AnyVariable<'v, T> for Variable<'v, T> {
    #[inline]
    fn capture(self) -> T::Capture
    where
        T: Capturable<'v>,
    {
        self.0.capture()
    }
}
