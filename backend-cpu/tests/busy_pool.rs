//! What `Par` leaves with a pool whose threads are all busy.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};

use impel_core::prelude::{ExecutionPolicy, Plus, counting};
use impel_cpu::Par;

struct Counting;

static LIVE: AtomicIsize = AtomicIsize::new(0);

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(ptr, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The only test in this program, since it counts what every thread holds.
#[test]
fn calls_that_nobody_helps_leave_no_memory_behind() {
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    let together = Barrier::new(2);
    let growths = pool.broadcast(|_| {
        let mut data = vec![0; 70_000];
        together.wait();
        let before = LIVE.load(Relaxed);
        for _ in 0..1000 {
            Par::new().copy(counting(0..70_000u32), &mut data).unwrap();
            Par::in_pool(Arc::clone(&pool)).reduce(&data, 0, Plus).unwrap();
        }
        together.wait();
        let growth = LIVE.load(Relaxed) - before;
        together.wait();
        growth
    });
    assert!(growths.iter().all(|&bytes| bytes < 100_000), "{growths:?}");
}
