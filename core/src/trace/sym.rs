use std::marker::PhantomData;

use crate::element::{DeviceValue, Element, Scalar};

/// A traced value of type `T`.
pub struct Sym<T>(pub(super) usize, PhantomData<fn(T) -> T>);

impl<T> Clone for Sym<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Sym<T> {}

impl<T> Sym<T> {
    #[inline]
    pub(super) fn new(term: usize) -> Self {
        Self(term, PhantomData)
    }

    /// Forgets the type, so that values of several types can share an array.
    #[inline]
    pub fn erase(self) -> Sym<()> {
        self.retype()
    }

    #[inline]
    pub(crate) fn retype<U>(self) -> Sym<U> {
        Sym::new(self.0)
    }
}

/// The macros write each operation a second time, on real values, in a branch that never runs.
/// The compiler then infers the same types for traced code as for the host's.
impl<T> Sym<T> {
    pub fn witness(_: T) -> Self {
        unreachable!()
    }

    pub fn value(self) -> T {
        unreachable!()
    }

    pub fn shared<'any>(self) -> &'any T {
        unreachable!()
    }

    pub fn exclusive<'any>(self) -> &'any mut T {
        unreachable!()
    }

    /// Like `value`, and keeps out users' own `impl Add` and the like, which cannot be traced.
    pub fn scalar(self) -> T
    where
        T: DeviceValue<Peeled: Scalar>,
    {
        unreachable!()
    }

    pub fn item_of(_: impl IntoIterator<Item = T>) -> Self {
        unreachable!()
    }
}

impl<T: Element> Sym<T> {
    /// A real value, on which the compiler can find the trace of a method by the receiver's type.
    /// It takes precedence over [`Probe`], and needs no more of the type than "some integer".
    pub fn probe(self) -> Box<T> {
        // SAFETY: zero bytes are a valid element.
        unsafe { Box::new_zeroed().assume_init() }
    }
}

/// `Sym::probe` for references and other locals.
pub trait Probe {
    type Peeled;

    fn probe(self) -> Box<Self::Peeled>;
}

impl<T: DeviceValue> Probe for Sym<T> {
    type Peeled = T::Peeled;

    fn probe(self) -> Box<T::Peeled> {
        self.retype::<T::Peeled>().probe()
    }
}
