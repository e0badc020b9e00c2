use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::element::{DeviceValue, Element};

/// A traced value of type `T`.
pub struct Sym<T>(pub(super) usize, PhantomData<fn(T) -> T>);

impl<T> Clone for Sym<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Sym<T> {}

impl<T> Sym<T> {
    /// It stands for no value, and only carries a type that the compiler has yet to infer.
    pub const UNKNOWN: Self = Self(usize::MAX, PhantomData);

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
    pub fn retype<U>(self) -> Sym<U> {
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

    /// Says that `T` is the type of this.
    pub fn is(self, _: T) {}

    pub fn item_of(_: impl IntoIterator<Item = T>) -> Self {
        unreachable!()
    }
}

/// What the compiler finds a method's [`Hook`](super::Hook) on, by its own rules. Built-in methods are here, and so come first
/// as inherent ones do. Then it goes on to `T`, with its `#[device]` methods and traits.
pub struct Probed<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Deref for Probed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        unreachable!()
    }
}

impl<T: ?Sized> DerefMut for Probed<T> {
    fn deref_mut(&mut self) -> &mut T {
        unreachable!()
    }
}

impl<T: Element> Sym<T> {
    /// It takes precedence over [`Probe`], and needs no more of the type than "some integer".
    pub fn probe(self) -> Probed<T> {
        Probed(PhantomData)
    }
}

/// `Sym::probe` for references and other locals.
pub trait Probe<T: DeviceValue>: Sized {
    fn probe(self) -> Probed<T::Peeled> {
        Probed(PhantomData)
    }
}

impl<T: DeviceValue> Probe<T> for Sym<T> {}
