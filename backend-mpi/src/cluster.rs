//! The collective calls, as users make them.

use std::fmt;

use impel_core::backend::ScanKind;
use impel_core::ops::Less;
use impel_core::{ExecutionPolicy, Input, OpOn, Ordered, Output, Result, Vector};
use mpi::topology::SimpleCommunicator;

use crate::ranks::Ranks;
use crate::{exchange, scan, sort};

/// What names the ranks of a [`Cluster`]: a borrowed `SimpleCommunicator` of the `mpi` crate. Sealed.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// # use impel_mpi::{Cluster, Communicator};
/// fn one_thread_each(ranks: impl Communicator) -> Cluster<Seq> {
///     Cluster::new(ranks, Seq)
/// }
/// ```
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
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
    /// let cluster = Cluster::new(&universe.world(), Seq);
    /// assert_eq!(cluster.local().name(), "seq");
    /// ```
    pub fn new(communicator: impl Communicator, local: P) -> Self {
        Self { ranks: communicator.into(), local }
    }

    /// This rank's policy, for its vectors and for the algorithms that need no other rank.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// # let universe = mpi::initialize().unwrap();
    /// # let cluster = Cluster::new(&universe.world(), Seq);
    /// let part = cluster.local().upload(&[3, 1, 4])?;
    /// assert_eq!(part.len(), 3);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn local(&self) -> &P {
        &self.local
    }

    /// Writes this rank's part of the [`inclusive_scan`](ExecutionPolicy::inclusive_scan) of all the
    /// parts. It reads the input twice.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// # let universe = mpi::initialize().unwrap();
    /// # let cluster = Cluster::new(&universe.world(), Seq);
    /// let mut highest = [0; 3];
    /// cluster.inclusive_scan(&[4, 1, 3], &mut highest, Max)?;
    /// assert_eq!(highest, [4, 4, 4]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "MPI_Scan")]
    pub fn inclusive_scan<I, O, F>(&self, input: I, output: O, op: F) -> Result<()>
    where
        I: Input<P::System>,
        O: Output<P::System, Item = I::Item>,
        F: OpOn<P::System, (I::Item, I::Item), Output = I::Item>,
    {
        scan::scan(self, input, output, ScanKind::Inclusive(None), op)
    }

    /// Writes this rank's part of the [`exclusive_scan`](ExecutionPolicy::exclusive_scan) of all the
    /// parts.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// # let universe = mpi::initialize().unwrap();
    /// # let cluster = Cluster::new(&universe.world(), Seq);
    /// let mut highest_before = [0; 3];
    /// cluster.exclusive_scan(&[4, 1, 3], &mut highest_before, 0, Max)?;
    /// assert_eq!(highest_before[1..], [4, 4]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "MPI_Exscan")]
    pub fn exclusive_scan<I, O, F>(&self, input: I, output: O, init: I::Item, op: F) -> Result<()>
    where
        I: Input<P::System>,
        O: Output<P::System, Item = I::Item>,
        F: OpOn<P::System, (I::Item, I::Item), Output = I::Item>,
    {
        scan::scan(self, input, output, ScanKind::Exclusive(init), op)
    }

    /// Gives every rank the [`reduce`](ExecutionPolicy::reduce) of all the parts.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// # let universe = mpi::initialize().unwrap();
    /// # let cluster = Cluster::new(&universe.world(), Seq);
    /// assert_eq!(cluster.reduce(&[3, 1, 4], 2, Min)?, 1);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "MPI_Allreduce")]
    pub fn reduce<I, F>(&self, input: I, init: I::Item, op: F) -> Result<I::Item>
    where
        I: Input<P::System>,
        F: OpOn<P::System, (I::Item, I::Item), Output = I::Item>,
    {
        scan::reduce(self, input, init, op)
    }

    /// [`sort`](ExecutionPolicy::sort)s the whole sequence, stably. Each part keeps its length, whatever
    /// the keys.
    ///
    /// A rank takes the scratch of a local sort, and then one copy of its part and up to 24 MiB. After a
    /// lack of memory or a broken order the ranks still hold every item, in some arrangement.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// # let universe = mpi::initialize().unwrap();
    /// # let cluster = Cluster::new(&universe.world(), Seq);
    /// let mut part = [3, 1, 4];
    /// cluster.sort(&mut part)?;
    /// assert!(part.is_sorted());
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn sort<D>(&self, data: D) -> Result<()>
    where
        D: Input<P::System, Item: Ordered> + Output<P::System>,
    {
        self.sort_by(data, Less)
    }

    /// [`sort`](Self::sort) in the order of `less`.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// # let universe = mpi::initialize().unwrap();
    /// # let cluster = Cluster::new(&universe.world(), Seq);
    /// let mut part = [3, 1, 4];
    /// cluster.sort_by(&mut part, impel::ops::Greater)?;
    /// assert!(part[0] >= part[1] && part[1] >= part[2]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn sort_by<D, L>(&self, data: D, less: L) -> Result<()>
    where
        D: Input<P::System> + Output<P::System>,
        L: OpOn<P::System, (D::Item, D::Item), Output = bool>,
    {
        sort::sort(self, data, less)
    }

    /// [`sort`](Self::sort)s `keys`, and moves each of `values` with its key.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// # let universe = mpi::initialize().unwrap();
    /// # let cluster = Cluster::new(&universe.world(), Seq);
    /// let (mut keys, mut values) = ([3, 1, 4], [30, 10, 40]);
    /// cluster.sort_by_key(&mut keys, &mut values)?;
    /// assert!(keys.is_sorted() && values == keys.map(|key| 10 * key));
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn sort_by_key<K, V>(&self, keys: K, values: V) -> Result<()>
    where
        K: Input<P::System, Item: Ordered> + Output<P::System>,
        V: Input<P::System> + Output<P::System>,
    {
        self.sort_by_key_by(keys, values, Less)
    }

    /// [`sort_by_key`](Self::sort_by_key) in the order of `less`.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// # let universe = mpi::initialize().unwrap();
    /// # let cluster = Cluster::new(&universe.world(), Seq);
    /// let (mut keys, mut values) = ([3, 1, 4], [30, 10, 40]);
    /// cluster.sort_by_key_by(&mut keys, &mut values, impel::ops::Greater)?;
    /// assert!(values[0] >= values[1] && values[1] >= values[2]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn sort_by_key_by<K, V, L>(&self, keys: K, values: V, less: L) -> Result<()>
    where
        K: Input<P::System> + Output<P::System>,
        V: Input<P::System> + Output<P::System>,
        L: OpOn<P::System, (K::Item, K::Item), Output = bool>,
    {
        sort::sort_by_key(self, keys, values, less)
    }

    /// Gives this rank's part of the same sequence, split evenly. The first ranks get one item more
    /// where the length does not divide.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_mpi::{Cluster, mpi_0_8 as mpi};
    /// # let universe = mpi::initialize().unwrap();
    /// # let cluster = Cluster::new(&universe.world(), Seq);
    /// let odd = cluster.local().filter(&[3, 2, 5], |x| x % 2 == 1)?;
    /// assert_eq!(cluster.rebalance(&odd)?.as_slice(), [3, 5]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn rebalance<I: Input<P::System>>(&self, input: I) -> Result<Vector<I::Item, P::System>> {
        exchange::rebalance(self, input)
    }
}

impl<P: fmt::Debug> fmt::Debug for Cluster<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cluster(rank {} of {}, on {:?})", self.ranks.own, self.ranks.count, self.local)
    }
}
