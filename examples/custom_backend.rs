//! A whole backend, from public items alone: a memory space of its own, and the required methods.
//! It inherits every algorithm. Running it runs the conformance suite.

use std::alloc::Layout;
use std::ptr::NonNull;

use impel::backend::{
    Backend, BadIndex, Block, Contents, DeviceId, Memory, ScanKind, Sink, Span, View,
    sequential_scan,
};
use impel::{BinaryOp, MemoryResource, Result, SharedResource, System};

const DEVICE: DeviceId = DeviceId::new("toy", 0);

/// The toy device's memory space. The host can address it, though the types do not say so.
enum ToySystem {}

impl System for ToySystem {}

/// Host memory under another device's name.
struct ToyHeap;

// SAFETY: it forwards to the global allocator.
unsafe impl MemoryResource<ToySystem> for ToyHeap {
    fn device(&self) -> DeviceId {
        DEVICE
    }

    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        SharedResource::GLOBAL
            .allocate(layout)
            .map_err(|_| impel::Error::out_of_memory(layout, DEVICE))
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        // SAFETY: the block came from `allocate`, and so from the global allocator.
        unsafe { SharedResource::GLOBAL.deallocate(address, layout) }
    }
}

struct ToyMemory(Block<ToySystem>);

// SAFETY: the host can address the block, so each copy is a `memcpy`.
unsafe impl Memory for ToyMemory {
    fn address(&self) -> *mut u8 {
        self.0.address()
    }

    fn device(&self) -> DeviceId {
        DEVICE
    }

    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Toy(self.0.resource().clone()).allocate(layout, contents)
    }

    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller keeps the range within the block, and `from` lies elsewhere.
        unsafe { self.address().add(offset).copy_from_nonoverlapping(from, bytes) };
        Ok(())
    }

    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller keeps the range within the block, and `to` lies elsewhere.
        unsafe { self.address().add(offset).copy_to_nonoverlapping(to, bytes) };
        Ok(())
    }

    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()> {
        // SAFETY: the caller keeps the two ranges apart, and the host can address the source.
        unsafe { self.upload(offset, from.address(), from.bytes()) }
    }
}

#[derive(Clone)]
struct Toy(SharedResource<ToySystem>);

// SAFETY: each method does its work before it returns, within its arguments.
unsafe impl Backend for Toy {
    const NAME: &'static str = "toy";
    type System = ToySystem;

    fn device(&self) -> DeviceId {
        DEVICE
    }

    fn raw_resource(&self) -> SharedResource<ToySystem> {
        self.0.clone()
    }

    fn raw_with_resource(&self, resource: SharedResource<ToySystem>) -> Self {
        Self(resource)
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        let block = Block::new(&self.0, DEVICE, layout)?;
        if contents == Contents::Zeroed {
            // SAFETY: the block has this size, and the host can address it.
            unsafe { block.address().write_bytes(0, layout.size()) };
        }
        Ok(Box::new(ToyMemory(block)))
    }

    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()> {
        for index in 0..input.len() {
            // SAFETY: the output is as long as the input, and the host can address our memory.
            unsafe { output.write(index, input.read(index)?) };
        }
        Ok(())
    }

    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the output is as long as the input, and the host can address our memory.
        unsafe { sequential_scan(&SharedResource::GLOBAL, input, output, kind, op) }
    }

    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink,
    {
        for position in 0..moves.len() {
            // SAFETY: the position is below the length, and the host can address our memory.
            let (keep, index, value) = unsafe { moves.read(position)? };
            if keep {
                BadIndex::check(index, output.len())?;
                // SAFETY: as above, and the index was just checked.
                unsafe { output.write(index, value) };
            }
        }
        Ok(())
    }
}

// A backend with tiles of its own leaves `max_len` out.
impel_backend_tests::conformance!(|| Toy(SharedResource::new(ToyHeap)), max_len = 4_099);
