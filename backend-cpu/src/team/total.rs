use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};

/// A tile's total, which one thread publishes and others wait for. Unlike a `OnceLock` it has a
/// cache line to itself and is set by plain stores, so waiting threads do not hold up the writer.
#[repr(align(64))]
pub struct Total<T> {
    value: UnsafeCell<MaybeUninit<T>>,
    is_published: AtomicBool,
}

// SAFETY: the value is written once, before the flag lets anyone read it.
unsafe impl<T: Send + Sync> Sync for Total<T> {}

impl<T> Default for Total<T> {
    fn default() -> Self {
        Self { value: UnsafeCell::new(MaybeUninit::uninit()), is_published: AtomicBool::new(false) }
    }
}

impl<T: Copy> Total<T> {
    /// # Safety
    /// It is called only once.
    pub unsafe fn publish(&self, value: T) {
        // SAFETY: nothing reads the value until the flag is set.
        unsafe { self.value.get().write(MaybeUninit::new(value)) };
        self.is_published.store(true, Ordering::Release);
    }

    /// The value, if it is published within this many spins.
    pub fn wait(&self, mut spins: usize) -> Option<T> {
        while !self.is_published.load(Ordering::Acquire) {
            spins = spins.checked_sub(1)?;
            std::hint::spin_loop();
        }
        // SAFETY: it was written before the flag was set, and is never written again.
        Some(unsafe { self.value.get().read().assume_init() })
    }
}
