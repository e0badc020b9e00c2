//! A backend whose memory the host cannot address. It runs views and operators by interpreting their
//! IR, through public items alone, and so shows that the seam is enough for a GPU.
#![allow(clippy::unit_arg, reason = "it keeps each step to a line")]

mod kernel;
mod machine;

use std::{alloc::Layout, ptr::NonNull};

use impel_core::{backend::*, *};
use machine::{TAG, copy};

const DEVICE: DeviceId = DeviceId::new("interpreter", 0);

/// The interpreter's memory space.
pub enum Interpreted {}
impl System for Interpreted {}

/// The policy.
#[derive(Clone)]
pub struct Interpreter(SharedResource<Interpreted>, Capabilities);

/// One that plays a device with these capabilities.
pub fn interpreter(capabilities: Capabilities) -> Interpreter {
    Interpreter(SharedResource::new(Heap), capabilities)
}

// SAFETY: each primitive does its work before it returns, within its arguments.
unsafe impl Backend for Interpreter {
    const NAME: &'static str = "interpreter";
    type System = Interpreted;

    fn device(&self) -> DeviceId {
        DEVICE
    }
    fn raw_resource(&self) -> SharedResource<Interpreted> {
        self.0.clone()
    }
    fn raw_with_resource(&self, resource: SharedResource<Interpreted>) -> Self {
        Self(resource, self.1)
    }
    fn raw_capabilities(&self) -> Capabilities {
        self.1
    }
    fn allocate(&self, layout: Layout, _: Contents) -> Result<Box<dyn Memory>> {
        let block = Block::new(&self.0, DEVICE, layout)?;
        copy(vec![0u8; layout.size()].as_ptr() as _, block.address() as _, layout.size());
        Ok(Box::new(Allocation(block)))
    }
    forward_primitives! {
        raw_copy => kernel::copy, raw_scan => kernel::scan, raw_scatter => kernel::scatter, raw_sort => kernel::sort
    }
}

struct Heap;

// SAFETY: it forwards to the global allocator, and only flips a bit of each address.
unsafe impl MemoryResource<Interpreted> for Heap {
    fn device(&self) -> DeviceId {
        DEVICE
    }
    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        let address = SharedResource::GLOBAL.allocate(layout);
        Ok(address.or(Err(Error::out_of_memory(layout, DEVICE)))?.map_addr(|it| it | TAG))
    }
    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        // SAFETY: this is the address that `allocate` got for this layout.
        unsafe { std::alloc::dealloc(address.as_ptr().map_addr(|it| it ^ TAG), layout) }
    }
}

struct Allocation(Block<Interpreted>);

// SAFETY: each copy is a `memcpy` of the range that the tagged address stands for.
unsafe impl Memory for Allocation {
    fn address(&self) -> *mut u8 {
        self.0.address()
    }
    fn device(&self) -> DeviceId {
        DEVICE
    }
    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Interpreter(self.0.resource().clone(), Capabilities::ALL).allocate(layout, contents)
    }
    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()> {
        Ok(copy(from as usize, self.address() as usize + offset, bytes))
    }
    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()> {
        Ok(copy(self.address() as usize + offset, to as usize, bytes))
    }
    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()> {
        Ok(copy(from.address() as usize, self.address() as usize + offset, from.bytes()))
    }
}
