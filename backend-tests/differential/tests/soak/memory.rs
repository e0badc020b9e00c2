//! Measures what the process holds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::{ExecutionPolicy, MemoryResource};

struct Counting(AtomicUsize);

#[global_allocator]
static HEAP: Counting = Counting(AtomicUsize::new(0));

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(address, layout) }
    }
}

/// Each is in KiB.
#[derive(Debug)]
pub struct Held {
    heap: usize,
    /// What the policy's pool has taken, if it has one.
    pool: usize,
    /// It includes the driver's objects. Only Linux tells it.
    resident: usize,
}

impl Held {
    pub fn by(exec: &impl ExecutionPolicy) -> Self {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let resident = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
        Self {
            heap: HEAP.0.load(Relaxed) >> 10,
            pool: exec.resource().usage().map_or(0, |it| it.reserved >> 10),
            resident: resident.unwrap_or(0),
        }
    }

    pub fn is_near(&self, earlier: &Self) -> bool {
        self.heap <= earlier.heap + 512
            && self.pool <= earlier.pool + (8 << 10)
            && self.resident <= earlier.resident + (32 << 10)
    }
}
