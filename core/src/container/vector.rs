use std::alloc::Layout;
use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::Ptr;
use crate::element::assert_sized;
use crate::memory::{
    Contents, Contiguous, ContiguousMut, HostMemory, Memory, Span, array_layout, copy, read_item,
    transfer,
};
use crate::op::capture::Capturable;
use crate::system::DeviceId;
use crate::view::{IntoView, Slice, SliceMut, ViewExt, captured_as_slice, into_slice};
use crate::{Element, Error, Host, Result, SharedResource, System};

/// An owned array of items in the system `S`.
///
/// A policy makes one: [`vector`](crate::ExecutionPolicy::vector),
/// [`upload`](crate::ExecutionPolicy::upload) or [`collect`](crate::ExecutionPolicy::collect).
/// `&v` is then an input and `&mut v` an output of any policy on the same device.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let mut v = Seq.upload(&[1, 2, 3])?;
/// v.set(0, 10)?;
/// assert_eq!(Seq.reduce(v.slice(..2), 0, Plus)?, 12);
/// # Ok::<(), impel::Error>(())
/// ```
#[doc(alias = "device_vector", alias = "host_vector")]
pub struct Vector<T, S: System> {
    memory: Box<dyn Memory>,
    len: usize,
    capacity: usize,
    items: PhantomData<(T, S)>,
}

impl<T: Element, S: System> Vector<T, S> {
    /// # Safety
    /// `allocate` gives memory in `S`, on `device`. Unless that is zeroed, the caller writes every
    /// item before any is read.
    pub(crate) unsafe fn allocate(
        len: usize,
        device: DeviceId,
        allocate: &dyn Fn(Layout) -> Result<Box<dyn Memory>>,
    ) -> Result<Self> {
        let memory = allocate(array_layout::<T>(len, device)?)?;
        Ok(Self { memory, len, capacity: len, items: PhantomData })
    }

    /// # Safety
    /// The memory of `S` is the host's.
    pub(crate) unsafe fn around(vec: Vec<T>) -> Self {
        assert_sized::<T>();
        let (len, capacity) = (vec.len(), vec.capacity());
        Self { memory: Box::new(HostMemory::from_vec(vec)), len, capacity, items: PhantomData }
    }

    /// How many items its memory has room for.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Copies the items to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let allocate =
            |layout| HostMemory::allocate(&SharedResource::GLOBAL, layout, Contents::Any);
        // SAFETY: that is host memory, and the copy writes every item.
        let mut host = unsafe { Vector::<T, Host>::allocate(self.len, DeviceId::HOST, &allocate)? };
        // SAFETY: equal lengths, and `host` is ours alone.
        unsafe { transfer(self.whole(), host.span_mut()?)? };
        Ok(host.into())
    }

    /// Turns it into a `Vec`, with no copy if the global allocator gave its memory.
    pub fn into_vec(self) -> Result<Vec<T>> {
        self.unwrap().or_else(|vector| vector.to_vec())
    }

    /// Reads one item.
    #[doc(alias = "device_reference")]
    pub fn get(&self, index: usize) -> Result<T> {
        self.check_index(index)?;
        // SAFETY: the span is one item.
        unsafe { read_item::<T, S>(self.whole().part::<T>(index, 1)) }
    }

    /// Writes one item.
    pub fn set(&mut self, index: usize, value: T) -> Result<()> {
        self.check_index(index)?;
        copy(&[value], &mut self.slice_mut(index..=index))
    }

    /// Borrows a range as an input. A bad range is an error of the call that uses it.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T, S> {
        // SAFETY: the span holds our items, borrowed shared.
        unsafe { Slice::new(self.whole()) }.slice(range)
    }

    /// Borrows a range as an output. A bad range is an error of the call that uses it.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T, S> {
        // SAFETY: the span holds our items, borrowed exclusively.
        unsafe { SliceMut::new(self.whole()) }.slice(range)
    }

    /// Borrows the items before `mid` and the rest, apart. A `mid` past the end is an error of
    /// the call that uses either part.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.upload(&[1, 2, 3, 4])?;
    /// let (front, back) = v.split_at_mut(2);
    /// Seq.swap_ranges(front, back)?;
    /// assert_eq!(v.to_vec()?, [3, 4, 1, 2]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn split_at_mut(&mut self, mid: usize) -> (SliceMut<'_, T, S>, SliceMut<'_, T, S>) {
        self.slice_mut(..).split_at_mut(mid)
    }

    /// Drops the items past the first `len`. Their memory stays with the vector, for it to grow into.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Drops all the items, and keeps their memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Makes room for `additional` more items. When the items outgrow their memory they move to twice as
    /// much, or to just enough if that cannot be had. If this fails, the vector is as it was.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        let needed = self.len.checked_add(additional).ok_or(Error::TooLong)?;
        if needed > self.capacity {
            let doubled = self.capacity.saturating_mul(2);
            *self = match self.copied_into(needed.max(doubled)) {
                Err(Error::OutOfMemory { .. }) if needed < doubled => self.copied_into(needed),
                grown => grown,
            }?;
        }
        Ok(())
    }

    /// Moves the items to just enough memory. If this fails, the vector is as it was.
    pub fn shrink_to_fit(&mut self) -> Result<()> {
        if self.len < self.capacity {
            *self = self.try_clone()?;
        }
        Ok(())
    }

    /// Adds an item at the end. On a GPU that is a copy which waits, so
    /// [`extend`](crate::ExecutionPolicy::extend) suits many items better.
    pub fn push(&mut self, value: T) -> Result<()> {
        self.resize(self.len + 1, value)
    }

    /// Sets the length, filling new places with `value`. It grows as by [`reserve`](Self::reserve). If this
    /// fails, the vector keeps the items that it had.
    pub fn resize(&mut self, len: usize, value: T) -> Result<()> {
        if len <= self.len {
            self.truncate(len);
            return Ok(());
        }
        let wanted = len - self.len;
        // Doubling fills the places in a few copies, with no need for a policy.
        let fill = |mut places: SliceMut<T, S>| {
            copy(&[value], &mut places.slice_mut(..1))?;
            let mut filled = 1;
            while filled < wanted {
                let step = filled.min(wanted - filled);
                let (done, rest) = places.slice_mut(..).split_at_mut(filled);
                copy(&done.slice(..step), &mut rest.slice(..step))?;
                filled += step;
            }
            Ok(())
        };
        // SAFETY: it reads only the places that it has written, and writes them all.
        unsafe { self.append(wanted, fill) }
    }

    /// # Safety
    /// `write` reads no place before it has written it, and if it succeeds, has written all `count`.
    pub(crate) unsafe fn append(
        &mut self,
        count: usize,
        write: impl FnOnce(SliceMut<T, S>) -> Result<()>,
    ) -> Result<()> {
        self.reserve(count)?;
        let all =
            Span::within(&*self.memory, self.memory.address(), self.capacity * size_of::<T>());
        // SAFETY: the places are ours, borrowed exclusively, and each is written before it is read.
        write(unsafe { SliceMut::new(all.part::<T>(self.len, count)) })?;
        self.len += count;
        Ok(())
    }

    /// Copies the vector within its device.
    pub fn try_clone(&self) -> Result<Self> {
        self.copied_into(self.len)
    }

    /// Points to the first item, until the vector's capacity changes or it is dropped.
    pub fn ptr(&self) -> Ptr<T, S> {
        Ptr::within(&*self.memory, self.memory.address().cast())
    }

    /// Hands over memory that the global allocator gave, and gives any other back.
    fn unwrap(self) -> Result<Vec<T>, Self> {
        if !(&*self.memory as &dyn Any).downcast_ref().is_some_and(HostMemory::is_global) {
            return Err(self);
        }
        let memory = (self.memory as Box<dyn Any>).downcast::<HostMemory>().expect("just checked");
        // SAFETY: a vector's memory is allocated as an array of its items.
        Ok(unsafe { memory.into_vec(self.len) })
    }

    /// A copy with room for `capacity` items.
    fn copied_into(&self, capacity: usize) -> Result<Self> {
        let layout = array_layout::<T>(capacity, self.memory.device())?;
        let memory = self.memory.allocate_alike(layout, Contents::Any)?;
        let mut vector = Self { memory, len: self.len, capacity, items: PhantomData };
        copy(self, &mut vector).map(|()| vector)
    }

    fn check_index(&self, index: usize) -> Result<()> {
        if index < self.len { Ok(()) } else { Err(Error::IndexOutOfRange { index, len: self.len }) }
    }

    fn whole(&self) -> Span<'_> {
        Span::within(&*self.memory, self.memory.address(), self.len * size_of::<T>())
    }
}

