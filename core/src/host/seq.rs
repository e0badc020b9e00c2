use std::alloc::Layout;
use std::ops::Range;

use super::{
    Tiles, Workers, axis, by_key, elementwise, merge, nth_range, reduce, run_in_order, scatter,
    segments, select, sets, sort,
};
use crate::error::BadIndex;
use crate::memory::{Contents, HostMemory, Memory};
use crate::primitive::{Backend, ScanKind};
use crate::system::DeviceId;
use crate::view::{Sink, View};
use crate::{BinaryOp, Host, Op, Result, SharedResource};

/// Runs on the calling thread. Like every host policy, it also takes slices and plain closures.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// assert_eq!(Seq.reduce(&[1, 2, 3], 0, |a, b| a + b)?, 6);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Seq {
    resource: SharedResource<Host>,
}

/// The [`Seq`](struct@Seq) policy on the global allocator.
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
        // SAFETY: the arguments are on the host, and this is the only thread.
        unsafe { elementwise::copy(input, output, 0..input.len()) }.map_err(Into::into)
    }

    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the arguments are on the host.
        unsafe { super::sequential_scan(&self.resource, input, output, kind, op) }
    }

    unsafe fn raw_update<D, F>(&self, data: &D, op: &F) -> Result<()>
    where
        D: View + Sink,
        F: Op<(D::Item,), Output = D::Item>,
    {
        // SAFETY: the arguments are on the host, and this is the only thread.
        unsafe { elementwise::update(data, op, 0..data.len()) }.map_err(Into::into)
    }

    crate::forward_primitives! {
        raw_reduce => reduce::reduce,
        raw_partition => select::partition,
        raw_partition_in_place => select::partition_in_place,
        raw_scan_runs => by_key::scan_runs,
        raw_reduce_runs => by_key::reduce_runs,
        raw_scan_segments => segments::scan_segments,
        raw_reduce_segments => segments::reduce_segments,
        raw_expand => segments::expand,
        raw_scatter => scatter::scatter,
        raw_scatter_reduce => scatter::scatter_reduce,
        raw_sort => sort::sort,
        raw_sort_segments => sort::sort_segments,
        raw_merge => merge::merge,
        raw_set_operation => sets::set_operation,
        raw_reduce_along => axis::reduce,
        raw_scan_along => axis::scan,
        raw_transpose => axis::transpose,
        raw_sort_rows => axis::sort_rows,
    }
}

impl Workers for Seq {
    fn scratch(&self) -> &SharedResource<Host> {
        &self.resource
    }

    fn threads(&self) -> usize {
        1
    }

    fn run_tiles<T: Copy + Send + Sync, R: Send>(
        &self,
        job: &dyn Tiles<Total = T, Scratch = R>,
    ) -> Result<()> {
        run_in_order(&self.resource, job)
    }

    fn share_ranges(
        &self,
        len: usize,
        step: usize,
        task: &(dyn Fn(Range<usize>) -> Result<(), BadIndex> + Sync),
    ) -> Result<()> {
        Ok((0..len.div_ceil(step)).try_for_each(|index| task(nth_range(index, step, len)))?)
    }
}
