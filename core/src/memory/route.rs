//! Which systems can copy to which.

use super::{Contiguous, Span, transfer};
use crate::system::{Cross, Plain, Same};
use crate::{Host, Result, System};

/// A route from this system to `To`. A backend adds those between its system and [`Host`].
///
/// # Safety
/// `transfer`, if overridden, does what it says.
#[diagnostic::on_unimplemented(
    message = "there is no route from `{Self}` memory to `{To}` memory",
    note = "copy through a slice or a `Vec`, which every system can reach"
)]
pub unsafe trait SelectSystem<To> {
    /// [`Same`] or [`Cross`].
    type Selected: Default;

    /// Copies the bytes of `from` over those of `to`. The default goes through their
    /// [`Memory`](crate::backend::Memory).
    ///
    /// # Safety
    /// The spans are equally long and do not overlap, and `to` may be written.
    unsafe fn transfer(from: Span<'_>, to: Span<'_>) -> Result<()> {
        // SAFETY: the caller lends two spans of one size, which are apart.
        unsafe { transfer(from, to) }
    }
}

// SAFETY: nothing is overridden.
unsafe impl<S: System> SelectSystem<S> for S {
    type Selected = Same<S>;
}
// SAFETY: nothing is overridden.
unsafe impl<S: System> SelectSystem<S> for Plain {
    type Selected = Cross<Host, S>;
}
// SAFETY: nothing is overridden.
unsafe impl<S: System> SelectSystem<Plain> for S {
    type Selected = Cross<S, Host>;
}
// SAFETY: nothing is overridden.
unsafe impl SelectSystem<Plain> for Plain {
    type Selected = Same<Host>;
}

/// The system, or directed pair of systems, that serves a copy from `from` to `to`. A pair with
/// no route does not compile. A slice or `Vec` beside a vector always gives a [`Cross`].
///
/// ```
/// # use impel_core as impel;
/// use impel::{Cross, Same, prelude::*};
///
/// let vector = Seq.upload(&[1, 2, 3])?;
/// let _: Same<Host> = select_system(&vector, &vector);
/// let _: Cross<Host, Host> = select_system(&[0; 3], &vector);
/// # Ok::<(), impel::Error>(())
/// ```
pub fn select_system<A, B>(_from: &A, _to: &B) -> <A::System as SelectSystem<B::System>>::Selected
where
    A: Contiguous<System: SelectSystem<B::System>> + ?Sized,
    B: Contiguous + ?Sized,
{
    Default::default()
}
