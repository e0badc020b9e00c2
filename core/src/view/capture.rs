//! How an `op!` borrows slices.

use super::{IntoView, Sequence, Slice, SliceMut};
use crate::memory::Visitor;
use crate::op::capture::{Capturable, Capture, InBody};
use crate::system::SameSystem;
use crate::{Element, Host, Result, System};

impl<'a, T: Element, S: System> Capture for Slice<'a, T, S> {
    type Passed = &'a [T];

    #[inline(always)]
    unsafe fn on_host(&self) -> &'a [T] {
        // SAFETY: the caller can address this capture's memory.
        unsafe { Slice::on_host(*self) }
    }

    fn show(&self, visitor: &mut impl Visitor) {
        self.visit(visitor);
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}

impl<T, Own: SameSystem<S>, S> InBody<S> for Slice<'_, T, Own> {}

macro_rules! captured_as_slice {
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
pub(crate) use captured_as_slice;

captured_as_slice!(['a, T: Element, S: System] Slice<'a, T, S> => Slice<'a, T, S>, |it| *it);
captured_as_slice!([T: Element, S: System] SliceMut<'_, T, S> => Slice<'v, T, S>, |it| it);
captured_as_slice!([T: Element] Vec<T> => Slice<'v, T, Host>, |it| it);
captured_as_slice!(['a, T: Element] &'a Vec<T> => Slice<'a, T, Host>, |it| *it);
captured_as_slice!([T: Element] &mut Vec<T> => Slice<'v, T, Host>, |it| &**it);
captured_as_slice!(['a, T: Element] &'a [T] => Slice<'a, T, Host>, |it| *it);
captured_as_slice!([T: Element] &mut [T] => Slice<'v, T, Host>, |it| &**it);
