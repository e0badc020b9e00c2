//! The ranks of a program, and this one's policy.

use std::fmt;

use impel_core::ExecutionPolicy;
use mpi::topology::SimpleCommunicator;

use crate::ranks::Ranks;

/// What names the ranks of a [`Cluster`]: a borrowed `SimpleCommunicator` of the `mpi` crate. Sealed.
pub trait Communicator: Into<Ranks> {}
impl Communicator for &SimpleCommunicator {}

/// Runs algorithms on one sequence of which each rank holds a contiguous part, in the order of the
/// ranks. Results have the same bits as on one machine, however the sequence is split.
///
/// Parts may be uneven or empty, and each rank has a policy of its own, so some may use a GPU.
///
/// Every method but [`local`](Self::local) is *collective*: all the ranks call it, in the same order,
/// from the same build of the program, with the same initial value and operator. A cluster stays on
/// the thread that made it, and calls MPI only from there.
///
/// # Errors
///
/// If any rank fails or its operator panics, every rank gets the same
/// [`Error::OnRank`](impel_core::Error::OnRank), and the cluster stays usable. So it is when the ranks
/// make different calls. A bad length is found before any rank writes.
///
/// ```
/// # use impel_core as impel;
/// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
/// use impel::prelude::*;
///
/// let universe = mpi::initialize().expect("this is the first call");
/// let cluster = Cluster::new(&universe.world(), Seq);
/// let mut places = [0; 3];
/// cluster.exclusive_scan(constant(1, 3), &mut places, 0, Plus)?;
/// assert!(places[0] % 3 == 0 && places[2] == places[0] + 2);
/// # Ok::<(), impel::Error>(())
/// ```
///
/// ```compile_fail,E0277
/// fn send(cluster: impel_mpi::Cluster<impel_core::Seq>) -> impl Send { cluster }
/// ```
///
/// ```compile_fail,E0277
/// fn share(cluster: impel_mpi::Cluster<impel_core::Seq>) -> impl Sync { cluster }
/// ```
pub struct Cluster<P> {
    pub(crate) ranks: Ranks,
    pub(crate) local: P,
}

impl<P: ExecutionPolicy> Cluster<P> {
    /// Joins the ranks of `communicator`, whose own messages it never meets. This rank works on `local`.
    ///
    /// # Panics
    /// If MPI's level of threading does not let this thread call it. Below `Serialized` only the
    /// main thread may have clusters, and below `Multiple` only one thread at a time.
    pub fn new(communicator: impl Communicator, local: P) -> Self {
        Self { ranks: communicator.into(), local }
    }

    /// This rank's policy, for its vectors and for the algorithms that need no other rank.
    pub fn local(&self) -> &P {
        &self.local
    }
}

impl<P: fmt::Debug> fmt::Debug for Cluster<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cluster(rank {} of {}, on {:?})", self.ranks.own, self.ranks.count, self.local)
    }
}