impl<T: Element> Vector<T, Host> {
    /// The items, as a plain slice.
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: host memory is addressable, and holds `len` valid items.
        unsafe { std::slice::from_raw_parts(self.memory.address().cast(), self.len) }
    }

    /// The items, as a plain mutable slice.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: as for `as_slice`, and we are borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.memory.address().cast(), self.len) }
    }
}

/// Takes over the `Vec`'s memory, with no copy.
impl<T: Element> From<Vec<T>> for Vector<T, Host> {
    fn from(vec: Vec<T>) -> Self {
        // SAFETY: the system is the host.
        unsafe { Self::around(vec) }
    }
}

/// Hands over the memory with no copy, if the global allocator gave it.
impl<T: Element> From<Vector<T, Host>> for Vec<T> {
    fn from(vector: Vector<T, Host>) -> Self {
        vector.unwrap().unwrap_or_else(|vector| vector.as_slice().to_vec())
    }
}

into_slice!([S: System] &'a Vector<T, S> => Slice<'a, T, S>, |vector| Vector::slice(vector, ..));
into_slice!([S: System] &'a mut Vector<T, S> => SliceMut<'a, T, S>, |vector| vector.slice_mut(..));

impl<T: Element, S: System> ViewExt for &Vector<T, S> {}
impl<T: Element, S: System> ViewExt for &mut Vector<T, S> {}

captured_as_slice!([T: Element, S: System] Vector<T, S> => Slice<'v, T, S>, |it| it);
captured_as_slice!(['a, T: Element, S: System] &'a Vector<T, S> => Slice<'a, T, S>, |it| *it);
captured_as_slice!([T: Element, S: System] &mut Vector<T, S> => Slice<'v, T, S>, |it| &**it);

// SAFETY: the span is the vector's own items, under a shared borrow.
unsafe impl<T: Element, S: System> Contiguous for Vector<T, S> {
    type Item = T;
    type System = S;

    fn span(&self) -> Result<Span<'_>> {
        Ok(self.whole())
    }
}

// SAFETY: the same, under an exclusive one.
unsafe impl<T: Element, S: System> ContiguousMut for Vector<T, S> {
    fn span_mut(&mut self) -> Result<Span<'_>> {
        Ok(self.whole())
    }
}

/// Shows the length, the device and up to 32 items.
impl<T: Element + fmt::Debug, S: System> fmt::Debug for Vector<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Vector({} items on {}) ", self.len, self.memory.device())?;
        let shown = self.len.min(32);
        let items: Result<Vec<T>> = (0..shown).map(|index| self.get(index)).collect();
        match items {
            Ok(items) if shown == self.len => f.debug_list().entries(items).finish(),
            Ok(items) => f.debug_list().entries(items).finish_non_exhaustive(),
            Err(error) => write!(f, "<{error}>"),
        }
    }
}
