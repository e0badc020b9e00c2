use std::alloc::Layout;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Ptr;
use crate::memory::Memory;
use crate::system::DeviceId;
use crate::{Element, Result, System};

/// Allocates items of `T` in the system `S`, as its policy's
/// [`malloc`](crate::ExecutionPolicy::malloc) does.
///
/// Two allocators are equal when they serve one device; either can then free the other's memory.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let allocator = Seq.allocator::<u8>().rebind::<f64>();
/// let p = allocator.allocate(10)?;
/// // SAFETY: `p` comes from this allocator and is not used again.
/// unsafe { allocator.deallocate(p, 10) };
/// # Ok::<(), impel::Error>(())
/// ```
#[doc(alias = "tagged_allocator")]
pub struct TaggedAllocator<T, S> {
    device: DeviceId,
    allocate: Arc<Allocate>,
    items: PhantomData<(T, S)>,
}

type Allocate = dyn Fn(Layout) -> Result<Box<dyn Memory>> + Send + Sync;

impl<T: Element, S: System> TaggedAllocator<T, S> {
    /// `allocate` gives zeroed memory on `device`.
    pub(crate) fn new(device: DeviceId, allocate: Arc<Allocate>) -> Self {
        Self { device, allocate, items: PhantomData }
    }

    /// Allocates `len` zeroed items, aligned for any element.
    pub fn allocate(&self, len: usize) -> Result<Ptr<T, S>> {
        Ptr::allocate(len, self.device, &*self.allocate)
    }

    /// Frees what [`allocate`](Self::allocate) gave.
    ///
    /// # Safety
    /// An equal allocator gave `ptr` for `len` items, and the memory is not used again.
    pub unsafe fn deallocate(&self, ptr: Ptr<T, S>, _len: usize) {
        // SAFETY: the caller got the pointer from `allocate`, and gives it up.
        unsafe { ptr.free() }
    }

    /// The same allocator for another item type.
    pub fn rebind<U: Element>(&self) -> TaggedAllocator<U, S> {
        TaggedAllocator {
            device: self.device,
            allocate: Arc::clone(&self.allocate),
            items: PhantomData,
        }
    }

    /// The most items whose size can be expressed. The device may hold fewer.
    pub fn max_size(&self) -> usize {
        isize::MAX as usize / size_of::<T>()
    }
}

impl<T: Element, S: System> Clone for TaggedAllocator<T, S> {
    fn clone(&self) -> Self {
        self.rebind()
    }
}

impl<T, U, S> PartialEq<TaggedAllocator<U, S>> for TaggedAllocator<T, S> {
    fn eq(&self, other: &TaggedAllocator<U, S>) -> bool {
        self.device == other.device
    }
}
impl<T, S> Eq for TaggedAllocator<T, S> {}

impl<T, S> fmt::Debug for TaggedAllocator<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TaggedAllocator({})", self.device)
    }
}
