//! How much memory `Par` asks for.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::Result;
use impel_core::prelude::{ExecutionPolicy, Plus, ViewExt, counting, discard};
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

/// The only test in this program, since it counts what every thread asks for.
#[test]
fn scans_reductions_and_selections_take_under_one_percent() -> Result<()> {
    const LEN: usize = 1 << 26;
    let par =
        Par::in_pool(Arc::new(rayon::ThreadPoolBuilder::new().num_threads(16).build().unwrap()));
    let (items, even) = (counting(0..LEN as u32), |item: u32| item.is_multiple_of(2));
    let calls: [&dyn Fn() -> Result<()>; 7] = [
        &|| par.inclusive_scan(items, discard(), Plus),
        &|| par.reduce(items, 0, Plus).map(drop),
        &|| par.exclusive_scan_by_key(items, items, discard(), 0, Plus),
        &|| par.reduce_by_key(items, items, discard(), discard(), Plus).map(drop),
        &|| par.segmented_inclusive_scan(items, items.step_by(4), discard(), Plus),
        &|| par.copy_if(items, discard(), even).map(drop),
        &|| par.set_union(items.slice(..LEN / 2), items.step_by(2), discard()).map(drop),
    ];
    for (number, call) in calls.into_iter().enumerate() {
        let before = ASKED.load(Relaxed);
        call()?;
        let asked = ASKED.load(Relaxed) - before;
        assert!((1..4 * LEN / 100).contains(&asked), "call {number} takes {asked} bytes");
    }
    Ok(())
}
