//! Each primitive, on all the threads. Those that take one pass over tiles are impel-core's own loops.

mod elementwise;
mod merge;
mod reduce;
mod scan;
mod scatter;
mod scatter_reduce;
mod select;
mod sort;

use std::alloc::Layout;
use std::ops::Range;

use impel_core::backend::{Backend, BadIndex, Contents, DeviceId, Memory, forward_primitives};
use impel_core::host::{self, Tiles, Workers};
use impel_core::{Host, Result, Seq, SharedResource};

use crate::Par;
use crate::team::{Wake, pipeline};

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
        Self { resource, ..self.clone() }
    }

    fn raw_batch<R>(&self, calls: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        self.with_crew(calls)
    }

    forward_primitives! {
        raw_copy => elementwise::copy,
        raw_update => elementwise::update,
        raw_scan => scan::scan,
        raw_reduce => reduce::reduce,
        raw_partition => host::select::partition,
        raw_partition_in_place => select::partition_in_place,
        raw_scan_runs => host::by_key::scan_runs,
        raw_reduce_runs => host::by_key::reduce_runs,
        raw_scan_segments => host::segments::scan_segments,
        raw_reduce_segments => host::segments::reduce_segments,
        raw_expand => host::segments::expand,
        raw_scatter => scatter::scatter,
        raw_scatter_reduce => scatter_reduce::scatter_reduce,
        raw_count => scatter_reduce::count,
        raw_sort => sort::sort,
        raw_sort_segments => sort::sort_segments,
        raw_merge => merge::merge,
        raw_set_operation => host::sets::set_operation,
        raw_reduce_along => host::axis::reduce,
        raw_scan_along => host::axis::scan,
        raw_transpose => host::axis::transpose,
        raw_sort_rows => host::axis::sort_rows,
    }
}

impl Workers for Par {
    fn scratch(&self) -> &SharedResource<Host> {
        &self.resource
    }

    fn threads(&self) -> usize {
        self.pool
            .as_ref()
            .map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads())
    }

    fn task_len(
        &self,
        len: usize,
        usual: usize,
        trial: &mut dyn FnMut(Range<usize>) -> Result<(), BadIndex>,
    ) -> Result<usize> {
        self.task_len_by_trial(len, usual, trial)
    }

    fn run_tiles<T: Copy + Send + Sync, R: Send>(
        &self,
        job: &dyn Tiles<Total = T, Scratch = R>,
    ) -> Result<()> {
        pipeline::run(self, job)
    }

    fn share_ranges(
        &self,
        len: usize,
        step: usize,
        task: &(dyn Fn(Range<usize>) -> Result<(), BadIndex> + Sync),
    ) -> Result<()> {
        self.share_steps(len, step, Wake::AtOnce, task)
    }
}
