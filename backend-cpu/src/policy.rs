use std::sync::Arc;

use impel_core::{Host, SharedResource};
use rayon::ThreadPool;

use crate::crew::Crew;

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
    pub(crate) pool: Option<Arc<ThreadPool>>,
    pub(crate) resource: SharedResource<Host>,
    pub(crate) crew: Option<Arc<Crew>>,
}

impl Par {
    /// Uses the pool that is current at each call: the global one, or that of an enclosing
    /// `ThreadPool::install`.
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
