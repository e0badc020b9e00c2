use std::alloc::Layout;
use std::ptr::NonNull;

use super::{MemoryResource, SharedResource};
use crate::system::DeviceId;
use crate::{Error, Result};

/// Raw memory from a resource, which gets it back when this is dropped. A backend builds its
/// [`Memory`](super::Memory) on one.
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
    pub fn new(resource: &SharedResource<S>, device: DeviceId, layout: Layout) -> Result<Self> {
        if resource.device() != device {
            return Err(Error::WrongDevice { expected: device, found: resource.device() });
        }
        let address =
            if layout.size() == 0 { layout.dangling_ptr() } else { resource.allocate(layout)? };
        Ok(Self { address, layout, resource: resource.clone() })
    }

    /// Where it starts, in its device's address space.
    #[inline]
    pub fn address(&self) -> *mut u8 {
        self.address.as_ptr()
    }

    /// The resource that gave it.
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
