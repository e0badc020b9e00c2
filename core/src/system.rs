//! Memory spaces.

use std::fmt;
use std::marker::PhantomData;

/// A memory space, as a type. Data of one system cannot be given to a policy of another.
///
/// Code generic over a system can [`copy`](crate::copy) within it, and between it and plain slices.
pub trait System: Send + Sync + 'static {}

/// The process's own memory: slices, `Vec`s, and the vectors of `Seq` and `Par`.
#[derive(Clone, Copy, Debug)]
pub enum Host {}

impl System for Host {}

/// Tells at run time which physical memory holds something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeviceId {
    kind: &'static str,
    ordinal: usize,
}

impl DeviceId {
    /// The process's own memory.
    pub const HOST: Self = Self::new("host", 0);

    /// The device with this number among those of a kind, such as `"cuda"`.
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
#[derive(Debug)]
pub enum Plain {}

/// What [`select_system`](crate::select_system) gives for two containers of the system `S`.
#[derive(Debug)]
pub struct Same<S>(PhantomData<S>);

/// What [`select_system`](crate::select_system) gives for a source in the system `A` and a destination in `B`.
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

/// All the memory and operators that this holds can be used in the system `S`.
pub trait On<S> {}

#[diagnostic::on_unimplemented(
    message = "data in `{Self}` memory cannot be used by a policy that runs on `{S}`",
    label = "this is in `{Self}` memory",
    note = "move it first, with `exec.upload(..)` or `copy(&from, &mut to)`"
)]
pub trait SameSystem<S> {}

impl<S> SameSystem<S> for S {}
