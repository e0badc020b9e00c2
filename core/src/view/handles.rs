//! The handles through which a body of `for_each` writes to any place.

use std::ops::Deref;

use impel_ir::Ty;

use super::{Sequence, Slice};
use crate::atomic::HasAtomic;
use crate::element::DeviceValue;
use crate::memory::{Access, Visitor};
use crate::op::capture::{Capturable, Capture, InBody};
use crate::system::{On, SameSystem};
use crate::trace::builtin::{Counted, Unguarded};
use crate::{Element, Host, Result, System};

/// The handle of [`SinkExt::atomic`](super::SinkExt::atomic). A body sees it as a slice of atomics.
pub struct AtomicSlice<'a, T, S = Host>(pub(super) Slice<'a, T, S>);

/// The handle of [`SinkExt::shared_mut`](super::SinkExt::shared_mut). A body sees it in any system as a
/// `SharedMut<T>`, and may pass it to a device function as one.
pub struct SharedMut<'a, T, S = Host>(pub(super) Slice<'a, T, S>);

#[diagnostic::on_unimplemented(
    message = "only the body of `for_each` may capture an `atomic()` or `shared_mut()` handle",
    label = "this captures one",
    note = "any other algorithm may call an operator more than once for an item"
)]
pub trait TakesHandlesAnywhere {}

macro_rules! handle {
    ($Handle:ident of $Bound:ident, |$it:ident| -> $Passed:ty { $passed:expr }) => {
        impl<T, S> Clone for $Handle<'_, T, S> {
            fn clone(&self) -> Self {
                *self
            }
        }
        impl<T, S> Copy for $Handle<'_, T, S> {}

        impl<'a, T: $Bound, S: System> Capture for $Handle<'a, T, S> {
            type Passed = $Passed;

            #[inline(always)]
            unsafe fn on_host(&self) -> $Passed {
                // SAFETY: the caller can address this capture's memory.
                let $it = $Handle(unsafe { self.0.in_host_system() });
                $passed
            }

            fn show(&self, visitor: &mut impl Visitor) {
                let span = self.0.as_span().expect("a slice is a span");
                visitor.buffer(span, self.0.len(), Access::ReadWrite);
            }

            fn validate(&self) -> Result<()> {
                self.0.check()
            }
        }

        impl<T: $Bound, S: System> Capturable<'_> for $Handle<'_, T, S> {
            type Capture = Self;

            #[inline]
            fn capture(&self) -> Self {
                *self
            }
        }

        impl<T, Own: SameSystem<S>, S> InBody<S> for $Handle<'_, T, Own> {}
        impl<T, Own, S: TakesHandlesAnywhere> On<S> for $Handle<'_, T, Own> {}
    };
}
handle!(AtomicSlice of HasAtomic, |it| -> &'a [T::Atomic] { it.atomics() });
handle!(SharedMut of Element, |it| -> SharedMut<'a, T> { it });

impl<'a, T: HasAtomic> AtomicSlice<'a, T> {
    #[inline(always)]
    fn atomics(self) -> &'a [T::Atomic] {
        // SAFETY: the numbers are borrowed exclusively, and are laid out as their atomics are.
        unsafe { std::slice::from_raw_parts(self.0.at(0).cast(), self.0.len()) }
    }
}

/// For a plain closure.
impl<T: HasAtomic> Deref for AtomicSlice<'_, T> {
    type Target = [T::Atomic];

    #[inline]
    fn deref(&self) -> &[T::Atomic] {
        self.atomics()
    }
}

// SAFETY: a kernel is given the address and the length, as for a slice.
unsafe impl<T: Element> DeviceValue for SharedMut<'_, T> {
    type Peeled = Self;
    type Itself = Self;

    fn ty() -> Ty {
        <&[T]>::ty()
    }
}

impl<T> Counted<()> for SharedMut<'_, T> {}
impl<T> Unguarded<()> for SharedMut<'_, T> {}

impl<T: Element, S: System> SharedMut<'_, T, S> {
    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no items.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<T: Element> SharedMut<'_, T> {
    /// Reads an item. An index past the end is a fault, as it is for a slice.
    #[inline]
    #[track_caller]
    pub fn get(&self, index: usize) -> T {
        // SAFETY: the place is in bounds, and the handle's maker has promised that there is no race.
        unsafe { self.place(index).read() }
    }

    /// Writes an item. An index past the end is a fault.
    #[inline]
    #[track_caller]
    pub fn set(&self, index: usize, item: T) {
        // SAFETY: as for `get`, and the items are borrowed exclusively.
        unsafe { self.place(index).write(item) }
    }

    #[inline]
    #[track_caller]
    fn place(&self, index: usize) -> *mut T {
        let len = self.len();
        assert!(index < len, "index out of bounds: the len is {len} but the index is {index}");
        self.0.at(index)
    }
}
