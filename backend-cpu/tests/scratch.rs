//! How much memory `Par` asks for.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use impel_core::prelude::{ExecutionPolicy, Plus, constant, discard};
use impel_cpu::Par;

struct Counting;

static ASKED: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ASKED.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(ptr, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn scan_and_reduce_take_under_one_percent_together() -> impel_core::Result<()> {
    const LEN: usize = 1 << 26;
    let par =
        Par::in_pool(Arc::new(rayon::ThreadPoolBuilder::new().num_threads(16).build().unwrap()));
    let before = ASKED.load(Relaxed);
    par.inclusive_scan(constant(1u32, LEN), discard(), Plus)?;
    assert_eq!(par.reduce(constant(1u32, LEN), 0, Plus)?, LEN as u32);
    let asked = ASKED.load(Relaxed) - before;
    assert!((1..4 * LEN / 100).contains(&asked), "{asked} bytes");
    Ok(())
}
