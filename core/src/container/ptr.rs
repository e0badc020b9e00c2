use std::alloc::Layout;
use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::memory::{Memory, SelectSystem, Span, array_layout, read_item};
use crate::system::{DeviceId, Plain};
use crate::view::{Slice, SliceMut};
use crate::{Element, Error, Result, System};

/// `malloc` aligns at least this much, so that its memory can be cast to any element.
const MALLOC_ALIGN: usize = 256;

/// A raw pointer into the system `S`. It owns and borrows nothing.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let p = Seq.malloc::<u32>(3)?;
/// // SAFETY: each access stays within the three items, which are then freed once.
/// unsafe {
///     Seq.fill(p.as_mut_slice(3), 7)?;
///     assign_value(p.add(1), &9)?;
///     assert_eq!(Seq.get_value(p.add(1))?, 9);
///     Seq.free(p);
/// }
/// # Ok::<(), impel::Error>(())
/// ```
#[doc(alias = "device_ptr")]
pub struct Ptr<T, S> {
    address: *mut T,
    owner: NonNull<dyn Memory>,
    system: PhantomData<S>,
}

// SAFETY: every access through the pointer is unsafe, and its owner is `Send` and `Sync`.
unsafe impl<T, S> Send for Ptr<T, S> {}
// SAFETY: as for `Send`.
unsafe impl<T, S> Sync for Ptr<T, S> {}

impl<T: Element, S: System> Ptr<T, S> {
    pub(crate) fn allocate(
        len: usize,
        device: DeviceId,
        allocate: impl FnOnce(Layout) -> Result<Box<dyn Memory>>,
    ) -> Result<Self> {
        let layout = array_layout::<T>(len, device)?;
        let layout =
            layout.align_to(MALLOC_ALIGN).map_err(|_| Error::out_of_memory(layout, device))?;
        let memory = allocate(layout)?;
        let address = memory.address().cast();
        Ok(Self { address, owner: NonNull::from(Box::leak(memory)), system: PhantomData })
    }

    /// # Safety
    /// The pointer comes from `allocate`, and its memory is not used again.
    pub(crate) unsafe fn free(self) {
        // SAFETY: `allocate` leaked this box.
        drop(unsafe { Box::from_raw(self.owner.as_ptr()) });
    }

    /// For a backend: a pointer to `address`, which stands for memory that `owner` answers for.
    pub fn within(owner: &dyn Memory, address: *mut T) -> Self {
        Self { address, owner: NonNull::from(owner), system: PhantomData }
    }

    /// The same address with another item type. `u8` serves for C's `void`.
    pub fn cast<U: Element>(self) -> Ptr<U, S> {
        Ptr { address: self.address.cast(), owner: self.owner, system: PhantomData }
    }

    /// The pointer `count` items further on.
    #[must_use]
    #[expect(clippy::should_implement_trait, reason = "named after the raw pointers' method")]
    pub fn add(self, count: usize) -> Self {
        Self { address: self.address.wrapping_add(count), ..self }
    }

    /// The pointer `count` items further back.
    #[must_use]
    #[expect(clippy::should_implement_trait, reason = "named after the raw pointers' method")]
    pub fn sub(self, count: usize) -> Self {
        Self { address: self.address.wrapping_sub(count), ..self }
    }

    /// How many items it lies past `origin`. That means something only within one allocation.
    pub fn offset_from(self, origin: Self) -> isize {
        self.address.addr().wrapping_sub(origin.address.addr()).cast_signed()
            / size_of::<T>() as isize
    }

    /// The address in the device's own address space. impel cannot order work that it does not
    /// see, so [`synchronize`](crate::ExecutionPolicy::synchronize) before using it.
    #[doc(alias = "raw_pointer_cast")]
    pub fn raw(self) -> *mut T {
        self.address
    }

    /// The next `len` items, as an input.
    ///
    /// # Safety
    /// They are aligned, valid and within one allocation, and nothing frees or writes them
    /// during `'a`.
    pub unsafe fn as_slice<'a>(self, len: usize) -> Slice<'a, T, S> {
        // SAFETY: the caller keeps these items allocated, and unwritten for the borrow.
        unsafe { Slice::new(self.span(len)) }
    }

