use std::alloc::Layout;
use std::ptr::NonNull;

use super::{MemoryResource, SharedResource};
use crate::system::DeviceId;
use crate::{Error, Result};

/// Raw memory from a resource, which gets it back when this is dropped. A backend builds its
/// [`Memory`](super::Memory) on one.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::backend::{Block, DeviceId};
///
/// let block = Block::new(&Seq.resource(), DeviceId::HOST, std::alloc::Layout::new::<u64>())?;
/// assert!(block.address().cast::<u64>().is_aligned());
/// assert_eq!(block.resource().device(), DeviceId::HOST);
/// # Ok::<(), impel::Error>(())
/// ```
pub struct Block<S: 'static> {
    pub(super) address: NonNull<u8>,
    pub(super) layout: Layout,
    pub(super) resource: SharedResource<S>,
}

// SAFETY: it owns its bytes, and every access to them is unsafe.
unsafe impl<S> Send for Block<S> {}
// SAFETY: as for `Send`.
unsafe impl<S> Sync for Block<S> {}

impl<S> Block<S> {
    /// Allocates from `resource`, which must serve `device`. The size may be zero.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::backend::{Block, DeviceId}, std::alloc::Layout};
    /// let elsewhere = Block::new(&Seq.resource(), DeviceId::new("cuda", 0), Layout::new::<u64>());
    /// assert!(matches!(elsewhere, Err(impel::Error::WrongDevice { .. })));
    /// ```
    pub fn new(resource: &SharedResource<S>, device: DeviceId, layout: Layout) -> Result<Self> {
        if resource.device() != device {
            return Err(Error::WrongDevice { expected: device, found: resource.device() });
        }
        let address =
            if layout.size() == 0 { layout.dangling_ptr() } else { resource.allocate(layout)? };
        Ok(Self { address, layout, resource: resource.clone() })
    }

    /// Where it starts, in its device's address space.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::backend::{Block, DeviceId}, std::alloc::Layout};
    /// let empty = Block::new(&Seq.resource(), DeviceId::HOST, Layout::new::<[u64; 0]>())?;
    /// assert!(!empty.address().is_null());
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[inline]
    pub fn address(&self) -> *mut u8 {
        self.address.as_ptr()
    }

    /// The resource that gave it.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::backend::{Block, DeviceId}, std::alloc::Layout};
    /// let block = Block::new(&Seq.resource(), DeviceId::HOST, Layout::new::<u64>())?;
    /// let larger = Block::new(block.resource(), DeviceId::HOST, Layout::new::<u128>())?;
    /// assert_ne!(larger.address(), block.address());
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn resource(&self) -> &SharedResource<S> {
        &self.resource
    }

    pub(crate) fn holds(&self, layout: Layout) -> bool {
        self.layout.size() >= layout.size() && self.layout.align() >= layout.align()
    }
}

impl<S> Drop for Block<S> {
    fn drop(&mut self) {
        if self.layout.size() > 0 {
            // SAFETY: the resource gave it with this layout.
            unsafe { self.resource.deallocate(self.address, self.layout) }
        }
    }
}
