//! The algorithms, as users call them.

use crate::algorithm::{elementwise, reduce, scan, scatter};
use crate::backend::{Backend, Contents, ScanKind};
use crate::view::Map;
use crate::{
    Element, IndexType, Input, MemoryResource, OpOn, Output, Ptr, Result, SharedResource,
    TaggedAllocator, Vector,
};

/// Says where and how to run. Every algorithm is one of its methods, and every [`Backend`] has it.
///
/// Arguments run: inputs, outputs, initial value, operator. An output must be exactly as long as
/// the result. A call returns when its work is done, unless the policy is a GPU's `nosync()`.
///
/// # The combining order
///
/// Scans and reductions need an associative operator and nothing more: no identity, no
/// commutativity. The earlier item is always the left operand, and the operator sees only real
/// items and real partial results. Items are grouped by position alone, as aligned blocks of a
/// power of two, so every backend gives the same bits, floats included:
///
/// ```text
/// a   ab   (ab)c   (ab)(cd)   ((ab)(cd))e   ((ab)(cd))(ef)   (((ab)(cd))(ef))g
/// ```
///
/// # Errors
///
/// Bad lengths, ranges and devices are found before anything is written, and so is a lack of
/// memory. After a bad index or a fault in an operator, outputs hold valid but unspecified items.
///
/// # Panics
///
/// On the host, a panic in an operator reaches the caller. On a GPU it is an
/// [`Error::Fault`](crate::Error::Fault).
pub trait ExecutionPolicy: Backend {
    /// The backend that runs the calls: `"seq"`, `"cpu"` or `"cuda"` for those of impel.
    fn name(&self) -> &'static str {
        self.raw_name()
    }

    /// Waits for the calls that have returned before their work was done, and reports a fault in
    /// them. Only a GPU policy made by `nosync()` has such calls.
    fn synchronize(&self) -> Result<()> {
        self.raw_synchronize()
    }

    /// Where its vectors and scratch come from: by default the global allocator on the host, and
    /// on a GPU a pool, whose [`usage`](MemoryResource::usage) can be read and which can be
    /// [trimmed](MemoryResource::trim).
    fn resource(&self) -> SharedResource<Self::System> {
        self.raw_resource()
    }

    /// The same policy, with its vectors and scratch taken from `resource`. It may keep some
    /// scratch between calls, until it and its clones are dropped.
    ///
    /// See [`LimitedResource`](crate::LimitedResource) for an example.
    #[must_use]
    fn with_resource(&self, resource: impl MemoryResource<Self::System>) -> Self {
        self.raw_with_resource(SharedResource::new(resource))
    }

    /// Makes a vector of `len` items whose bytes are all zero.
    fn vector<T: Element>(&self, len: usize) -> Result<Vector<T, Self::System>> {
        Vector::zeroed(self, len)
    }

    /// Copies items from the host into a new vector.
    fn upload<T: Element>(&self, items: &[T]) -> Result<Vector<T, Self::System>> {
        // SAFETY: the copy writes every item, or the vector is dropped.
        let mut vector = unsafe { Vector::unwritten(self, items.len())? };
        crate::copy(items, &mut vector)?;
        Ok(vector)
    }

    /// Stores the items of a view in a new vector.
    fn collect<I: Input<Self::System>>(&self, input: I) -> Result<Vector<I::Item, Self::System>> {
        elementwise::collect(self, &input.into_view())
    }

    /// Allocates `len` zeroed items, aligned to at least 256 bytes so that the pointer can be cast.
    fn malloc<T: Element>(&self, len: usize) -> Result<Ptr<T, Self::System>> {
        Ptr::allocate(len, self.device(), |layout| self.allocate(layout, Contents::Zeroed))
    }

    /// Frees what [`malloc`](Self::malloc) gave.
    ///
    /// # Safety
    /// `ptr` comes from `malloc`, perhaps cast, and its memory is not used again.
    unsafe fn free<T: Element>(&self, ptr: Ptr<T, Self::System>) {
        // SAFETY: the caller's promise.
        unsafe { ptr.free() }
    }

    /// Reads the item at `ptr` to the host.
    ///
    /// # Safety
    /// `ptr` points to a valid item that nothing is writing.
    unsafe fn get_value<T: Element>(&self, ptr: Ptr<T, Self::System>) -> Result<T> {
        // SAFETY: the caller's promise.
        unsafe { ptr.read_on(self.device()) }
    }

    /// An allocator that does as [`malloc`](Self::malloc) and [`free`](Self::free) do.
    fn allocator<T: Element>(&self) -> TaggedAllocator<T, Self::System> {
        TaggedAllocator::new(self.clone())
    }

    /// Writes `op` of each item. For two inputs, [`zip`](crate::view::zip) them.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut out = [0; 3];
    /// Seq.transform(&[1, 2, 3], &mut out, op!(|x| x * x))?;
    /// assert_eq!(out, [1, 4, 9]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "DeviceTransform", alias = "transform_n")]
    fn transform<I, O, F>(&self, input: I, output: O, op: F) -> Result<()>
    where
        I: Input<Self::System>,
        O: Output<Self::System>,
        F: OpOn<Self::System, (I::Item,), Output = O::Item>,
    {
        elementwise::copy(self, &Map { inner: input.into_view(), op }, &output.into_view())
    }

    /// Replaces each item with `op` of it.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let (mut a, mut b) = ([1, 2], [3, 4]);
    /// Seq.transform_in_place(zip((&mut a, &mut b)), op!(|(a, b)| (b, a + b)))?;
    /// assert_eq!((a, b), ([3, 4], [4, 6]));
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "for_each", alias = "DeviceFor")]
    fn transform_in_place<D, F>(&self, data: D, op: F) -> Result<()>
    where
        D: Input<Self::System> + Output<Self::System>,
        F: OpOn<Self::System, (D::Item,), Output = D::Item>,
    {
        elementwise::update(self, &data.into_view(), &op)
    }

    /// Writes each item of a view. To move data between systems, use [`copy`](crate::copy).
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut out = [0; 3];
    /// Seq.copy(counting(1..4).rev(), &mut out)?;
    /// assert_eq!(out, [3, 2, 1]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "copy_n", alias = "uninitialized_copy")]
    fn copy<I, O>(&self, input: I, output: O) -> Result<()>
    where
        I: Input<Self::System>,
        O: Output<Self::System, Item = I::Item>,
    {
        elementwise::copy(self, &input.into_view(), &output.into_view())
    }

    /// Writes `value` to every place.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut out = vec![0; 4];
    /// Seq.fill((&mut out).step_by(2), 7)?;
    /// assert_eq!(out, [7, 0, 7, 0]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "fill_n", alias = "uninitialized_fill")]
    fn fill<O: Output<Self::System>>(&self, output: O, value: O::Item) -> Result<()> {
        elementwise::fill(self, &output.into_view(), value)
    }

    /// Writes `values[i]` to `output[indices[i]]`, and leaves the other places alone.
    ///
    /// An index past the end is an error. A place named twice gets one of its values, whole;
    /// which one is unspecified. Unless an item is one number of up to 64 bits, that takes a bit
    /// of scratch for each place of `output`.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut out = [0; 3];
    /// Seq.scatter(&[7, 8], &[2u32, 0], &mut out)?;
    /// assert_eq!(out, [8, 0, 7]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn scatter<V, I, O>(&self, values: V, indices: I, output: O) -> Result<()>
    where
        V: Input<Self::System>,
        I: Input<Self::System, Item: IndexType>,
        O: Output<Self::System, Item = V::Item>,
    {
        scatter::scatter(self, values.into_view(), indices.into_view(), &output.into_view())
    }

    /// Writes for each item the combination of it and all before it, in
    /// [the combining order](Self#the-combining-order).
    ///
    /// Neighbouring float sums are grouped differently, so sums of non-negative floats can step
    /// down by a rounding. A scan with `Max` afterwards makes them non-decreasing.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut out = [0; 4];
    /// Seq.inclusive_scan(&[3, 1, 4, 1], &mut out, Plus)?;
    /// assert_eq!(out, [3, 4, 8, 9]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "InclusiveSum", alias = "InclusiveScan", alias = "transform_inclusive_scan")]
    fn inclusive_scan<I, O, F>(&self, input: I, output: O, op: F) -> Result<()>
    where
        I: Input<Self::System>,
        O: Output<Self::System, Item = I::Item>,
        F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
    {
        scan::scan(self, &input.into_view(), &output.into_view(), ScanKind::Inclusive(None), &op)
    }

    /// [`inclusive_scan`](Self::inclusive_scan) with `init` before the first item.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut out = [0; 3];
    /// Seq.inclusive_scan_from(&[3, 1, 4], &mut out, 10, Plus)?;
    /// assert_eq!(out, [13, 14, 18]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "InclusiveScanInit")]
    fn inclusive_scan_from<I, O, F>(&self, input: I, output: O, init: I::Item, op: F) -> Result<()>
    where
        I: Input<Self::System>,
        O: Output<Self::System, Item = I::Item>,
        F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
    {
        scan::scan(
            self,
            &input.into_view(),
            &output.into_view(),
            ScanKind::Inclusive(Some(init)),
            &op,
        )
    }

    /// Writes for each item the combination of `init` and all the items before it.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut out = [0; 3];
    /// Seq.exclusive_scan(&[3, 1, 4], &mut out, 10, Plus)?;
    /// assert_eq!(out, [10, 13, 14]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "ExclusiveSum", alias = "ExclusiveScan", alias = "transform_exclusive_scan")]
    fn exclusive_scan<I, O, F>(&self, input: I, output: O, init: I::Item, op: F) -> Result<()>
    where
        I: Input<Self::System>,
        O: Output<Self::System, Item = I::Item>,
        F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
    {
        scan::scan(self, &input.into_view(), &output.into_view(), ScanKind::Exclusive(init), &op)
    }

    /// [`inclusive_scan`](Self::inclusive_scan) over its own input.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut data = [3, 1, 4, 1];
    /// Seq.inclusive_scan_in_place(&mut data, Max)?;
    /// assert_eq!(data, [3, 3, 4, 4]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn inclusive_scan_in_place<D, F>(&self, data: D, op: F) -> Result<()>
    where
        D: Input<Self::System> + Output<Self::System>,
        F: OpOn<Self::System, (D::Item, D::Item), Output = D::Item>,
    {
        let data = data.into_view();
        scan::scan(self, &data, &data, ScanKind::Inclusive(None), &op)
    }

    /// [`exclusive_scan`](Self::exclusive_scan) over its own input.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut data = [3, 1, 4];
    /// Seq.exclusive_scan_in_place(&mut data, 0, Plus)?;
    /// assert_eq!(data, [0, 3, 4]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn exclusive_scan_in_place<D, F>(&self, data: D, init: D::Item, op: F) -> Result<()>
    where
        D: Input<Self::System> + Output<Self::System>,
        F: OpOn<Self::System, (D::Item, D::Item), Output = D::Item>,
    {
        let data = data.into_view();
        scan::scan(self, &data, &data, ScanKind::Exclusive(init), &op)
    }

    /// Combines `init` and all the items, in [the combining order](Self#the-combining-order). The
    /// result has the bits of the last item of [`inclusive_scan_from`](Self::inclusive_scan_from).
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// assert_eq!(Seq.reduce(counting(1..101), 0, Plus)?, 5050);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "DeviceReduce", alias = "transform_reduce")]
    fn reduce<I, F>(&self, input: I, init: I::Item, op: F) -> Result<I::Item>
    where
        I: Input<Self::System>,
        F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
    {
        Ok(reduce::reduce(self, &input.into_view(), Some(init), &op)?.unwrap_or(init))
    }

    /// Combines all the items, or gives `None` if there are none.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// assert_eq!(Seq.reduce_unseeded(&[3, 1, 4], Min)?, Some(1));
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn reduce_unseeded<I, F>(&self, input: I, op: F) -> Result<Option<I::Item>>
    where
        I: Input<Self::System>,
        F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
    {
        reduce::reduce(self, &input.into_view(), None, &op)
    }

    /// Writes the result of [`reduce`](Self::reduce) to an output of one item, so that it stays
    /// on the device.
    ///
    /// ```
    /// # use impel_core as impel;
    /// # use impel::prelude::*;
    /// let mut sums = Seq.vector(2)?;
    /// Seq.reduce_into(&[3, 1, 4], sums.slice_mut(1..2), 0, Plus)?;
    /// assert_eq!(sums.to_vec()?, [0, 8]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn reduce_into<I, O, F>(&self, input: I, output: O, init: I::Item, op: F) -> Result<()>
    where
        I: Input<Self::System>,
        O: Output<Self::System, Item = I::Item>,
        F: OpOn<Self::System, (I::Item, I::Item), Output = I::Item>,
    {
        reduce::reduce_into(self, &input.into_view(), &output.into_view(), init, &op)
    }
}

impl<B: Backend> ExecutionPolicy for B {}
