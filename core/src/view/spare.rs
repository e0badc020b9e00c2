use std::alloc::Layout;
use std::ops::Deref;

use super::{Sink, SliceMut};
use crate::memory::{Memory, Span, array_layout};
use crate::system::DeviceId;
use crate::{Element, Result};

/// Unwritten scratch for the items of `D`, which dereferences to a view and sink of them. It has a
/// buffer for each of `D`'s, so a zip's takes no padding.
pub struct Spare<D: Sink> {
    view: D::Spare,
    _buffers: Vec<Box<dyn Memory>>,
}

type Allocate<'a> = &'a dyn Fn(Layout) -> Result<Box<dyn Memory>>;

impl<D: Sink> Spare<D> {
    /// # Safety
    /// Each item is written before it is read.
    pub(crate) unsafe fn allocate(
        len: usize,
        device: DeviceId,
        allocate: Allocate,
    ) -> Result<Self> {
        let mut buffers = SpareBuffers { device, allocate, made: Vec::new() };
        // SAFETY: the caller reads nothing unwritten, and the view is dropped with its buffers.
        Ok(Self { view: unsafe { D::spare(&mut buffers, len)? }, _buffers: buffers.made })
    }
}

impl<D: Sink> Deref for Spare<D> {
    type Target = D::Spare;

    #[inline]
    fn deref(&self) -> &D::Spare {
        &self.view
    }
}

pub struct SpareBuffers<'a> {
    device: DeviceId,
    allocate: Allocate<'a>,
    made: Vec<Box<dyn Memory>>,
}

impl SpareBuffers<'_> {
    /// # Safety
    /// Each item is written before it is read, and the slice is not used after `made` is dropped.
    pub(super) unsafe fn add<'a, T: Element, S>(
        &mut self,
        len: usize,
    ) -> Result<SliceMut<'a, T, S>> {
        let layout = array_layout::<T>(len, self.device)?;
        let memory: *const dyn Memory = &**self.made.push_mut((self.allocate)(layout)?);
        // SAFETY: the memory is new, outlives the slice, and does not move with its box.
        Ok(unsafe { SliceMut::new(Span::within(&*memory, (*memory).address(), layout.size())) })
    }
}
