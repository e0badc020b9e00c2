//! Memory spaces, and the routes between them.

use std::fmt;
use std::marker::PhantomData;

use crate::Result;
use crate::memory::{Contiguous, Span, transfer};

/// A memory space, as a type. Data of one system cannot be given to a policy of another.
///
/// Code generic over a system can [`copy`](crate::copy) within it, and between it and plain slices.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// fn last<S: System>(vector: &Vector<u32, S>) -> impel::Result<u32> {
///     vector.get(vector.len() - 1)
/// }
///
/// assert_eq!(last(&Seq.upload(&[4, 5])?)?, 5);
/// # Ok::<(), impel::Error>(())
/// ```
pub trait System: Send + Sync + 'static {}

/// The process's own memory: slices, `Vec`s, and the vectors of `Seq` and `Par`.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let vector: Vector<u8, Host> = vec![1, 2].into();
/// assert_eq!(vector.as_slice(), [1, 2]);
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Host {}

impl System for Host {}

/// Tells at run time which physical memory holds something.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::backend::DeviceId;
///
/// assert_eq!(Seq.resource().device(), DeviceId::HOST);
/// assert_eq!(DeviceId::new("cuda", 1).to_string(), "cuda device 1");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeviceId {
    kind: &'static str,
    ordinal: usize,
}

impl DeviceId {
    /// The process's own memory.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::backend::DeviceId;
    /// assert_eq!(Seq.resource().device(), DeviceId::HOST);
    /// ```
    pub const HOST: Self = Self::new("host", 0);

    /// The device with this number among those of a kind, such as `"cuda"`.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::backend::DeviceId;
    /// assert_ne!(DeviceId::new("cuda", 0), DeviceId::new("cuda", 1));
    /// ```
    pub const fn new(kind: &'static str, ordinal: usize) -> Self {
        Self { kind, ordinal }
    }
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::HOST {
            f.write_str("the host")
        } else {
            write!(f, "{} device {}", self.kind, self.ordinal)
        }
    }
}

/// Stands for the system of slices and `Vec`s. It is no [`System`], which lets every system have
/// a route to it without overlapping the route to itself.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::{Contiguous, backend::Plain};
///
/// fn is_plain(_: &impl Contiguous<System = Plain>) {}
/// is_plain(&vec![1, 2]);
/// ```
#[derive(Debug)]
pub enum Plain {}

/// What [`select_system`] gives for two containers of the system `S`.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let (a, b) = (Seq.upload(&[1])?, Seq.upload(&[2])?);
/// let _: impel::Same<Host> = select_system(&a, &b);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Debug)]
pub struct Same<S>(PhantomData<S>);

/// What [`select_system`] gives for a source in the system `A` and a destination in `B`.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let _: impel::Cross<Host, Host> = select_system(&[1, 2], &Seq.vector::<i32>(2)?);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Debug)]
pub struct Cross<A, B>(PhantomData<(A, B)>);

impl<S> Default for Same<S> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<A, B> Default for Cross<A, B> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// A route from this system to `To`. A backend adds those between its system and [`Host`].
///
/// # Safety
/// `transfer`, if overridden, does what it says.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::{Cross, backend::SelectSystem};
///
/// enum Mine {}
/// impl System for Mine {}
///
/// // SAFETY: nothing is overridden.
/// unsafe impl SelectSystem<Host> for Mine {
///     type Selected = Cross<Mine, Host>;
/// }
/// ```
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
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// use impel::backend::{SelectSystem, Span};
    ///
    /// unsafe fn download<S: SelectSystem<Host>>(from: Span<'_>, to: Span<'_>) -> impel::Result<()> {
    ///     unsafe { S::transfer(from, to) }
    /// }
    /// ```
    unsafe fn transfer(from: Span<'_>, to: Span<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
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
