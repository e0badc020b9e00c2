use std::alloc::Layout;
use std::marker::PhantomData;

use impel_core::backend::{Backend, Contents, Memory};
use impel_core::kernel::Argument;
use impel_core::view::SliceMut;
use impel_core::{Element, Error, Ptr, Result};

use crate::{Cuda, CudaPar};

/// Room for items that one kernel hands to the next. Unlike a vector, it takes no launch to zero.
pub struct Scratch<T> {
    memory: Box<dyn Memory>,
    len: usize,
    item: PhantomData<T>,
}

impl<T: Element> Scratch<T> {
    pub fn new(gpu: &CudaPar, len: usize) -> Result<Self> {
        let layout = Layout::array::<T>(len).map_err(|_| Error::TooLong)?;
        Ok(Self { memory: gpu.allocate(layout, Contents::Any)?, len, item: PhantomData })
    }

    /// # Safety
    /// Only kernels use it, and no result depends on an item that none has written.
    pub unsafe fn items(&self) -> SliceMut<'_, T, Cuda> {
        // SAFETY: the memory has room for so many, and the host reads none.
        unsafe { Ptr::within(&*self.memory, self.memory.address().cast()).as_mut_slice(self.len) }
    }

    /// # Safety
    /// As for [`items`](Self::items).
    pub unsafe fn argument(&self) -> Argument<'_> {
        // SAFETY: our caller keeps the same contract.
        Argument::buffer(unsafe { self.items() })
    }
}