    /// The next `len` items, as an output.
    ///
    /// # Safety
    /// As for [`as_slice`](Self::as_slice), and nothing else reads them either. A pointer from
    /// [`Vector::ptr`](crate::Vector::ptr) may be written through while the vector is not borrowed.
    pub unsafe fn as_mut_slice<'a>(self, len: usize) -> SliceMut<'a, T, S> {
        // SAFETY: the caller keeps these items allocated, and to the borrow alone.
        unsafe { SliceMut::new(self.span(len)) }
    }

    /// # Safety
    /// The pointer is to one valid item.
    pub(crate) unsafe fn read_on(self, expected: DeviceId) -> Result<T> {
        // SAFETY: the caller keeps the item allocated.
        let span = unsafe { self.span(1) };
        if span.device() != expected {
            return Err(Error::WrongDevice { expected, found: span.device() });
        }
        // SAFETY: no other thread writes the item, says the caller, and it is on this device.
        unsafe { read_item::<T, S>(span) }
    }

    /// # Safety
    /// The allocation lives for `'a` and holds `len` items from here.
    unsafe fn span<'a>(self, len: usize) -> Span<'a> {
        // SAFETY: the caller keeps the allocation, and so its owner, alive.
        Span::within(unsafe { self.owner.as_ref() }, self.address.cast(), len * size_of::<T>())
    }
}

impl<T, S> Clone for Ptr<T, S> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T, S> Copy for Ptr<T, S> {}

impl<T, S> PartialEq for Ptr<T, S> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
            && std::ptr::addr_eq(self.owner.as_ptr(), other.owner.as_ptr())
    }
}
impl<T, S> Eq for Ptr<T, S> {}

/// Within one allocation, by position.
impl<T, S> Ord for Ptr<T, S> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.address, self.owner.addr()).cmp(&(other.address, other.owner.addr()))
    }
}

impl<T, S> PartialOrd for Ptr<T, S> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T, S> fmt::Debug for Ptr<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Ptr").field(&self.address).finish()
    }
}

/// What [`assign_value`] reads from: a [`Ptr`] or a reference.
pub trait ValueSource<T> {
    type System;

    /// # Safety
    /// A pointer is to one valid item, which outlives the span.
    unsafe fn item(&self) -> Span<'_>;
}

impl<T: Element, S: System> ValueSource<T> for Ptr<T, S> {
    type System = S;

    unsafe fn item(&self) -> Span<'_> {
        // SAFETY: the caller keeps the item allocated.
        unsafe { self.span(1) }
    }
}

impl<T: Element> ValueSource<T> for &T {
    type System = Plain;

    unsafe fn item(&self) -> Span<'_> {
        Span::of_slice(std::slice::from_ref(*self))
    }
}

/// Copies one item to `to` from a [`Ptr`] of any system with a route there, or from a reference.
///
/// # Safety
/// Each pointer is to one valid item, and nothing else uses the one written.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let (from, to) = (Seq.upload(&[5])?, Seq.vector(2)?);
/// // SAFETY: each pointer lies within a vector that is not borrowed.
/// unsafe {
///     assign_value(to.ptr(), from.ptr())?;
///     assign_value(to.ptr().add(1), &6)?;
/// }
/// assert_eq!(to.to_vec()?, [5, 6]);
/// # Ok::<(), impel::Error>(())
/// ```
pub unsafe fn assign_value<T, S, From>(to: Ptr<T, S>, from: From) -> Result<()>
where
    T: Element,
    S: System,
    From: ValueSource<T, System: SelectSystem<S>>,
{
    // SAFETY: the caller keeps both items allocated.
    let (from, to) = unsafe { (from.item(), to.span(1)) };
    if (from.device(), from.address()) == (to.device(), to.address()) {
        return Ok(());
    }
    // SAFETY: no other thread uses either item, says the caller, and the items are distinct.
    unsafe { From::System::transfer(from, to) }
}
