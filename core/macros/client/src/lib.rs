//! Device code in a client's crate. The tests call it from another crate, and clippy reads it with
//! its strictest groups on, to show that the macros add no warning of their own.

#![forbid(unsafe_code)]
#![warn(clippy::pedantic, clippy::nursery, unused, unreachable_pub)]

use impel::prelude::*;

/// The least and the greatest of some numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Element)]
pub struct Extent<T> {
    /// The least.
    pub low: T,
    /// The greatest.
    pub high: T,
}

#[device]
impl<T: impel::Integer> Extent<T> {
    /// That of one number.
    pub const fn of(value: T) -> Self {
        Self { low: value, high: value }
    }

    /// That of both.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

#[device]
impl<T: impel::Integer> std::ops::Add for Extent<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.join(other)
    }
}

/// What has a size.
#[device]
pub trait Measured {
    /// That size.
    fn size(&self) -> u8;

    /// The size of two.
    fn twice(&self) -> u8 {
        (0..2).map(|_| self.size()).sum()
    }
}

#[device]
impl Measured for Extent<u8> {
    fn size(&self) -> u8 {
        self.high - self.low
    }
}

/// What an instrument gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Element)]
#[repr(u8)]
pub enum Reading {
    /// Nothing.
    #[default]
    Missing,
    /// A number.
    Exact(u8),
}

#[device]
impl Reading {
    /// The number, or else this one.
    #[must_use]
    pub const fn or(self, other: u8) -> u8 {
        if let Self::Exact(number) = self { number } else { other }
    }
}

/// Counts the readings that differ from one that a struct holds.
///
/// # Errors
/// Those of the policy.
pub fn count_others(readings: &[Reading], usual: &Extent<u8>) -> impel::Result<usize> {
    Seq.count_if(readings, op!(|reading| reading != Reading::Exact(usual.low)))
}

/// How many of the ascending `edges` are at most `value`.
#[device]
#[must_use]
pub fn rank<T: Num>(edges: &[T], value: T) -> usize {
    for (index, edge) in edges.iter().enumerate() {
        if *edge > value {
            return index;
        }
    }
    edges.len()
}

/// The extent of the values' ranks, each raised by `base`.
///
/// # Errors
/// Those of the policy.
pub fn extent_of_ranks<P: ExecutionPolicy>(
    exec: &P,
    edges: &[f32],
    values: &[f32],
    base: usize,
) -> impel::Result<Option<Extent<usize>>> {
    let (edges, values) = (exec.upload(edges)?, exec.upload(values)?);
    let extents = values.map(op!(|value| rank(edges, value.abs()) + base)).map(op!(Extent::of));
    exec.reduce_unseeded(extents, op!(Extent::join))
}

#[cfg(feature = "every-backend")]
#[doc = include_str!("released.md")]
pub mod released {
    pub use impel::mpi_0_8;
    pub use impel::prelude::{
        Auto, AutoSystem, Cluster, Cuda, CudaPar, Element, ExecutionPolicy, Host, IndexType, Input,
        Max, MemoryResource, Min, Minus, Num, OpOn, Ordered, Output, Par, PinnedVector, Plus, Seq,
        Sequence, SinkExt, System, Times, Vector, ViewExt, assign_value, constant, copy, counting,
        device, device_free, device_malloc, discard, gather, op, select_system, zip,
    };
}
