//! A call is never left to its caller alone while its pool has a thread to spare.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use impel_core::Result;
use impel_core::prelude::*;
use impel_cpu::Par;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// So many bytes are shared at once, in a batch or not.
const LONG: usize = 1 << 20;

fn pool_of_two() -> Arc<ThreadPool> {
    Arc::new(ThreadPoolBuilder::new().num_threads(2).build().unwrap())
}

/// Fails, where a barrier would hang.
fn await_count(count: &AtomicUsize, least: usize) {
    let start = Instant::now();
    while count.load(Relaxed) < least {
        assert!(start.elapsed() < Duration::from_secs(30), "the other thread never came");
        std::thread::yield_now();
    }
}

/// A call whose first task and last task wait for each other, so that it needs two threads.
/// The first of them to start runs `before`, and both end with `after`.
fn call_for_two(
    par: &Par,
    len: usize,
    before: &(dyn Fn() + Sync),
    after: &(dyn Fn() + Sync),
) -> Result<()> {
    let started = AtomicUsize::new(0);
    par.for_each(counting(0..len), |at: usize| {
        if at == 0 || at == len - 1 {
            if started.fetch_add(1, Relaxed) == 0 {
                before();
            }
            await_count(&started, 2);
            after();
        }
    })
}

fn other_call(par: &Par) {
    par.fill(&mut vec![0u8; LONG], 1).unwrap();
}

#[test]
fn a_batch_is_helped_after_any_pause_and_then_lets_its_helpers_go() -> Result<()> {
    let pool = pool_of_two();
    Par::in_pool(Arc::clone(&pool)).batch(|par| {
        // The pauses lie on both sides of the 200 µs after which a helper leaves.
        (190_000..210_000).step_by(10).map(Duration::from_nanos).try_for_each(|pause| {
            call_for_two(par, 2048, &|| (), &|| ())?;
            let start = Instant::now();
            while start.elapsed() < pause {}
            Ok::<(), impel_core::Error>(())
        })
    })?;
    assert_eq!(pool.broadcast(|_| ()).len(), 2);
    Ok(())
}

#[test]
fn an_operator_that_makes_a_call_takes_no_helper_from_its_own() -> Result<()> {
    let pool = pool_of_two();
    let check = |par: &Par| {
        // No thread of the pool can answer the outer call until the inner one has ended.
        let gate = Arc::new(Barrier::new(3));
        let held = Arc::clone(&gate);
        pool.spawn_broadcast(move |_| (0..2).for_each(|_| _ = held.wait()));
        gate.wait();
        call_for_two(par, LONG, &|| (other_call(par), _ = gate.wait()).0, &|| ())
    };
    let par = Par::in_pool(Arc::clone(&pool));
    check(&par).and_then(|()| par.batch(check))
}

#[test]
fn calls_that_begin_while_a_batch_is_busy_are_all_helped() -> Result<()> {
    Par::in_pool(pool_of_two()).batch(|par| {
        // Only from the second round on is the helper one of the batch's.
        (0..10).try_for_each(|_| {
            let released = AtomicUsize::new(0);
            let release = || (other_call(par), released.store(1, Relaxed)).0;
            call_for_two(par, 2048, &|| (), &|| match rayon::current_thread_index() {
                Some(_) => await_count(&released, 1),
                None => call_for_two(par, 2048, &release, &|| ()).unwrap(),
            })
        })
    })
}
