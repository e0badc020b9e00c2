//! Plans and launches the kernels of each primitive, which lie in the folder of `kernels/` that has its
//! module's name. Core derives the other primitives from these.
//!
//! A generic function here only erases the types of its arguments, so that what follows is compiled once.

mod by_key;
mod chain;
mod elementwise;
mod plan;
mod scan;
mod scatter;
mod select;
mod sort;

use std::alloc::Layout;

use impel_core::backend::{Backend, Capabilities, Contents, DeviceId, Memory, forward_primitives};
use impel_core::{Result, SharedResource};

use crate::runtime::DeviceMemory;
use crate::{Vulkan, VulkanPar};

// SAFETY: each kernel stays within its arguments, and the device does all work in the order it was queued.
unsafe impl Backend for VulkanPar {
    const NAME: &'static str = "vulkan";
    type System = Vulkan;

    fn device(&self) -> DeviceId {
        self.device.id
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Ok(Box::new(DeviceMemory::new(self.device, self.resource.as_ref(), layout, contents)?))
    }

    fn raw_resource(&self) -> SharedResource<Vulkan> {
        self.resource.clone().unwrap_or_else(|| SharedResource::new(self.device))
    }

    fn raw_with_resource(&self, resource: SharedResource<Vulkan>) -> Self {
        let mut policy = self.clone();
        policy.resource = Some(resource);
        policy
    }

    forward_primitives! {
        raw_copy => elementwise::copy,
        raw_scan => scan::scan,
        raw_reduce => scan::reduce,
        raw_reduce_into => scan::reduce_into,
        raw_partition => select::partition,
        raw_partition_in_place => select::partition_in_place,
        raw_reduce_runs => by_key::reduce,
        raw_scatter => scatter::scatter,
        raw_count => scatter::count,
        raw_sort => sort::sort,
    }

    fn raw_max_items(&self) -> usize {
        1 << 40
    }

    fn raw_call_cost(&self) -> usize {
        if self.device.is_software { 1 << 12 } else { 1 << 22 }
    }

    fn raw_capabilities(&self) -> Capabilities {
        self.target.capabilities
    }

    fn raw_as_one_call<R>(&self, steps: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        if self.listener().is_some() { steps(self) } else { self.in_new_batch(steps) }
    }

    fn raw_batch<R>(&self, calls: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        if self.listener().is_some() {
            // The calls may loop on what a fault in the outer batch has left.
            self.wait()?;
        }
        self.in_new_batch(calls)
    }

    fn raw_synchronize(&self) -> Result<()> {
        self.wait()
    }
}
