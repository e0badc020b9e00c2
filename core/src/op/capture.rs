//! What an `op!` takes from its surroundings: a list of elements and borrowed slices.

use crate::backend::Visitor;
use crate::element::DeviceValue;
use crate::ir::{Builder, Sym};
use crate::view::{IntoView, On, Sequence, Slice, SliceMut};
use crate::{Element, Host, Result, System, Vector};

pub trait Capture: Copy + Sync {
    /// How the operator's body sees it.
    type Passed: DeviceValue;

    /// # Safety
    /// The host can address any memory that it borrows.
    unsafe fn on_host(&self) -> Self::Passed;

    fn show(&self, visitor: &mut impl Visitor);

    fn validate(&self) -> Result<()> {
        Ok(())
    }

    fn declare(builder: &Builder) -> Sym<Self::Passed> {
        builder.captured()
    }
}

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

impl<'a, T: Element, S: System> Capture for Slice<'a, T, S> {
    type Passed = &'a [T];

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
    type Passed = ();

    #[inline(always)]
    unsafe fn on_host(&self) {}

    fn show(&self, _: &mut impl Visitor) {}

    fn declare(builder: &Builder) -> Sym<()> {
        builder.unit()
    }
}

impl<S> On<S> for () {}

impl<Head: Capture, Tail: Capture> Capture for (Head, Tail) {
    type Passed = (Head::Passed, Tail::Passed);

    #[inline(always)]
    unsafe fn on_host(&self) -> Self::Passed {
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

    fn declare(builder: &Builder) -> Sym<Self::Passed> {
        builder.tuple(&[Head::declare(builder).erase(), Tail::declare(builder).erase()])
    }
}

impl<S, Head: On<S>, Tail: On<S>> On<S> for (Head, Tail) {}

/// How a variable of this type is captured, given a borrow of it for `'v`.
#[diagnostic::on_unimplemented(
    message = "device code cannot capture a `{Self}`",
    label = "captured here",
    note = "it captures elements, and vectors and slices of them; copy what it needs into a variable first"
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

macro_rules! borrowed {
    ([$($generics:tt)*] $Variable:ty => $Slice:ty, |$it:ident| $items:expr) => {
        impl<'v, $($generics)*> Capturable<'v> for $Variable {
            type Capture = $Slice;

            #[inline]
            fn capture(&'v self) -> $Slice {
                let $it = self;
                IntoView::into_view($items)
            }
        }
    };
}
borrowed!([T: Element, S: System] Vector<T, S> => Slice<'v, T, S>, |it| it);
borrowed!(['a, T: Element, S: System] &'a Vector<T, S> => Slice<'a, T, S>, |it| *it);
borrowed!([T: Element, S: System] &mut Vector<T, S> => Slice<'v, T, S>, |it| &**it);
borrowed!(['a, T: Element, S: System] Slice<'a, T, S> => Slice<'a, T, S>, |it| *it);
borrowed!([T: Element, S: System] SliceMut<'_, T, S> => Slice<'v, T, S>, |it| it);
borrowed!([T: Element] Vec<T> => Slice<'v, T, Host>, |it| it);
borrowed!(['a, T: Element] &'a Vec<T> => Slice<'a, T, Host>, |it| *it);
borrowed!([T: Element] &mut Vec<T> => Slice<'v, T, Host>, |it| &**it);
borrowed!(['a, T: Element] &'a [T] => Slice<'a, T, Host>, |it| *it);
borrowed!([T: Element] &mut [T] => Slice<'v, T, Host>, |it| &**it);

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
