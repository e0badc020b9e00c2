//! The algorithms, as users call them. A trait cannot span files, so each family is a macro.

#[macro_use]
mod axis;
#[macro_use]
mod bounds;
#[macro_use]
mod by_key;
#[macro_use]
mod elementwise;
#[macro_use]
mod histogram;
#[macro_use]
mod merge;
#[macro_use]
mod reduce;
#[macro_use]
mod scan;
#[macro_use]
mod scatter;
#[macro_use]
mod search;
#[macro_use]
mod segments;
#[macro_use]
mod select;
#[macro_use]
mod sets;
#[macro_use]
mod sort;

use std::ops::RangeBounds;
use std::sync::Arc;

use crate::algorithm::reduce::LessOrNan;
use crate::algorithm::{self};
use crate::memory::Contents;
use crate::op::order::{By, by};
use crate::ops::{Equal, Less};
use crate::primitive::scan::scan;
use crate::primitive::sort::Whole;
use crate::primitive::{self, Backend, ScanKind, SetOperation};
use crate::system::DeviceId;
use crate::view::{Map, Sequence, View, always, discard};
use crate::{
    Axis, Body, Element, IndexType, Input, MemoryResource, Num, OpOn, Ordered, Output, Ptr, Result,
    SharedResource, TaggedAllocator, Vector,
};

/// A position, and the item there.
type Placed<T> = (usize, T);

/// Says where and how to run. Every algorithm is one of its methods, and every [`Backend`] has it.
///
/// Arguments run: inputs, outputs, initial value, operator. An output must be exactly as long as
/// the result, if that is known beforehand, and otherwise long enough. A `_by` twin takes the order
/// or equality as its first operator. A call returns when its work is done, unless it is in a
/// [`batch`](Self::batch) or the policy is a GPU's `nosync()`.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// fn median<P: ExecutionPolicy>(exec: &P, items: &[u32]) -> impel::Result<u32> {
///     let mut items = exec.upload(items)?;
///     exec.sort(&mut items)?;
///     items.get(items.len() / 2)
/// }
///
/// assert_eq!(median(&Seq, &[9, 1, 4])?, 4);
/// # Ok::<(), impel::Error>(())
/// ```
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
/// Keyed and segmented forms use the same grouping, and call the operator only within a run or
/// segment. Positions count from the start of the values, so moving a segment may change its rounding.
///
/// # Errors
///
/// Bad lengths, ranges and devices are found before anything is written, and so is a lack of
/// memory. After a bad index or offset, too short an output or a fault in an operator, outputs
/// hold valid but unspecified items.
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
    /// them. Only a GPU's policy has such calls, in a [`batch`](Self::batch) or if made by `nosync()`.
    fn synchronize(&self) -> Result<()> {
        self.raw_synchronize()
    }

    /// Runs `calls` once, with a policy whose calls need not wait, and so cost far less when they are
    /// short. It returns when all their work is done, with the first error.
    ///
    /// The results are those of the same calls outside a batch. Anything may be done inside, and batches
    /// nest. A call that gives a value waits for those before it, so keep values on the device with
    /// [`reduce_into`](Self::reduce_into). A fault may be heard of only at such a wait or at the end, and
    /// the outputs of the calls since then hold valid but unspecified items.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let (mut x, mut sum) = (Seq.upload(&[1.0, 3.0])?, Seq.vector::<f64>(1)?);
    /// let first = Seq.batch(|exec| {
    ///     exec.reduce_into(&x, &mut sum, 0.0, Plus)?;
    ///     exec.transform_in_place(&mut x, op!(|x| x / sum[0]))?;
    ///     x.get(0)
    /// })?;
    /// assert_eq!(first, 0.25);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "graph")]
    fn batch<R>(&self, calls: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        self.raw_batch(calls)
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
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let exec = Seq.with_resource(impel::LimitedResource::bytes(Seq.resource(), 1 << 20));
    /// assert!(exec.vector::<u8>(2 << 20).is_err());
    /// ```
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

    /// Turns a `Vec` into a vector: with no copy if the policy runs on the host, where the memory stays
    /// the global allocator's, and otherwise by an [`upload`](Self::upload). [`Vector::into_vec`] is the way back.
    fn adopt<T: Element>(&self, items: Vec<T>) -> Result<Vector<T, Self::System>> {
        if self.device() != DeviceId::HOST {
            return self.upload(&items);
        }
        // SAFETY: this system's memory is the host's.
        Ok(unsafe { Vector::around(items) })
    }

    /// Adds the items of a view to the end of a vector, which grows as by [`Vector::reserve`]. If this
    /// fails, the vector keeps the items that it had.
    fn extend<I: Input<Self::System>>(
        &self,
        vector: &mut Vector<I::Item, Self::System>,
        input: I,
    ) -> Result<()> {
        primitive::elementwise::extend(self, vector, &input.into_view())
    }

    /// Stores the items of a view in a new vector.
    fn collect<I: Input<Self::System>>(&self, input: I) -> Result<Vector<I::Item, Self::System>> {
        primitive::elementwise::collect(self, &input.into_view())
    }

    /// Allocates `len` zeroed items, aligned to at least 256 bytes so that the pointer can be cast.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let bytes = Seq.malloc::<u8>(16)?;
    /// // SAFETY: the word lies within the memory, which is then freed once.
    /// unsafe {
    ///     assert_eq!(Seq.get_value(bytes.cast::<u64>().add(1))?, 0);
    ///     Seq.free(bytes);
    /// }
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn malloc<T: Element>(&self, len: usize) -> Result<Ptr<T, Self::System>> {
        Ptr::allocate(len, self.device(), |layout| self.allocate(layout, Contents::Zeroed))
    }

    /// Frees what [`malloc`](Self::malloc) gave.
    ///
    /// # Safety
    /// `ptr` comes from `malloc`, perhaps cast, and its memory is not used again.
    unsafe fn free<T: Element>(&self, ptr: Ptr<T, Self::System>) {
        // SAFETY: the caller uses neither the pointer nor a copy again.
        unsafe { ptr.free() }
    }

    /// Reads the item at `ptr` to the host.
    ///
    /// # Safety
    /// `ptr` points to a valid item that nothing is writing.
    unsafe fn get_value<T: Element>(&self, ptr: Ptr<T, Self::System>) -> Result<T> {
        // SAFETY: the caller keeps the item allocated and unwritten meanwhile.
        unsafe { ptr.read_on(self.device()) }
    }

    /// An allocator that does as [`malloc`](Self::malloc) and [`free`](Self::free) do.
    fn allocator<T: Element>(&self) -> TaggedAllocator<T, Self::System> {
        let policy = self.clone();
        let allocate = move |layout| policy.allocate(layout, Contents::Zeroed);
        TaggedAllocator::new(self.device(), Arc::new(allocate))
    }

    elementwise_methods!();
    scan_methods!();
    reduce_methods!();
    search_methods!();
    by_key_methods!();
    segments_methods!();
    select_methods!();
    scatter_methods!();
    histogram_methods!();
    sort_methods!();
    bounds_methods!();
    merge_methods!();
    sets_methods!();
    axis_methods!();
}

impl<B: Backend> ExecutionPolicy for B {}
