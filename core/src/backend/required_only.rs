use std::alloc::Layout;

use super::{Backend, Contents, DeviceId, Memory, ScanKind, Sink, View};
use crate::{BinaryOp, Result, SharedResource};

/// A backend cut down to its required methods, so that tests can run the derived algorithms on it.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let mut items = [3, 1, 2];
/// impel::backend::RequiredOnly(Seq).sort(&mut items)?;
/// assert_eq!(items, [1, 2, 3]);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RequiredOnly<B>(pub B);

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

    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.raw_copy(input, output) }
    }

    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.raw_scan(input, output, kind, op) }
    }

    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink,
    {
        // SAFETY: the caller's promise.
        unsafe { self.0.raw_scatter(moves, output) }
    }
}
