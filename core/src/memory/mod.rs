//! Allocations, where they come from, and copies between them.

mod block;
mod copy;
mod host;
mod huge_pages;
mod limited;
mod resource;
mod route;
#[doc(hidden)]
mod scratch;
mod span;
mod visitor;

use std::alloc::Layout;
use std::any::Any;

pub use block::Block;
pub use copy::{Contiguous, ContiguousMut, copy};
pub(crate) use copy::{read_item, transfer};
pub(crate) use host::{HostMemory, LINE_BYTES, prefetch};
pub use limited::LimitedResource;
pub use resource::{MemoryResource, SharedResource, Usage};
pub use route::{SelectSystem, select_system};
pub use scratch::{Scratch, Table};
pub use span::Span;
pub use visitor::{Access, Visitor};

use crate::element::assert_sized;
use crate::system::DeviceId;
use crate::{Error, Result};

/// What a new allocation must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// All bytes zero.
    Zeroed,
    /// Anything: the caller writes each byte before it is read.
    Any,
}

/// One untyped allocation, freed when dropped. Offsets and sizes are in bytes, and are not zero
/// in any copy.
///
/// # Safety
/// `address` and `device` never change, and each method has done what it says when it returns
/// `Ok`. Memory on [`DeviceId::HOST`] can be read and written directly at `address`.
pub unsafe trait Memory: Any + Send + Sync {
    /// Where the allocation starts, in its device's address space. Never null, and aligned as
    /// it was asked to be.
    fn address(&self) -> *mut u8;

    /// The device that holds it.
    fn device(&self) -> DeviceId;

    /// Makes another allocation from the same source. The size may be zero.
    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>>;

    /// Copies bytes in from the host.
    ///
    /// # Safety
    /// Both ranges are in bounds, and nothing else uses the one written.
    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()>;

    /// Copies bytes out to the host.
    ///
    /// # Safety
    /// As for [`upload`](Self::upload).
    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()>;

    /// Copies bytes in from an allocation on the same device, which may be this one.
    ///
    /// # Safety
    /// As for [`upload`](Self::upload), and the ranges do not overlap.
    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()>;
}

/// The layout of `len` items, or the error for a size that no device has.
pub(crate) fn array_layout<T>(len: usize, device: DeviceId) -> Result<Layout> {
    assert_sized::<T>();
    let bytes = len as u128 * size_of::<T>() as u128;
    Layout::array::<T>(len).map_err(|_| Error::OutOfMemory { bytes, device })
}
