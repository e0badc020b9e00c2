//! Containers in a backend's memory.

use super::Backend;
use crate::memory::Contents;
use crate::view::{Sink, Spare};
use crate::{Element, Result, System, Vector};

impl<T: Element, S: System> Vector<T, S> {
    pub(crate) fn zeroed(backend: &impl Backend<System = S>, len: usize) -> Result<Self> {
        let allocate = |layout| backend.allocate(layout, Contents::Zeroed);
        // SAFETY: a backend allocates in its system, and the memory is zeroed.
        unsafe { Self::allocate(len, backend.device(), &allocate) }
    }

    /// # Safety
    /// The caller writes every item before any is read.
    pub(crate) unsafe fn unwritten(backend: &impl Backend<System = S>, len: usize) -> Result<Self> {
        let allocate = |layout| backend.allocate(layout, Contents::Any);
        // SAFETY: a backend allocates in its system, and the caller writes the items.
        unsafe { Self::allocate(len, backend.device(), &allocate) }
    }
}

impl<D: Sink> Spare<D> {
    /// Allocates for `len` items, from the backend's resource.
    ///
    /// # Safety
    /// Each item is written before it is read.
    pub unsafe fn new(backend: &impl Backend, len: usize) -> Result<Self> {
        let allocate = |layout| backend.allocate(layout, Contents::Any);
        // SAFETY: the caller reads nothing unwritten.
        unsafe { Self::allocate(len, backend.device(), &allocate) }
    }
}
