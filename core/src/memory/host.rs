use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::{Block, Contents, Memory, SharedResource, Span, huge_pages};
use crate::system::DeviceId;
use crate::{Error, Host, Result};

/// Host memory. That of the global allocator can pass to and from a `Vec`.
pub(crate) struct HostMemory(Block<Host>);

impl HostMemory {
    pub fn allocate(
        resource: &SharedResource<Host>,
        layout: Layout,
        contents: Contents,
    ) -> Result<Box<dyn Memory>> {
        let needs_zeroes = contents == Contents::Zeroed && layout.size() > 0;
        if needs_zeroes && resource.is_global() {
            // SAFETY: the size is not zero. Fresh pages then need no writing.
            let address = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })
                .ok_or(Error::out_of_memory(layout, DeviceId::HOST))?;
            huge_pages::advise(address, layout.size());
            return Ok(Box::new(Self(Block { address, layout, resource: resource.clone() })));
        }
        let block = Block::new(resource, DeviceId::HOST, layout)?;
        if needs_zeroes {
            // SAFETY: the block is host memory of this size.
            unsafe { block.address().write_bytes(0, layout.size()) };
        }
        Ok(Box::new(Self(block)))
    }

    pub fn from_vec<T: Copy>(vec: Vec<T>) -> Self {
        let mut vec = ManuallyDrop::new(vec);
        Self(Block {
            address: NonNull::new(vec.as_mut_ptr().cast()).expect("a Vec is never null"),
            layout: Layout::array::<T>(vec.capacity()).expect("a Vec's layout is valid"),
            resource: SharedResource::GLOBAL,
        })
    }

    pub fn is_global(&self) -> bool {
        self.0.resource.is_global()
    }

    /// # Safety
    /// The global allocator gave the memory as an array of `T`, whose first `len` items are valid.
    pub unsafe fn into_vec<T>(self, len: usize) -> Vec<T> {
        let block = ManuallyDrop::new(self.0);
        let capacity = block.layout.size() / size_of::<T>();
        // SAFETY: the caller has checked that the block is the global allocator's, and holds `len` items;
        // the layout is that of `capacity` items.
        unsafe { Vec::from_raw_parts(block.address().cast(), len, capacity) }
    }
}

// SAFETY: plain host memory, copied with `memcpy`.
unsafe impl Memory for HostMemory {
    fn address(&self) -> *mut u8 {
        self.0.address()
    }

    fn device(&self) -> DeviceId {
        DeviceId::HOST
    }

    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        Self::allocate(&self.0.resource, layout, contents)
    }

    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller keeps the range within the block, and lends as many bytes from elsewhere.
        unsafe { self.address().add(offset).copy_from_nonoverlapping(from, bytes) };
        Ok(())
    }

    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller keeps the range within the block, and lends as many bytes elsewhere.
        unsafe { self.address().add(offset).copy_to_nonoverlapping(to, bytes) };
        Ok(())
    }

    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()> {
        // SAFETY: the caller keeps the two ranges in bounds and apart; `from` is on the host too.
        unsafe { self.upload(offset, from.address(), from.bytes()) }
    }
}

pub const LINE_BYTES: usize = 64;

/// Asks the CPU to start loading a range, which only x86-64 offers to stable Rust.
#[inline]
pub fn prefetch(start: *const u8, bytes: usize) {
    for _line in (0..bytes).step_by(LINE_BYTES).map(|offset| start.wrapping_add(offset)) {
        // SAFETY: a prefetch reads nothing, so any address will do.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(_line.cast());
        }
    }
}
