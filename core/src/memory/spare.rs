use std::ops::Deref;

use super::{Contents, Memory, Span, array_layout};
use crate::backend::{Backend, Sink};
use crate::view::SliceMut;
use crate::{Element, Result};

/// Unwritten scratch for the items of `D`. It has a buffer for each of `D`'s, so a zip's takes no
/// padding.
pub struct Spare<D: Sink> {
    view: D::Spare,
    _buffers: SpareBuffers,
}

impl<D: Sink> Spare<D> {
    /// # Safety
    /// Each item is written before it is read.
    pub unsafe fn new(backend: &impl Backend, len: usize) -> Result<Self> {
        let mut buffers = SpareBuffers(Vec::new());
        // SAFETY: the caller's promise, and the view is dropped with its buffers.
        Ok(Self { view: unsafe { D::spare(&mut buffers, backend, len)? }, _buffers: buffers })
    }
}

impl<D: Sink> Deref for Spare<D> {
    type Target = D::Spare;

    #[inline]
    fn deref(&self) -> &D::Spare {
        &self.view
    }
}

pub struct SpareBuffers(Vec<Box<dyn Memory>>);

impl SpareBuffers {
    /// # Safety
    /// Each item is written before it is read, and the slice is not used after `self` is dropped.
    pub(crate) unsafe fn add<'a, T: Element, S>(
        &mut self,
        backend: &impl Backend,
        len: usize,
    ) -> Result<SliceMut<'a, T, S>> {
        let layout = array_layout::<T>(len, backend.device())?;
        let memory: *const dyn Memory =
            &**self.0.push_mut(backend.allocate(layout, Contents::Any)?);
        // SAFETY: the caller's promise; a box's contents do not move.
        Ok(unsafe { SliceMut::new(Span::within(&*memory, (*memory).address(), layout.size())) })
    }
}
