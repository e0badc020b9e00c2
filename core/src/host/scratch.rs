use std::alloc::Layout;
use std::cell::Cell;

use crate::Result;
use crate::backend::{Contents, DeviceId, Memory};
use crate::memory::{HostMemory, array_layout};

const CACHE_LINE: usize = 64;
const MOST_BYTES_KEPT: usize = 1 << 20;

thread_local! {
    /// A thread keeps its last scratch, which spares short calls page faults and cache misses.
    static KEPT: Cell<Option<(Layout, Box<dyn Memory>)>> = const { Cell::new(None) };
}

/// Room for items of `T`, starting on a cache line.
pub struct Scratch<T> {
    block: Option<(Layout, Box<dyn Memory>)>,
    start: *mut T,
}

impl<T> Scratch<T> {
    pub fn new(len: usize) -> Result<Self> {
        let layout = array_layout::<T>(len, DeviceId::HOST)?;
        let layout = layout.align_to(CACHE_LINE).unwrap_or(layout);
        let block = match KEPT.try_with(Cell::take).ok().flatten() {
            Some(kept) if kept.0.size() >= layout.size() && kept.0.align() >= layout.align() => {
                kept
            }
            _ => (layout, HostMemory::allocate(layout, Contents::Any)?),
        };
        Ok(Self { start: block.1.address().cast(), block: Some(block) })
    }

    pub fn at(&self, index: usize) -> *mut T {
        self.start.wrapping_add(index)
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        let block = self.block.take().filter(|(layout, _)| layout.size() <= MOST_BYTES_KEPT);
        // While a thread is ending there is nowhere to keep it, and it is freed.
        let _ = KEPT.try_with(|kept| kept.set(block));
    }
}
