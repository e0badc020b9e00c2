use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::{Contents, Memory, Span};
use crate::system::DeviceId;
use crate::{Error, Result};

/// Memory from the global allocator, so that it can pass to and from a `Vec`.
pub(crate) struct HostMemory {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its bytes, and every access to them is unsafe.
unsafe impl Send for HostMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub fn allocate(layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        let start = match contents {
            _ if layout.size() == 0 => std::ptr::without_provenance_mut(layout.align()),
            // SAFETY: the size is not zero.
            Contents::Zeroed => unsafe { alloc::alloc_zeroed(layout) },
            // SAFETY: the size is not zero.
            Contents::Any => unsafe { alloc::alloc(layout) },
        };
        let out_of_memory =
            Error::OutOfMemory { bytes: layout.size() as u128, device: DeviceId::HOST };
        Ok(Box::new(Self { start: NonNull::new(start).ok_or(out_of_memory)?, layout }))
    }

    pub fn from_vec<T: Copy>(vec: Vec<T>) -> Self {
        let mut vec = ManuallyDrop::new(vec);
        let layout = Layout::array::<T>(vec.capacity()).expect("a Vec's layout is valid");
        Self { start: NonNull::new(vec.as_mut_ptr().cast()).expect("a Vec is never null"), layout }
    }

    /// # Safety
    /// The memory was allocated as an array of `T`, whose first `len` items are valid.
    pub unsafe fn into_vec<T>(self, len: usize) -> Vec<T> {
        let this = ManuallyDrop::new(self);
        let capacity = this.layout.size() / size_of::<T>();
        // SAFETY: the global allocator gave it with the layout of `capacity` items.
        unsafe { Vec::from_raw_parts(this.start.as_ptr().cast(), len, capacity) }
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if self.layout.size() > 0 {
            // SAFETY: the global allocator gave it with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
        }
    }
}

// SAFETY: plain host memory, copied with `memcpy`.
unsafe impl Memory for HostMemory {
    fn address(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    fn device(&self) -> DeviceId {
        DeviceId::HOST
    }

    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Self::allocate(layout, contents)
    }

    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.address().add(offset).copy_from_nonoverlapping(from, bytes) };
        Ok(())
    }

    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.address().add(offset).copy_to_nonoverlapping(to, bytes) };
        Ok(())
    }

    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()> {
        // SAFETY: the caller's promise; `from` is on the host too.
        unsafe { self.upload(offset, from.address(), from.bytes()) }
    }
}
