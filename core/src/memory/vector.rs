use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::{
    Contents, Contiguous, ContiguousMut, HostMemory, Memory, Ptr, Span, array_layout, copy,
    read_item, transfer,
};
use crate::backend::Backend;
use crate::element::assert_sized;
use crate::sealed::Sealed;
use crate::view::{Slice, SliceMut};
use crate::{Element, Error, Host, Result, System};

/// An owned array of items in the system `S`.
///
/// A policy makes one: [`vector`](crate::ExecutionPolicy::vector),
/// [`upload`](crate::ExecutionPolicy::upload) or [`collect`](crate::ExecutionPolicy::collect).
/// `&v` is then an input and `&mut v` an output of any policy on the same device.
///
/// ```
/// # use impel_core as impel;
/// use impel::prelude::*;
///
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
    pub(crate) fn zeroed<B: Backend<System = S>>(backend: &B, len: usize) -> Result<Self> {
        let memory =
            backend.allocate(array_layout::<T>(len, backend.device())?, Contents::Zeroed)?;
        Ok(Self { memory, len, capacity: len, items: PhantomData })
    }

    /// # Safety
    /// The caller writes every item before any is read.
    pub(crate) unsafe fn unwritten<B: Backend<System = S>>(
        backend: &B,
        len: usize,
    ) -> Result<Self> {
        let memory = backend.allocate(array_layout::<T>(len, backend.device())?, Contents::Any)?;
        Ok(Self { memory, len, capacity: len, items: PhantomData })
    }

    /// The number of items.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// assert_eq!(Seq.vector::<f32>(3)?.len(), 3);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// assert!(Seq.vector::<f32>(0)?.is_empty());
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Copies the items to the host.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// assert_eq!(Seq.vector::<u8>(2)?.to_vec()?, [0, 0]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn to_vec(&self) -> Result<Vec<T>> {
        // SAFETY: the copy writes every item.
        let mut host = unsafe { Vector::<T, Host>::unwritten(&crate::Seq, self.len)? };
        // SAFETY: equal lengths, and `host` is ours alone.
        unsafe { transfer(self.whole(), host.span_mut()?)? };
        Ok(host.into())
    }

    /// Reads one item.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let v = Seq.upload(&[4, 5])?;
    /// assert_eq!(v.get(1)?, 5);
    /// assert_eq!(v.get(2), Err(impel::Error::IndexOutOfRange { index: 2, len: 2 }));
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "device_reference")]
    pub fn get(&self, index: usize) -> Result<T> {
        self.check_index(index)?;
        // SAFETY: the span is one item.
        unsafe { read_item::<T, S>(self.whole().part::<T>(index, 1)) }
    }

    /// Writes one item.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.vector(2)?;
    /// v.set(1, 7)?;
    /// assert_eq!(v.to_vec()?, [0, 7]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn set(&mut self, index: usize, value: T) -> Result<()> {
        self.check_index(index)?;
        copy(&[value], &mut self.slice_mut(index..=index))
    }

    /// Borrows a range as an input. A bad range is an error of the call that uses it.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// assert_eq!(Seq.reduce(Seq.upload(&[1, 2, 4])?.slice(1..), 0, Plus)?, 6);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T, S> {
        // SAFETY: the span holds our items, borrowed shared.
        unsafe { Slice::new(self.whole()) }.slice(range)
    }

    /// Borrows a range as an output. A bad range is an error of the call that uses it.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.vector(3)?;
    /// Seq.fill(v.slice_mut(1..), 7)?;
    /// assert_eq!(v.to_vec()?, [0, 7, 7]);
    /// # Ok::<(), impel::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.upload(&[1, 1, 2])?;
    /// let kept = Seq.unique(&mut v)?;
    /// v.truncate(kept);
    /// assert_eq!(v.to_vec()?, [1, 2]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Sets the length, filling new places with `value`. When the items outgrow their memory they
    /// move to twice as much, or to just enough if that cannot be had. If this fails, the vector is
    /// as it was.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.upload(&[1])?;
    /// v.resize(3, 9)?;
    /// assert_eq!(v.to_vec()?, [1, 9, 9]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn resize(&mut self, len: usize, value: T) -> Result<()> {
        let kept = self.len;
        if len <= kept {
            self.truncate(len);
            return Ok(());
        }
        if len <= self.capacity {
            return self.fill_up_to(len, value);
        }
        let doubled = self.capacity.saturating_mul(2);
        let mut grown = match self.copied_into(len.max(doubled)) {
            Err(Error::OutOfMemory { .. }) if len < doubled => self.copied_into(len),
            grown => grown,
        }?;
        grown.fill_up_to(len, value).map(|()| *self = grown)
    }

    /// Lengthens the vector within its capacity.
    fn fill_up_to(&mut self, len: usize, value: T) -> Result<()> {
        let all = Span::within(&*self.memory, self.memory.address(), len * size_of::<T>());
        // SAFETY: the places are ours, borrowed exclusively, and each is written before it is read.
        let mut places = unsafe { SliceMut::<T, S>::new(all.part::<T>(self.len, len - self.len)) };
        copy(&[value], &mut places.slice_mut(..1))?;
        // Doubling fills them in a few copies, with no need for a policy.
        let (mut filled, wanted) = (1, len - self.len);
        while filled < wanted {
            let step = filled.min(wanted - filled);
            let (done, rest) = places.slice_mut(..).split_at_mut(filled);
            copy(&done.slice(..step), &mut rest.slice(..step))?;
            filled += step;
        }
        self.len = len;
        Ok(())
    }

    /// Copies the vector within its device.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.upload(&[2, 1])?;
    /// let before = v.try_clone()?;
    /// Seq.sort(&mut v)?;
    /// assert_eq!(before.to_vec()?, [2, 1]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn try_clone(&self) -> Result<Self> {
        self.copied_into(self.len)
    }

    /// Points to the first item, until the vector is resized or dropped.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let v = Seq.upload(&[4, 5])?;
    /// // SAFETY: the item lies within the vector.
    /// assert_eq!(unsafe { Seq.get_value(v.ptr().add(1))? }, 5);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn ptr(&self) -> Ptr<T, S> {
        Ptr::__within(&*self.memory, self.memory.address().cast())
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
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// assert!(Seq.collect(counting(0..9))?.as_slice().contains(&8));
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: host memory is addressable, and holds `len` valid items.
        unsafe { std::slice::from_raw_parts(self.memory.address().cast(), self.len) }
    }

    /// The items, as a plain mutable slice.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut v = Seq.upload(&[1, 2, 3])?;
    /// v.as_mut_slice().rotate_left(1);
    /// assert_eq!(v.as_slice(), [2, 3, 1]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: as for `as_slice`, and we are borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.memory.address().cast(), self.len) }
    }
}

