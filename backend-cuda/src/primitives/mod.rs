//! Plans and launches the kernels of each primitive, which lie in the folder of `kernels/` that has
//! its module's name.
//!
//! A generic function here only erases the types of its arguments, so that what follows is compiled once.

mod axis;
mod by_key;
mod elementwise;
mod merge;
mod offsets;
mod plan;
mod reduce;
mod scan;
mod scatter;
mod scratch;
mod segments;
mod select;
mod sets;
mod sort;
mod tile;
mod tuning;

use std::alloc::Layout;

use impel_core::backend::{Backend, Contents, DeviceId, Memory, forward_primitives};
use impel_core::{Result, SharedResource};

use crate::batch::Batch;
use crate::runtime::DeviceMemory;
use crate::{Cuda, CudaPar};

// SAFETY: each kernel stays within its arguments, and is noted on their memory.
unsafe impl Backend for CudaPar {
    const NAME: &'static str = "cuda";
    type System = Cuda;

    fn device(&self) -> DeviceId {
        self.queue().device.id
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        let memory = DeviceMemory::new(self.queue(), self.own_resource(), layout, contents)?;
        if self.waits && contents == Contents::Zeroed {
            self.raw_synchronize()?;
        }
        Ok(Box::new(memory))
    }

    fn raw_resource(&self) -> SharedResource<Cuda> {
        let pool = || SharedResource::new(self.queue().device);
        self.own_resource().cloned().unwrap_or_else(pool)
    }

    fn raw_with_resource(&self, resource: SharedResource<Cuda>) -> Self {
        self.taking_from(resource)
    }

    fn raw_synchronize(&self) -> Result<()> {
        self.queue().take_turn().wait()
    }

    forward_primitives! {
        raw_copy => elementwise::copy,
        raw_scan => scan::scan,
        raw_reduce => reduce::reduce,
        raw_reduce_into => reduce::reduce_into,
        raw_partition => select::partition,
        raw_partition_in_place => select::partition_in_place,
        raw_scan_runs => by_key::scan,
        raw_reduce_runs => by_key::reduce,
        raw_scan_segments => segments::scan,
        raw_reduce_segments => segments::reduce,
        raw_expand => segments::expand,
        raw_scatter => scatter::scatter,
        raw_scatter_reduce => scatter::scatter_reduce,
        raw_count => scatter::count,
        raw_sort => sort::sort,
        raw_sort_prefix => sort::sort_prefix,
        raw_sort_segments => sort::sort_segments,
        raw_merge => merge::merge,
        raw_set_operation => sets::set_operation,
        raw_reduce_along => axis::reduce,
        raw_scan_along => axis::scan,
        raw_transpose => axis::transpose,
        raw_sort_rows => axis::sort_rows,
    }

    fn raw_max_items(&self) -> usize {
        1 << 40
    }

    fn raw_call_cost(&self) -> usize {
        1 << 22
    }

    fn raw_batch<R>(&self, calls: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        let batch = Batch::begin(self)?;
        let result = calls(batch.policy());
        batch.policy().raw_synchronize().and(result)
    }

    fn raw_as_one_call<R>(&self, steps: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        // Between the steps, another thread could take their fault or add its own.
        let turn = self.queue().take_turn();
        if !self.waits {
            return steps(self);
        }
        let result = steps(&self.nosync());
        // The last step may have waited already.
        turn.hear_earlier_faults().and(result)
    }
}
