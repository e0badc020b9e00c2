//! The collective calls, as users make them.

use impel_core::backend::ScanKind;
use impel_core::ops::Less;
use impel_core::{ExecutionPolicy, Input, OpOn, Ordered, Output, Result, Vector};

use crate::{Cluster, exchange, scan, sort};

impl<P: ExecutionPolicy> Cluster<P> {
    /// Writes this rank's part of the [`inclusive_scan`](ExecutionPolicy::inclusive_scan) of all the
    /// parts. It reads the input twice.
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
    pub fn sort<D>(&self, data: D) -> Result<()>
    where
        D: Input<P::System, Item: Ordered> + Output<P::System>,
    {
        self.sort_by(data, Less)
    }

    /// [`sort`](Self::sort) in the order of `less`.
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
    pub fn rebalance<I: Input<P::System>>(&self, input: I) -> Result<Vector<I::Item, P::System>> {
        exchange::rebalance(self, input)
    }
}
