//! What a backend implements, and what it may lean on.
//!
//! A backend writes the few required methods of [`Backend`] and inherits every algorithm of
//! [`ExecutionPolicy`](crate::ExecutionPolicy). The crate `impel-backend-tests` then checks it. The
//! example `custom_backend` of the `impel` crate is a whole one.

mod arguments;
mod required_only;
mod visitor;

use std::alloc::Layout;

pub use arguments::{BadIndex, ScanKind, SetOperation};
pub use required_only::RequiredOnly;
pub use visitor::{Access, Visitor};

use crate::algorithm;
pub use crate::host::sequential_scan;
pub use crate::memory::{Block, Contents, Memory, Span};
pub use crate::op::order::Order;
pub use crate::system::{DeviceId, Plain, SelectSystem};
pub use crate::view::{Sequence, Sink, View};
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
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// # use impel::{backend::*, view::IntoView};
/// fn describe<B: Backend>(backend: &B) -> String {
///     format!("{} on {}", B::NAME, backend.device())
/// }
///
/// assert!(describe(&Seq).starts_with("seq on "));
/// ```
pub unsafe trait Backend: Clone + Send + Sync + 'static {
    /// A short lower-case name, such as `"cuda"`.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert_eq!(Seq::NAME, "seq");
    /// ```
    const NAME: &'static str;

    /// The memory space that it runs in.
    type System: System;

    /// The device whose memory it can use.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert_eq!(Seq.device(), DeviceId::HOST);
    /// ```
    fn device(&self) -> DeviceId;

    /// The resource from which it takes all its memory, scratch included.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert_eq!(Seq.raw_resource().device(), Seq.device());
    /// ```
    fn raw_resource(&self) -> SharedResource<Self::System>;

    /// The same backend with another resource.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let nothing = impel::SharedResource::new(impel::LimitedResource::bytes(Seq.resource(), 0));
    /// assert!(Seq.raw_with_resource(nothing).vector::<u8>(1).is_err());
    /// ```
    #[must_use]
    fn raw_with_resource(&self, resource: SharedResource<Self::System>) -> Self;

    /// Allocates on its device, from its resource. The size may be zero.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let memory = Seq.allocate(std::alloc::Layout::new::<u64>(), Contents::Any)?;
    /// assert!(memory.address().cast::<u64>().is_aligned());
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>>;

    /// Writes each item of `input` to the same position of `output`.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let mut out = [0; 3];
    /// unsafe { Seq.raw_copy(&counting(1..4), &(&mut out).into_view())? };
    /// assert_eq!(out, [1, 2, 3]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()>;

    /// Scans in the tree order; see [`ExecutionPolicy::inclusive_scan`](crate::ExecutionPolicy::inclusive_scan).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let (mut out, kind) = ([0; 3], ScanKind::Exclusive(10));
    /// unsafe { Seq.raw_scan(&counting(1..4), &(&mut out).into_view(), kind, &Plus)? };
    /// assert_eq!(out, [10, 11, 13]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()>;

    /// For each `(keep, index, value)` with `keep` set, writes `value` at `index`, or fails with
    /// a [`BadIndex`]. A place named twice gets one of its values, whole.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let (moves, mut out) = ([(true, 1, 7), (false, 99, 8)], [0; 2]);
    /// unsafe { Seq.raw_scatter(&(&moves).into_view(), &(&mut out).into_view())? };
    /// assert_eq!(out, [0, 7]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink;

    /// Replaces each item with `op` of it.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let mut data = [1, 2];
    /// unsafe { Seq.raw_update(&(&mut data).into_view(), &|x: i32| -x)? };
    /// assert_eq!(data, [-1, -2]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_update<D, F>(&self, data: &D, op: &F) -> Result<()>
    where
        D: View + Sink,
        F: Op<(D::Item,), Output = D::Item>,
    {
        // SAFETY: the caller's promise.
        unsafe { algorithm::elementwise::derived_update(self, data, op) }
    }

    /// The last item of the inclusive scan that starts from `init`.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert_eq!(unsafe { Seq.raw_reduce(&counting(1..4), Some(10), &Plus)? }, 16);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_reduce<V: View, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        init: Option<V::Item>,
        op: &F,
    ) -> Result<V::Item> {
        // SAFETY: the caller's promise.
        unsafe { algorithm::reduce::derived_reduce(self, input, init, op) }
    }

    /// Writes the result of [`raw_reduce`](Self::raw_reduce) to the one place of `output`.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let mut total = [0];
    /// unsafe { Seq.raw_reduce_into(&counting(1..4), &(&mut total).into_view(), 10, &Plus)? };
    /// assert_eq!(total, [16]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_reduce_into<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        init: V::Item,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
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
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let (items, mut yes) = (zip((&[true, false, true], &[1, 2, 3])), [0; 1]);
    /// let count = unsafe { Seq.raw_partition(&items, &(&mut yes).into_view(), &discard())? };
    /// assert_eq!((count, yes), (2, [1]));
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_partition<T: Element>(
        &self,
        items: &impl View<Item = (bool, T)>,
        yes: &impl Sink<Item = T>,
        no: &impl Sink<Item = T>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { algorithm::select::derived_partition(self, items, yes, no) }
    }

    /// [`raw_partition`](Self::raw_partition) with the front of `data` as `yes`.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks. Each of `items` is the item of `data` at
    /// its position, tagged by reading no more than that and the one before. `no` is long enough.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let (items, mut data) = (zip((&[false, true, true], &[1, 2, 3])), [1, 2, 3]);
    /// let front = (&mut data).into_view();
    /// let count = unsafe { Seq.raw_partition_in_place(&items, &front, &discard())? };
    /// assert_eq!(data[..count], [2, 3]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_partition_in_place<D: View + Sink>(
        &self,
        items: &impl View<Item = (bool, D::Item)>,
        data: &D,
        no: &impl Sink<Item = D::Item>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { algorithm::select::derived_partition(self, items, data, no) }
    }

    /// Scans each run of `values` that a set flag of `heads` starts. With `init` it is exclusive;
    /// see [`ExecutionPolicy::exclusive_scan_by_key`](crate::ExecutionPolicy::exclusive_scan_by_key).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and the first flag is set. The output may be
    /// the values, and overlaps nothing else.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let (heads, mut out) = ((&[true, false, true]).into_view(), [0; 3]);
    /// unsafe { Seq.raw_scan_runs(&heads, &counting(1..4), &(&mut out).into_view(), None, &Plus)? };
    /// assert_eq!(out, [1, 3, 3]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_scan_runs<T: Element>(
        &self,
        heads: &impl View<Item = bool>,
        values: &impl View<Item = T>,
        output: &impl Sink<Item = T>,
        init: Option<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { algorithm::by_key::derived_scan_runs(self, heads, values, output, init, op) }
    }

    /// Writes the first key and the total of each such run, as far as there is room, and gives the
    /// number of runs. Each pair is an input and its output.
    ///
    /// # Safety
    /// As for [`raw_scan_runs`](Self::raw_scan_runs), and no output overlaps an input.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let (heads, mut totals) = ((&[true, false, true]).into_view(), [0; 2]);
    /// let (keys, values) = ((&counting(0..3), &discard()), (&counting(4..7), &(&mut totals).into_view()));
    /// assert_eq!(unsafe { Seq.raw_reduce_runs(&heads, keys, values, &Plus)? }, 2);
    /// assert_eq!(totals, [9, 6]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_reduce_runs<K: View, V: View>(
        &self,
        heads: &impl View<Item = bool>,
        keys: (&K, &impl Sink<Item = K::Item>),
        values: (&V, &impl Sink<Item = V::Item>),
        op: &impl BinaryOp<V::Item>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { algorithm::by_key::derived_reduce_runs(self, heads, keys, values, op) }
    }

    /// [`raw_scan_runs`](Self::raw_scan_runs) over the segments between offsets. It checks them
    /// itself, and fails with [`Error::Unsorted`](crate::Error::Unsorted) or [`Error::OffsetPastEnd`](crate::Error::OffsetPastEnd).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap. There is an offset,
    /// though there may be no value.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let (offsets, mut out) = ((&[0, 2, 3]).into_view(), [0; 3]);
    /// unsafe { Seq.raw_scan_segments(&counting(1..4), &offsets, &(&mut out).into_view(), None, &Plus)? };
    /// assert_eq!(out, [1, 3, 3]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_scan_segments<T: Element>(
        &self,
        values: &impl View<Item = T>,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = T>,
        init: Option<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            algorithm::segments::derived_scan_segments(self, values, offsets, output, init, op)
        }
    }

    /// See [`ExecutionPolicy::segmented_reduce`](crate::ExecutionPolicy::segmented_reduce).
    ///
    /// # Safety
    /// As for [`raw_scan_segments`](Self::raw_scan_segments).
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let (offsets, mut out) = ((&[0, 0, 3]).into_view(), [0; 2]);
    /// unsafe { Seq.raw_reduce_segments(&counting(1..4), &offsets, &(&mut out).into_view(), 10, &Plus)? };
    /// assert_eq!(out, [10, 16]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_reduce_segments<T: Element>(
        &self,
        values: &impl View<Item = T>,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = T>,
        init: T,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            algorithm::segments::derived_reduce_segments(self, values, offsets, output, init, op)
        }
    }

    /// See [`ExecutionPolicy::expand`](crate::ExecutionPolicy::expand).
    ///
    /// # Safety
    /// As for [`raw_scan_segments`](Self::raw_scan_segments).
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let mut out = [(9, 9); 3];
    /// unsafe { Seq.raw_expand(&(&[0, 2, 2, 3]).into_view(), &(&mut out).into_view())? };
    /// assert_eq!(out, [(0, 0), (0, 1), (2, 0)]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_expand(
        &self,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = (usize, usize)>,
    ) -> Result<()> {
        algorithm::segments::derived_expand(self, offsets, output)
    }

    /// For each `(keep, index, value)` with `keep` set, folds `value` into `data` at `index`; see
    /// [`ExecutionPolicy::scatter_reduce`](crate::ExecutionPolicy::scatter_reduce).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let (moves, mut data) = ([(true, 1u32, 7), (false, 99, 8), (true, 1, 2)], [10; 2]);
    /// unsafe { Seq.raw_scatter_reduce(&(&moves).into_view(), &(&mut data).into_view(), &Plus)? };
    /// assert_eq!(data, [10, 19]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn raw_scatter_reduce<I: IndexType, D: View + Sink>(
        &self,
        moves: &impl View<Item = (bool, I, D::Item)>,
        data: &D,
        op: &impl BinaryOp<D::Item>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { algorithm::scatter::derived_scatter_reduce(self, moves, data, op) }
    }

    /// Sorts stably. Whatever the order answers, it keeps every item, though it may fail with
    /// [`Error::BrokenOrder`](crate::Error::BrokenOrder). If the order panics or faults, it need only leave valid items.
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and an item takes at most 128 bytes.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// /// A host backend may leave a short input to one thread.
    /// unsafe fn sort_short<D: View + Sink>(data: &D, order: &impl Order<D::Item>) -> impel::Result<()> {
    ///     unsafe { Seq.raw_sort(data, order) }
    /// }
    /// ```
    unsafe fn raw_sort<D: View + Sink>(&self, data: &D, order: &impl Order<D::Item>) -> Result<()> {
        algorithm::sort::derived_sort(self, data, order)
    }

    /// [`raw_sort`](Self::raw_sort) of each segment. It checks the offsets as
    /// [`raw_scan_segments`](Self::raw_scan_segments) does, before it writes.
    ///
    /// # Safety
    /// As for both of those.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// /// Sorts each `width` items, of which the data has a whole number.
    /// unsafe fn sort_rows<D>(data: &D, width: usize, order: &impl Order<D::Item>) -> impel::Result<()>
    /// where
    ///     D: View + Sink,
    /// {
    ///     unsafe { Seq.raw_sort_segments(data, &counting(0..data.len() + 1).step_by(width), order) }
    /// }
    /// ```
    unsafe fn raw_sort_segments<D: View + Sink>(
        &self,
        data: &D,
        offsets: &impl View<Item = usize>,
        order: &impl Order<D::Item>,
    ) -> Result<()> {
        algorithm::sort::derived_sort_segments(self, data, offsets, order)
    }

    /// Merges, with ties to `a`. Whatever the order, it writes each item once, or fails with
    /// [`Error::BrokenOrder`](crate::Error::BrokenOrder).
    ///
    /// # Safety
    /// The arguments have passed the safe layer's checks, and do not overlap. One input may be empty.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// /// Puts `new` after the items that it ties with. The output has one more place than the input.
    /// unsafe fn insert<T: Element>(
    ///     sorted: &impl View<Item = T>,
    ///     new: T,
    ///     output: &impl Sink<Item = T>,
    ///     order: &impl Order<T>,
    /// ) -> impel::Result<()> {
    ///     unsafe { Seq.raw_merge(sorted, &constant(new, 1), output, order) }
    /// }
    /// ```
    unsafe fn raw_merge<T: Element>(
        &self,
        a: &impl View<Item = T>,
        b: &impl View<Item = T>,
        output: &impl Sink<Item = T>,
        order: &impl Order<T>,
    ) -> Result<()> {
        algorithm::merge::derived_merge(self, a, b, output, order)
    }

    /// Writes the items that a set operation keeps, as far as there is room. It gives their number, or
    /// fails with [`Error::OutputTooShort`](crate::Error::OutputTooShort). A broken order may leave any of the items, but no more.
    ///
    /// # Safety
    /// As for [`raw_merge`](Self::raw_merge).
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// unsafe fn count_shared<V: View>(a: &V, b: &V, order: &impl Order<V::Item>) -> impel::Result<usize> {
    ///     unsafe { Seq.raw_set_operation(SetOperation::Intersection, (a, b), &discard(), order) }
    /// }
    /// ```
    unsafe fn raw_set_operation<T: Element>(
        &self,
        operation: SetOperation,
        inputs: (&impl View<Item = T>, &impl View<Item = T>),
        output: &impl Sink<Item = T>,
        order: &impl Order<T>,
    ) -> Result<usize> {
        algorithm::sets::derived_set_operation(self, operation, inputs, output, order)
    }

    /// The most items that a count or a search may read. They go through the input in windows, so
    /// no limit of a primitive would stop them on a device that cannot be interrupted.
    fn raw_most_items(&self) -> usize {
        usize::MAX
    }

    /// Runs the steps of one algorithm. A backend that waits at the end of each primitive may give
    /// them one that does not, and wait once.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// let mut data = [3, 1, 2];
    /// Seq.raw_as_one_call(|exec| exec.sort(&mut data).and_then(|()| exec.reverse(&mut data)))?;
    /// assert_eq!(data, [3, 2, 1]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn raw_as_one_call<R>(&self, steps: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        steps(self)
    }

    /// Waits for the work that it has left for later, and reports a fault in that.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert!(Seq.raw_synchronize().is_ok()); // a host backend leaves nothing
    /// ```
    fn raw_synchronize(&self) -> Result<()> {
        Ok(())
    }

    /// The name of the backend that does the work, for a policy that picks one at run time.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::{backend::*, view::IntoView};
    /// assert_eq!(Seq.raw_name(), Seq::NAME);
    /// ```
    fn raw_name(&self) -> &'static str {
        Self::NAME
    }
}
