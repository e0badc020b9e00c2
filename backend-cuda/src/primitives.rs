//! Sends each primitive to the module that plans its kernel.

use std::alloc::Layout;

use impel_core::backend::{
    Backend, Contents, DeviceId, Memory, Order, ScanKind, SetOperation, Sink, View,
};
use impel_core::{BinaryOp, Element, IndexType, Result, SharedResource};

use crate::runtime::DeviceMemory;
use crate::{
    Cuda, CudaPar, by_key, elementwise, merge, merge_sort, scan, scatter, scatter_reduce, segments,
    select, sets, sort,
};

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

    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { elementwise::copy(self, input, output) }
    }

    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { scan::scan(self, input, output, kind, op) }
    }

    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink,
    {
        // SAFETY: the caller's promise.
        unsafe { scatter::scatter(self, moves, output) }
    }

    unsafe fn raw_reduce<V: View, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        init: Option<V::Item>,
        op: &F,
    ) -> Result<V::Item> {
        // SAFETY: the caller's promise.
        unsafe { scan::reduce(self, input, init, op) }
    }

    unsafe fn raw_reduce_into<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        init: V::Item,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { scan::reduce_into(self, input, output, init, op) }
    }

    unsafe fn raw_partition<T: Element>(
        &self,
        items: &impl View<Item = (bool, T)>,
        yes: &impl Sink<Item = T>,
        no: &impl Sink<Item = T>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { select::partition(self, items, yes, no) }
    }

    unsafe fn raw_partition_in_place<D: View + Sink>(
        &self,
        items: &impl View<Item = (bool, D::Item)>,
        data: &D,
        no: &impl Sink<Item = D::Item>,
    ) -> Result<usize> {
        // An error in place of the count would leave nobody knowing which items are kept.
        let turn = self.queue().take_turn();
        turn.hear_earlier_faults()?;
        // SAFETY: the caller's promise.
        unsafe { select::partition(self, items, data, no) }
    }

    unsafe fn raw_scan_runs<T: Element>(
        &self,
        heads: &impl View<Item = bool>,
        values: &impl View<Item = T>,
        output: &impl Sink<Item = T>,
        init: Option<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { by_key::scan(self, heads, values, output, init, op) }
    }

    unsafe fn raw_reduce_runs<K: View, V: View>(
        &self,
        heads: &impl View<Item = bool>,
        keys: (&K, &impl Sink<Item = K::Item>),
        values: (&V, &impl Sink<Item = V::Item>),
        op: &impl BinaryOp<V::Item>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { by_key::reduce(self, heads, keys, values, op) }
    }

    unsafe fn raw_scan_segments<T: Element>(
        &self,
        values: &impl View<Item = T>,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = T>,
        init: Option<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { segments::scan(self, values, offsets, output, init, op) }
    }

    unsafe fn raw_reduce_segments<T: Element>(
        &self,
        values: &impl View<Item = T>,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = T>,
        init: T,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { segments::reduce(self, values, offsets, output, init, op) }
    }

    unsafe fn raw_expand(
        &self,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = (usize, usize)>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { segments::expand(self, offsets, output) }
    }

    unsafe fn raw_scatter_reduce<I: IndexType, D: View + Sink>(
        &self,
        moves: &impl View<Item = (bool, I, D::Item)>,
        data: &D,
        op: &impl BinaryOp<D::Item>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { scatter_reduce::scatter_reduce(self, moves, data, op) }
    }

    unsafe fn raw_sort<D: View + Sink>(&self, data: &D, order: &impl Order<D::Item>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { sort::sort(self, data, order) }
    }

    unsafe fn raw_sort_segments<D: View + Sink>(
        &self,
        data: &D,
        offsets: &impl View<Item = usize>,
        order: &impl Order<D::Item>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { merge_sort::sort_segments(self, data, offsets, order) }
    }

    unsafe fn raw_merge<T: Element>(
        &self,
        a: &impl View<Item = T>,
        b: &impl View<Item = T>,
        output: &impl Sink<Item = T>,
        order: &impl Order<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { merge::merge(self, a, b, output, order) }
    }

    unsafe fn raw_set_operation<T: Element>(
        &self,
        operation: SetOperation,
        inputs: (&impl View<Item = T>, &impl View<Item = T>),
        output: &impl Sink<Item = T>,
        order: &impl Order<T>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { sets::set_operation(self, operation, inputs, output, order) }
    }

    fn raw_most_items(&self) -> usize {
        1 << 40
    }

    fn raw_as_one_call<R>(&self, steps: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        // Between the steps, another thread could take their fault or add its own.
        let turn = self.queue().take_turn();
        if !self.waits {
            return steps(self);
        }
        let result = steps(&self.nosync());
        turn.wait().and(result)
    }
}
