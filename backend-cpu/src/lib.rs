//! The multi-core backend of impel, on rayon. Programs use it through the `impel` crate.

mod elementwise;
mod invitation;
mod pipeline;
mod reduce;
mod scan;
mod scatter;
mod scatter_reduce;
mod team;
mod total;

use std::alloc::Layout;
use std::sync::Arc;

use impel_core::backend::{Backend, Contents, DeviceId, Memory, ScanKind, Sink, View};
use impel_core::{BinaryOp, Host, IndexType, Op, Result, Seq, SharedResource};
use rayon::ThreadPool;

/// Runs on all the threads of a rayon pool. Like every host policy, it also takes slices and plain
/// closures.
///
/// The calling thread does its share, and counts as one of the pool's threads. So a call starts at
/// once, and finishes even if the pool is busy.
///
/// ```
/// # use impel_cpu::Par;
/// # use impel_core::{self as impel, prelude::*};
/// let (items, mut sums) = (vec![1u64; 100_000], vec![0; 100_000]);
/// Par::new().inclusive_scan(&items, &mut sums, |a, b| a + b)?;
/// assert_eq!(sums[99_999], 100_000);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "omp", alias = "tbb")]
pub struct Par {
    pool: Option<Arc<ThreadPool>>,
    resource: SharedResource<Host>,
}

impl Par {
    /// Uses the pool that is current at each call: the global one, or that of an enclosing
    /// `ThreadPool::install`.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_cpu::Par;
    /// assert_eq!(Par::new().reduce(counting(0..1000), 0, Plus)?, 499_500);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses the given pool.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel_cpu::Par;
    /// let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// assert_eq!(Par::in_pool(pool.into()).reduce(counting(0..100), 0, Plus)?, 4950);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn in_pool(pool: Arc<ThreadPool>) -> Self {
        Self { pool: Some(pool), ..Self::default() }
    }
}

// SAFETY: each primitive returns only when every thread has left it.
unsafe impl Backend for Par {
    const NAME: &'static str = "cpu";
    type System = Host;

    fn device(&self) -> DeviceId {
        DeviceId::HOST
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Seq.raw_with_resource(self.raw_resource()).allocate(layout, contents)
    }

    fn raw_resource(&self) -> SharedResource<Host> {
        self.resource.clone()
    }

    fn raw_with_resource(&self, resource: SharedResource<Host>) -> Self {
        Self { pool: self.pool.clone(), resource }
    }

    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { elementwise::copy(self, input, output) }
    }

    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { scan::scan(self, input, output, kind, op) }
    }

    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink,
    {
        // SAFETY: the caller's promise.
        unsafe { scatter::scatter(self, moves, output) }
    }

    unsafe fn raw_update<D, F>(&self, data: &D, op: &F) -> Result<()>
    where
        D: View + Sink,
        F: Op<(D::Item,), Output = D::Item>,
    {
        // SAFETY: the caller's promise.
        unsafe { elementwise::update(self, data, op) }
    }

    unsafe fn raw_reduce<V: View, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        init: Option<V::Item>,
        op: &F,
    ) -> Result<V::Item> {
        // SAFETY: the caller's promise.
        unsafe { reduce::reduce(self, input, init, op) }
    }

    unsafe fn raw_scatter_reduce<I: IndexType, D: View + Sink>(
        &self,
        moves: &impl View<Item = (bool, I, D::Item)>,
        data: &D,
        op: &impl BinaryOp<D::Item>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { scatter_reduce::scatter_reduce(self, moves, data, op) }
    }

    impel_core::host_primitives!();
}