/// Takes over the `Vec`'s memory, with no copy.
impl<T: Element> From<Vec<T>> for Vector<T, Host> {
    fn from(vec: Vec<T>) -> Self {
        assert_sized::<T>();
        let (len, capacity) = (vec.len(), vec.capacity());
        Self { memory: Box::new(HostMemory::from_vec(vec)), len, capacity, items: PhantomData }
    }
}

/// Hands over the memory with no copy, if the global allocator gave it.
impl<T: Element> From<Vector<T, Host>> for Vec<T> {
    fn from(vector: Vector<T, Host>) -> Self {
        if !(&*vector.memory as &dyn Any).downcast_ref().is_some_and(HostMemory::is_global) {
            return vector.as_slice().to_vec();
        }
        let memory =
            (vector.memory as Box<dyn Any>).downcast::<HostMemory>().expect("just checked");
        // SAFETY: a vector's memory is allocated as an array of its items.
        unsafe { memory.into_vec(vector.len) }
    }
}

impl<T: Element, S: System> Contiguous for Vector<T, S> {
    const SEALED: Sealed = Sealed;
    type Item = T;
    type System = S;

    fn span(&self) -> Result<Span<'_>> {
        Ok(self.whole())
    }
}

impl<T: Element, S: System> ContiguousMut for Vector<T, S> {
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
