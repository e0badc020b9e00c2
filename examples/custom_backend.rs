//! A whole backend, from public items alone: a memory space of its own, and the required methods.
//! It inherits every algorithm. Running it runs the conformance suite.

use std::alloc::Layout;

use impel::backend::{
    Backend, BadIndex, Contents, DeviceId, Memory, ScanKind, Sink, Span, View, sequential_scan,
};
use impel::{BinaryOp, Result, Seq, System};

const DEVICE: DeviceId = DeviceId::new("toy", 0);

/// The toy device's memory space. The host can address it, though the types do not say so.
enum ToySystem {}

impl System for ToySystem {}

/// Host memory under another device's name.
struct ToyMemory(Box<dyn Memory>);

// SAFETY: each method forwards to host memory.
unsafe impl Memory for ToyMemory {
    fn address(&self) -> *mut u8 {
        self.0.address()
    }

    fn device(&self) -> DeviceId {
        DEVICE
    }

    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Toy.allocate(layout, contents)
    }

    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.upload(offset, from, bytes) }
    }

    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.download(offset, to, bytes) }
    }

    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()> {
        // SAFETY: the caller's promise, and the host can address the source.
        unsafe { self.0.upload(offset, from.address(), from.bytes()) }
    }
}

#[derive(Clone)]
struct Toy;

// SAFETY: each method does its work before it returns, within its arguments.
unsafe impl Backend for Toy {
    const NAME: &'static str = "toy";
    type System = ToySystem;

    fn device(&self) -> DeviceId {
        DEVICE
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Ok(Box::new(ToyMemory(Seq.allocate(layout, contents)?)))
    }

    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()> {
        for index in 0..input.len() {
            // SAFETY: the caller's promise, and the host can address our memory.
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
        // SAFETY: the caller's promise, and the host can address our memory.
        unsafe { sequential_scan(input, output, kind, op) }
    }

    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink,
    {
        for position in 0..moves.len() {
            // SAFETY: the caller's promise, and the host can address our memory.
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

impel_backend_tests::conformance!(|| Toy);
