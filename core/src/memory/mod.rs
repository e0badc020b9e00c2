//! Allocations, the containers made of them, and copies between them.

mod allocator;
mod block;
mod copy;
mod host;
mod huge_pages;
mod limited;
mod ptr;
mod resource;
mod span;
mod spare;
mod vector;

use std::alloc::Layout;
use std::any::Any;

pub use allocator::TaggedAllocator;
pub use block::Block;
pub use copy::{Contiguous, ContiguousMut, copy};
pub(crate) use copy::{read_item, transfer};
pub(crate) use host::HostMemory;
pub use limited::LimitedResource;
pub use ptr::{Ptr, assign_value};
pub use resource::{MemoryResource, SharedResource, Usage};
pub use span::Span;
pub use spare::{Spare, SpareBuffers};
pub use vector::Vector;

use crate::element::assert_sized;
use crate::system::DeviceId;
use crate::{Error, Result};

/// What a new allocation must hold.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::backend::{Backend, Contents};
///
/// let memory = Seq.allocate(std::alloc::Layout::new::<u8>(), Contents::Zeroed)?;
/// assert_eq!(unsafe { memory.address().read() }, 0);
/// # Ok::<(), impel::Error>(())
/// ```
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
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::backend::{Backend, Contents};
///
/// let (memory, mut back) = (Seq.allocate(std::alloc::Layout::new::<u32>(), Contents::Zeroed)?, [9; 4]);
/// // SAFETY: each range is within its buffer.
/// unsafe {
///     memory.upload(1, b"ab".as_ptr(), 2)?;
///     memory.download(0, back.as_mut_ptr(), 4)?;
/// }
/// assert_eq!(&back, b"\0ab\0");
/// # Ok::<(), impel::Error>(())
/// ```
pub unsafe trait Memory: Any + Send + Sync {
    /// Where the allocation starts, in its device's address space. Never null, and aligned as
    /// it was asked to be.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::backend::*, std::alloc::Layout};
    /// # let memory = Seq.allocate(Layout::new::<u32>(), Contents::Zeroed)?;
    /// assert!(memory.address().cast::<u32>().is_aligned());
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn address(&self) -> *mut u8;

    /// The device that holds it.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::backend::*, std::alloc::Layout};
    /// # let memory = Seq.allocate(Layout::new::<u32>(), Contents::Zeroed)?;
    /// assert_eq!(memory.device(), DeviceId::HOST);
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn device(&self) -> DeviceId;

    /// Makes another allocation from the same source. The size may be zero.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::backend::*, std::alloc::Layout};
    /// # let memory = Seq.allocate(Layout::new::<u32>(), Contents::Zeroed)?;
    /// let larger = memory.allocate_alike(Layout::new::<u64>(), Contents::Any)?;
    /// assert_eq!(larger.device(), memory.device());
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn allocate_alike(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>>;

    /// Copies bytes in from the host.
    ///
    /// # Safety
    /// Both ranges are in bounds, and nothing else uses the one written.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::backend::*, std::alloc::Layout};
    /// # let memory = Seq.allocate(Layout::new::<u32>(), Contents::Zeroed)?;
    /// unsafe { memory.upload(2, [7].as_ptr(), 1)? };
    /// assert_eq!(unsafe { memory.address().add(2).read() }, 7);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn upload(&self, offset: usize, from: *const u8, bytes: usize) -> Result<()>;

    /// Copies bytes out to the host.
    ///
    /// # Safety
    /// As for [`upload`](Self::upload).
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::backend::*, std::alloc::Layout};
    /// # let memory = Seq.allocate(Layout::new::<u32>(), Contents::Zeroed)?;
    /// let mut bytes = [9; 3];
    /// unsafe { memory.download(1, bytes.as_mut_ptr(), 2)? }; // from zeroed memory
    /// assert_eq!(bytes, [0, 0, 9]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    unsafe fn download(&self, offset: usize, to: *mut u8, bytes: usize) -> Result<()>;

    /// Copies bytes in from an allocation on the same device, which may be this one.
    ///
    /// # Safety
    /// As for [`upload`](Self::upload), and the ranges do not overlap.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// use impel::backend::{Memory, Span};
    ///
    /// /// Copies the span to just behind itself, where its owner must have room.
    /// unsafe fn repeat(span: Span<'_>, owner: &dyn Memory) -> impel::Result<()> {
    ///     unsafe { owner.copy_from(span.offset() + span.bytes(), span) }
    /// }
    /// ```
    unsafe fn copy_from(&self, offset: usize, from: Span<'_>) -> Result<()>;
}

/// The layout of `len` items, or the error for a size that no device has.
pub(crate) fn array_layout<T>(len: usize, device: DeviceId) -> Result<Layout> {
    assert_sized::<T>();
    let bytes = len as u128 * size_of::<T>() as u128;
    Layout::array::<T>(len).map_err(|_| Error::OutOfMemory { bytes, device })
}
