use std::alloc::Layout;

use impel_ir::Capabilities;

use super::{
    ScanKind, SetOperation, axis, by_key, count, elementwise, merge, reduce, scatter, segments,
    select, sets, sort,
};
use crate::memory::{Contents, Memory};
use crate::op::order::Order;
use crate::system::DeviceId;
use crate::view::{Lines, Sink, View};
use crate::{BinaryOp, Element, IndexType, Op, Result, SharedResource, System};

/// The primitives from which every algorithm is derived.
///
/// The `raw_` methods are called by the safe layer, which has checked that every buffer is on
/// [`device`](Self::device), that the input is not empty, and that the output is as long as it
/// must be. Input and output overlap index for index or not at all.
///
/// # Safety
/// Each method does what it says and touches nothing else. It has done so by the time it returns,
/// or else before anything that later uses or frees the same [`Memory`]. One that fails leaves
/// valid items in its output. A backend of the system [`Host`](crate::Host) has the device
/// [`DeviceId::HOST`], and leaves no work for later.
pub unsafe trait Backend: Clone + Send + Sync + 'static {
    /// A short lower-case name, such as `"cuda"`.
    const NAME: &'static str;

    /// The memory space that it runs in.
    type System: System;

    /// The device whose memory it can use.
    fn device(&self) -> DeviceId;

    /// The resource from which it takes all its memory, scratch included.
    fn raw_resource(&self) -> SharedResource<Self::System>;

    /// The same backend with another resource.
    #[must_use]
    fn raw_with_resource(&self, resource: SharedResource<Self::System>) -> Self;

    /// Allocates on its device, from its resource. The size may be zero.
    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>>;

    /// Writes each item of `input` to the same position of `output`. It reads each exactly once, whatever
    /// the output does with it, since that is what runs the body of a `for_each`.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks.
    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()>;

    /// Scans in the tree order; see [`ExecutionPolicy::inclusive_scan`](crate::ExecutionPolicy::inclusive_scan).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks.
    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()>;

    /// For each `(keep, index, value)` with `keep` set, writes `value` at `index`, or fails with
    /// a [`BadIndex`](crate::backend::BadIndex). A place named twice gets one of its values, whole.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap.
    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink;

    /// Replaces each item with `op` of it.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks.
    unsafe fn raw_update<D, F>(&self, data: &D, op: &F) -> Result<()>
    where
        D: View + Sink,
        F: Op<(D::Item,), Output = D::Item>,
    {
        // SAFETY: the default has this method's contract.
        unsafe { elementwise::derived_update(self, data, op) }
    }

    /// The last item of the inclusive scan that starts from `init`.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks.
    unsafe fn raw_reduce<V: View, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        init: Option<V::Item>,
        op: &F,
    ) -> Result<V::Item> {
        // SAFETY: the default has this method's contract.
        unsafe { reduce::derived_reduce(self, input, init, op) }
    }

    /// Writes the result of [`raw_reduce`](Self::raw_reduce) to the one place of `output`.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap.
    unsafe fn raw_reduce_into<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        init: V::Item,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the default has this method's contract.
        unsafe {
            let total = self.raw_reduce(input, Some(init), op)?;
            self.raw_copy(&crate::view::constant(total, 1), output)
        }
    }

    /// Writes the items tagged `true` to `yes` and the others to `no`, in order, and gives how many
    /// are tagged `true`. Items that an output has no room for are dropped.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap.
    unsafe fn raw_partition<T: Element>(
        &self,
        items: &impl View<Item = (bool, T)>,
        yes: &impl Sink<Item = T>,
        no: &impl Sink<Item = T>,
    ) -> Result<usize> {
        // SAFETY: the default has this method's contract.
        unsafe { select::derived_partition(self, items, yes, no) }
    }

    /// [`raw_partition`](Self::raw_partition) with the front of `data` as `yes`.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks. Each of `items` is the item of `data` at
    /// its position, tagged by reading no more than that and the one before. `no` is long enough.
    unsafe fn raw_partition_in_place<D: View + Sink>(
        &self,
        items: &impl View<Item = (bool, D::Item)>,
        data: &D,
        no: &impl Sink<Item = D::Item>,
    ) -> Result<usize> {
        // SAFETY: the default has this method's contract.
        unsafe { select::derived_partition(self, items, data, no) }
    }

    /// Scans each run of `values` that a set flag of `heads` starts. With `init` it is exclusive;
    /// see [`ExecutionPolicy::exclusive_scan_by_key`](crate::ExecutionPolicy::exclusive_scan_by_key).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and the first flag is set. The output may be
    /// the values, and overlaps nothing else.
    unsafe fn raw_scan_runs<T: Element>(
        &self,
        heads: &impl View<Item = bool>,
        values: &impl View<Item = T>,
        output: &impl Sink<Item = T>,
        init: Option<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the default has this method's contract.
        unsafe { by_key::derived_scan_runs(self, heads, values, output, init, op) }
    }

    /// Writes the first key and the total of each such run, as far as there is room, and gives the
    /// number of runs. Each pair is an input and its output.
    ///
    /// # Safety
    /// As for [`raw_scan_runs`](Self::raw_scan_runs), and no output overlaps an input.
    unsafe fn raw_reduce_runs<K: View, V: View>(
        &self,
        heads: &impl View<Item = bool>,
        keys: (&K, &impl Sink<Item = K::Item>),
        values: (&V, &impl Sink<Item = V::Item>),
        op: &impl BinaryOp<V::Item>,
    ) -> Result<usize> {
        // SAFETY: the default has this method's contract.
        unsafe { by_key::derived_reduce_runs(self, heads, keys, values, op) }
    }

    /// [`raw_scan_runs`](Self::raw_scan_runs) over the segments between offsets. It checks them
    /// itself, and fails with [`Error::Unsorted`](crate::Error::Unsorted) or [`Error::OffsetPastEnd`](crate::Error::OffsetPastEnd).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap. There is an offset,
    /// though there may be no value.
    unsafe fn raw_scan_segments<T: Element>(
        &self,
        values: &impl View<Item = T>,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = T>,
        init: Option<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the default has this method's contract.
        unsafe { segments::derived_scan_segments(self, values, offsets, output, init, op) }
    }

    /// See [`ExecutionPolicy::segmented_reduce`](crate::ExecutionPolicy::segmented_reduce).
    ///
    /// # Safety
    /// As for [`raw_scan_segments`](Self::raw_scan_segments).
    unsafe fn raw_reduce_segments<T: Element>(
        &self,
        values: &impl View<Item = T>,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = T>,
        init: T,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the default has this method's contract.
        unsafe { segments::derived_reduce_segments(self, values, offsets, output, init, op) }
    }

    /// See [`ExecutionPolicy::expand`](crate::ExecutionPolicy::expand).
    ///
    /// # Safety
    /// As for [`raw_scan_segments`](Self::raw_scan_segments).
    unsafe fn raw_expand(
        &self,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = (usize, usize)>,
    ) -> Result<()> {
        segments::derived_expand(self, offsets, output)
    }

    /// For each `(keep, index, value)` with `keep` set, folds `value` into `data` at `index`; see
    /// [`ExecutionPolicy::scatter_reduce`](crate::ExecutionPolicy::scatter_reduce).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap.
    unsafe fn raw_scatter_reduce<I: IndexType, D: View + Sink>(
        &self,
        moves: &impl View<Item = (bool, I, D::Item)>,
        data: &D,
        op: &impl BinaryOp<D::Item>,
    ) -> Result<()> {
        // SAFETY: the default has this method's contract.
        unsafe { scatter::derived_scatter_reduce(self, moves, data, op) }
    }

    /// Writes to each place of `counts` how many of the keys belong to it. A key's place is its item of
    /// `bins`, or with none the key itself. A key that has no item or no place is not counted.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap. There are fewer than 2^32 keys.
    unsafe fn raw_count<K: IndexType>(
        &self,
        keys: &impl View<Item = K>,
        bins: Option<&impl View<Item = usize>>,
        counts: &impl Sink<Item = u32>,
    ) -> Result<()> {
        // SAFETY: the default has this method's contract.
        unsafe { count::derived_count(self, keys, bins, counts) }
    }

    /// Sorts stably. Whatever the order answers, it keeps every item, though it may fail with
    /// [`Error::BrokenOrder`](crate::Error::BrokenOrder). If the order panics or faults, it need only leave valid items.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and an item takes at most 128 bytes.
    unsafe fn raw_sort<D: View + Sink>(&self, data: &D, order: &impl Order<D::Item>) -> Result<()> {
        sort::derived_sort(self, data, order)
    }

    /// Fills `output` with the first of the items that a sort would give. It may rearrange `data`.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap. The output is no longer than the data.
    unsafe fn raw_sort_prefix<D: View + Sink>(
        &self,
        data: &D,
        output: &impl Sink<Item = D::Item>,
        order: &impl Order<D::Item>,
    ) -> Result<()> {
        sort::derived_sort_prefix(self, data, output, order)
    }

    /// [`raw_sort`](Self::raw_sort) of each segment. It checks the offsets as
    /// [`raw_scan_segments`](Self::raw_scan_segments) does, before it writes.
    ///
    /// # Safety
    /// As for both of those.
    unsafe fn raw_sort_segments<D: View + Sink>(
        &self,
        data: &D,
        offsets: &impl View<Item = usize>,
        order: &impl Order<D::Item>,
    ) -> Result<()> {
        sort::derived_sort_segments(self, data, offsets, order)
    }

    /// Merges, with ties to `a`. Whatever the order, it writes each item once, or fails with
    /// [`Error::BrokenOrder`](crate::Error::BrokenOrder).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap. One input may be empty.
    unsafe fn raw_merge<T: Element>(
        &self,
        a: &impl View<Item = T>,
        b: &impl View<Item = T>,
        output: &impl Sink<Item = T>,
        order: &impl Order<T>,
    ) -> Result<()> {
        // SAFETY: the default has this method's contract.
        unsafe { merge::derived_merge(self, a, b, output, order) }
    }

    /// Writes the items that a set operation keeps, as far as there is room. It gives their number, or
    /// fails with [`Error::OutputTooShort`](crate::Error::OutputTooShort). A broken order may leave any of the items, but no more.
    ///
    /// # Safety
    /// As for [`raw_merge`](Self::raw_merge).
    unsafe fn raw_set_operation<T: Element>(
        &self,
        operation: SetOperation,
        inputs: (&impl View<Item = T>, &impl View<Item = T>),
        output: &impl Sink<Item = T>,
        order: &impl Order<T>,
    ) -> Result<usize> {
        // SAFETY: the default has this method's contract.
        unsafe { sets::derived_set_operation(self, operation, inputs, output, order) }
    }

    /// Writes the result of [`raw_reduce`](Self::raw_reduce) for each line.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap. The input has that shape.
    unsafe fn raw_reduce_along<V: View>(
        &self,
        input: &V,
        lines: Lines,
        output: &impl Sink<Item = V::Item>,
        init: Option<V::Item>,
        op: &impl BinaryOp<V::Item>,
    ) -> Result<()> {
        // SAFETY: the default has this method's contract.
        unsafe { axis::derived_reduce_along(self, input, lines, output, init, op) }
    }

    /// [`raw_scan`](Self::raw_scan) of each line.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks. The input has that shape.
    unsafe fn raw_scan_along<V: View>(
        &self,
        input: &V,
        lines: Lines,
        output: &impl Sink<Item = V::Item>,
        kind: ScanKind<V::Item>,
        op: &impl BinaryOp<V::Item>,
    ) -> Result<()> {
        // SAFETY: the default has this method's contract.
        unsafe { axis::derived_scan_along(self, input, lines, output, kind, op) }
    }

    /// Writes the lines one after another, which transposes each of the `outer` matrices.
    ///
    /// # Safety
    /// As for [`raw_reduce_along`](Self::raw_reduce_along).
    unsafe fn raw_transpose<V: View>(
        &self,
        input: &V,
        lines: Lines,
        output: &impl Sink<Item = V::Item>,
    ) -> Result<()> {
        axis::derived_transpose(self, input, lines, output)
    }

    /// For each row of `width` items, writes the first `kept` that a sort of it would give.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks. The input is whole rows, and `kept` is from 1 to
    /// `width`. If it is all, the output may be the input.
    unsafe fn raw_sort_rows<V: View>(
        &self,
        input: &V,
        width: usize,
        output: &impl Sink<Item = V::Item>,
        kept: usize,
        order: &impl Order<V::Item>,
    ) -> Result<()> {
        axis::derived_sort_rows(self, input, width, output, kept, order)
    }

    /// The most items that a count or a search may read. They go through the input in windows, so
    /// no limit of a primitive would stop them on a device that cannot be interrupted.
    fn raw_max_items(&self) -> usize {
        usize::MAX
    }

    /// About how many items it could read in the time that any call takes.
    fn raw_call_cost(&self) -> usize {
        256
    }

    /// What its device can do. A call that needs more fails with
    /// [`Error::Unsupported`](crate::Error::Unsupported), which the suite then counts as a skip.
    fn raw_capabilities(&self) -> Capabilities {
        Capabilities::ALL
    }

    /// Runs the steps of one algorithm. A backend that waits at the end of each primitive may give
    /// them one that does not, and wait once.
    fn raw_as_one_call<R>(&self, steps: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        steps(self)
    }

    /// See [`ExecutionPolicy::batch`](crate::ExecutionPolicy::batch). Unlike the steps of one call, these
    /// may use any policy, from any thread.
    fn raw_batch<R>(&self, calls: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        let result = calls(self);
        self.raw_synchronize().and(result)
    }

    /// Waits for the work that it has left for later, and reports a fault in that.
    fn raw_synchronize(&self) -> Result<()> {
        Ok(())
    }

    /// The name of the backend that does the work, for a policy that picks one at run time.
    fn raw_name(&self) -> &'static str {
        Self::NAME
    }
}
