use std::alloc::Layout;

use impel_ir::Capabilities;

use super::Backend;
use crate::memory::{Contents, Memory};
use crate::system::DeviceId;
use crate::{Result, SharedResource};

/// A backend cut down to its required methods, so that tests can run the derived algorithms on it.
#[derive(Clone, Copy, Debug)]
pub struct RequiredOnly<B>(pub B);

macro_rules! inner {
($this:ident.$($call:tt)+) => { $this.0.$($call)+ };
}

// SAFETY: each method forwards to a backend.
unsafe impl<B: Backend> Backend for RequiredOnly<B> {
    const NAME: &'static str = B::NAME;
    type System = B::System;

    fn device(&self) -> DeviceId {
        self.0.device()
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        self.0.allocate(layout, contents)
    }

    fn raw_resource(&self) -> SharedResource<B::System> {
        self.0.raw_resource()
    }

    fn raw_with_resource(&self, resource: SharedResource<B::System>) -> Self {
        Self(self.0.raw_with_resource(resource))
    }

    fn raw_synchronize(&self) -> Result<()> {
        self.0.raw_synchronize()
    }

    fn raw_capabilities(&self) -> Capabilities {
        self.0.raw_capabilities()
    }

    fn raw_call_cost(&self) -> usize {
        self.0.raw_call_cost()
    }

    crate::forward_primitives!(via inner!: raw_copy raw_scan raw_scatter);
}
