/// The methods of `Backend` that every implementer of [`Workers`](crate::host::Workers) shares.
#[macro_export]
#[doc(hidden)]
macro_rules! host_primitives {
    () => {
        unsafe fn raw_partition<T: $crate::Element>(
            &self,
            items: &impl View<Item = (bool, T)>,
            yes: &impl Sink<Item = T>,
            no: &impl Sink<Item = T>,
        ) -> Result<usize> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::partition(self, items, yes, no) }
        }

        unsafe fn raw_partition_in_place<D: View + Sink>(
            &self,
            items: &impl View<Item = (bool, D::Item)>,
            data: &D,
            no: &impl Sink<Item = D::Item>,
        ) -> Result<usize> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::partition_in_place(self, items, data, no) }
        }

        unsafe fn raw_scan_runs<T: $crate::Element>(
            &self,
            heads: &impl View<Item = bool>,
            values: &impl View<Item = T>,
            output: &impl Sink<Item = T>,
            init: Option<T>,
            op: &impl BinaryOp<T>,
        ) -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::scan_runs(self, heads, values, output, init, op) }
        }

        unsafe fn raw_reduce_runs<K: View, V: View>(
            &self,
            heads: &impl View<Item = bool>,
            keys: (&K, &impl Sink<Item = K::Item>),
            values: (&V, &impl Sink<Item = V::Item>),
            op: &impl BinaryOp<V::Item>,
        ) -> Result<usize> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::reduce_runs(self, heads, keys, values, op) }
        }

        unsafe fn raw_scan_segments<T: $crate::Element>(
            &self,
            values: &impl View<Item = T>,
            offsets: &impl View<Item = usize>,
            output: &impl Sink<Item = T>,
            init: Option<T>,
            op: &impl BinaryOp<T>,
        ) -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::scan_segments(self, values, offsets, output, init, op) }
        }

        unsafe fn raw_reduce_segments<T: $crate::Element>(
            &self,
            values: &impl View<Item = T>,
            offsets: &impl View<Item = usize>,
            output: &impl Sink<Item = T>,
            init: T,
            op: &impl BinaryOp<T>,
        ) -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::reduce_segments(self, values, offsets, output, init, op) }
        }

        unsafe fn raw_expand(
            &self,
            offsets: &impl View<Item = usize>,
            output: &impl Sink<Item = (usize, usize)>,
        ) -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::expand(self, offsets, output) }
        }

        unsafe fn raw_sort<D: View + Sink>(
            &self,
            data: &D,
            order: &impl $crate::backend::Order<D::Item>,
        ) -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::sort(self, data, order) }
        }

        unsafe fn raw_sort_segments<D: View + Sink>(
            &self,
            data: &D,
            offsets: &impl View<Item = usize>,
            order: &impl $crate::backend::Order<D::Item>,
        ) -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::sort_segments(self, data, offsets, order) }
        }

        unsafe fn raw_merge<T: $crate::Element>(
            &self,
            a: &impl View<Item = T>,
            b: &impl View<Item = T>,
            output: &impl Sink<Item = T>,
            order: &impl $crate::backend::Order<T>,
        ) -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::merge(self, a, b, output, order) }
        }

        unsafe fn raw_set_operation<T: $crate::Element>(
            &self,
            operation: $crate::backend::SetOperation,
            inputs: (&impl View<Item = T>, &impl View<Item = T>),
            output: &impl Sink<Item = T>,
            order: &impl $crate::backend::Order<T>,
        ) -> Result<usize> {
            // SAFETY: the caller's promise.
            unsafe { $crate::host::set_operation(self, operation, inputs, output, order) }
        }
    };
}
