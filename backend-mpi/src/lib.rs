//! Scans, reductions and sorts of one long sequence that is spread over the ranks of an MPI program.
//!
//! Programs turn on the `mpi` feature of the `impel` crate, which re-exports this one.
#![cfg(feature = "mpi")]

mod cluster;
mod collectives;
mod cuts;
mod exchange;
mod ranks;
mod scan;
mod sort;
mod step;
mod threads;
mod tree;

pub use cluster::{Cluster, Communicator};
/// The `mpi` crate whose communicators a [`Cluster`] takes.
pub use mpi as mpi_0_8;
