//! Working memory for the length of one call.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;

use super::{Block, LINE_BYTES, array_layout};
use crate::system::DeviceId;
use crate::{Host, Result, SharedResource};

const MAX_BYTES_KEPT: usize = 1 << 20;

thread_local! {
    /// A thread keeps its last scratch from the global allocator, which spares short calls page
    /// faults and cache misses.
    static KEPT: Cell<Option<Block<Host>>> = const { Cell::new(None) };
}

/// One thread's room for items of `T`, starting on a cache line.
pub struct Scratch<T> {
    block: Option<Block<Host>>,
    start: *mut T,
    is_worth_keeping: bool,
}

impl<T> Scratch<T> {
    pub fn new(resource: &SharedResource<Host>, len: usize) -> Result<Self> {
        let layout = array_layout::<T>(len, DeviceId::HOST)?;
        let layout = layout.align_to(LINE_BYTES).unwrap_or(layout);
        let is_worth_keeping = resource.is_global() && layout.size() <= MAX_BYTES_KEPT;
        let kept = is_worth_keeping.then(|| KEPT.try_with(Cell::take).ok()?).flatten();
        let block = match kept {
            Some(kept) if kept.holds(layout) => kept,
            _ => Block::new(resource, DeviceId::HOST, layout)?,
        };
        Ok(Self { start: block.address().cast(), block: Some(block), is_worth_keeping })
    }

    pub fn at(&self, index: usize) -> *mut T {
        self.start.wrapping_add(index)
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        if self.is_worth_keeping {
            // While a thread is ending there is nowhere to keep it, and it is freed.
            let _ = KEPT.try_with(|kept| kept.set(self.block.take()));
        }
    }
}

/// Default items that threads share. They are never dropped, so they should own nothing.
pub struct Table<T> {
    block: Block<Host>,
    len: usize,
    items: PhantomData<T>,
}

impl<T: Default> Table<T> {
    pub fn new(resource: &SharedResource<Host>, len: usize) -> Result<Self> {
        let block = Block::new(resource, DeviceId::HOST, array_layout::<T>(len, DeviceId::HOST)?)?;
        for index in 0..len {
            // SAFETY: the block has room for `len` items.
            unsafe { block.address().cast::<T>().add(index).write(T::default()) };
        }
        Ok(Self { block, len, items: PhantomData })
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `new` wrote every item.
        unsafe { std::slice::from_raw_parts(self.block.address().cast(), self.len) }
    }
}
