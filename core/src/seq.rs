use std::alloc::Layout;
use std::ops::Range;

use crate::backend::{Backend, BadIndex, Contents, DeviceId, Memory, ScanKind, Sink, View};
use crate::memory::HostMemory;
use crate::{BinaryOp, Host, IndexType, Op, Result, SharedResource, host};

/// Runs on the calling thread. Like every host policy, it also takes slices and plain closures.
///
/// ```
/// # use impel_core as impel;
/// use impel::prelude::*;
///
/// assert_eq!(Seq.reduce(&[1, 2, 3], 0, |a, b| a + b)?, 6);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Seq {
    resource: SharedResource<Host>,
}

/// The [`Seq`](struct@Seq) policy on the global allocator.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// assert_eq!(Seq.name(), "seq");
/// ```
#[expect(non_upper_case_globals, reason = "it is written as a unit struct would be")]
pub const Seq: Seq = Seq { resource: SharedResource::GLOBAL };

// SAFETY: the host loops do each method's work before they return.
unsafe impl Backend for Seq {
    const NAME: &'static str = "seq";
    type System = Host;

    fn device(&self) -> DeviceId {
        DeviceId::HOST
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        HostMemory::allocate(&self.resource, layout, contents)
    }

    fn raw_resource(&self) -> SharedResource<Host> {
        self.resource.clone()
    }

    fn raw_with_resource(&self, resource: SharedResource<Host>) -> Self {
        Self { resource }
    }

    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { host::copy(input, output, 0..input.len()) }.map_err(Into::into)
    }

    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { host::sequential_scan(&self.resource, input, output, kind, op) }
    }

    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink,
    {
        for position in 0..moves.len() {
            // SAFETY: the caller's promise.
            if let (true, index, value) = unsafe { moves.read(position)? } {
                BadIndex::check(index, output.len())?;
                // SAFETY: the caller's promise, and the check above.
                unsafe { output.write(index, value) };
            }
        }
        Ok(())
    }

    unsafe fn raw_update<D, F>(&self, data: &D, op: &F) -> Result<()>
    where
        D: View + Sink,
        F: Op<(D::Item,), Output = D::Item>,
    {
        // SAFETY: the caller's promise.
        unsafe { host::update(data, op, 0..data.len()) }.map_err(Into::into)
    }

    unsafe fn raw_reduce<V: View, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        init: Option<V::Item>,
        op: &F,
    ) -> Result<V::Item> {
        // SAFETY: the caller's promise.
        unsafe { host::sequential_reduce(&self.resource, input, init, op) }
    }

    unsafe fn raw_scatter_reduce<I: IndexType, D: View + Sink>(
        &self,
        moves: &impl View<Item = (bool, I, D::Item)>,
        data: &D,
        op: &impl BinaryOp<D::Item>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { host::sequential_scatter_reduce(self, moves, data, op) }
    }

    crate::host_primitives!();
}

impl host::Workers for Seq {
    fn scratch(&self) -> &SharedResource<Host> {
        &self.resource
    }

    fn threads(&self) -> usize {
        1
    }

    fn run_tiles(&self, job: &impl host::Tiles) -> Result<()> {
        host::run_in_order(&self.resource, job)
    }

    fn share_ranges(
        &self,
        len: usize,
        step: usize,
        task: &(dyn Fn(Range<usize>) -> Result<(), BadIndex> + Sync),
    ) -> Result<()> {
        Ok((0..len.div_ceil(step)).try_for_each(|index| task(host::nth_range(index, step, len)))?)
    }
}
