//! `Par` under pools of every size, inside rayon, and with operators that misbehave.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use impel_backend_tests::mix;
use impel_core::prelude::*;
use impel_core::{Error, Result};
use impel_cpu::Par;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const LEN: usize = 300_007;

fn pool(threads: usize) -> Arc<ThreadPool> {
    Arc::new(ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
}

/// Scans ones in place, where a tile that is skipped or done twice would show.
fn assert_counts(par: &Par, add: impl Fn(u32, u32) -> u32 + Sync) -> Result<()> {
    let mut data = vec![1; LEN];
    par.inclusive_scan_in_place(&mut data, add)?;
    assert!(data.into_iter().eq(1..=LEN as u32));
    Ok(())
}

#[test]
fn every_pool_gives_the_same_bits() -> Result<()> {
    let items = Vec::from_iter(
        [1e16, 1.0, -1e16, 1.0]
            .repeat(250_000)
            .into_iter()
            .zip(0..)
            .map(|(x, i)| x + f64::from(i) / 7.0),
    );
    let mut expected = vec![0.0; items.len()];
    Seq.inclusive_scan(&items, &mut expected, Plus)?;
    for threads in [1, 2, 3, 16, 128] {
        let (par, mut found) = (Par::in_pool(pool(threads)), vec![0.0; items.len()]);
        par.inclusive_scan(&items, &mut found, Plus)?;
        assert!(
            found.iter().zip(&expected).all(|(a, b)| a.to_bits() == b.to_bits()),
            "{threads} threads"
        );
        assert_eq!(par.reduce_unseeded(&items, Plus)?, expected.last().copied());
    }
    Ok(())
}

#[test]
fn every_pool_shows_the_operator_only_real_items() -> Result<()> {
    let join = |left: (u32, u32), right: (u32, u32)| {
        assert!(left.0 < left.1 && left.1 == right.0 && right.0 < right.1);
        (left.0, right.1)
    };
    for threads in [1, 3, 128] {
        for len in [1537, 10_000, LEN as u32] {
            let spans = counting(1..len + 1).map(|i| (i, i + 1));
            Par::in_pool(pool(threads)).inclusive_scan(spans, discard(), join)?;
            assert_eq!(
                Par::in_pool(pool(threads)).reduce_unseeded(spans, join)?,
                Some((1, len + 1))
            );
        }
    }
    Ok(())
}

/// A slow operator, which stays slow until a second thread has called it.
#[derive(Default)]
struct Company {
    is_joined: AtomicBool,
}

impl Company {
    fn await_briefly<T>(&self, item: T) -> T {
        if rayon::current_thread_index().is_some() {
            self.is_joined.store(true, Relaxed);
        } else if !self.is_joined.load(Relaxed) {
            std::thread::sleep(Duration::from_millis(20));
        }
        item
    }
}

const SHORT: u64 = 301;

/// Passes items through the given function, and works in place on `0..SHORT`.
type SlowCall<'a> = &'a dyn Fn(&Par, &(dyn Fn(u64) -> u64 + Sync), &mut [u64]) -> Result<()>;

/// Each call must reach a second thread, and give what it gives on one.
fn assert_shared(calls: &[SlowCall]) -> Result<()> {
    let (alone, par) = (Par::in_pool(pool(1)), Par::in_pool(pool(3)));
    for (number, call) in calls.iter().enumerate() {
        let (company, mut found) = (Company::default(), Vec::from_iter(0..SHORT));
        let mut expected = found.clone();
        call(&alone, &|item| item, &mut expected)?;
        call(&par, &|item| company.await_briefly(item), &mut found)?;
        assert!(company.is_joined.into_inner(), "call {number} stays on one thread");
        assert_eq!(found, expected, "call {number}");
    }
    Ok(())
}

/// Its result shows the grouping.
fn tangle(a: u64, b: u64) -> u64 {
    a.rotate_left(7).wrapping_mul(31).wrapping_add(b)
}

#[test]
fn a_short_input_with_a_slow_operator_is_shared() -> Result<()> {
    let all = counting(0..SHORT);
    assert_shared(&[
        &|par, slow, out| par.transform_in_place(out, |item| slow(item) + 1),
        &|par, slow, out| par.scatter(all.map(slow), all.rev(), out),
        &|par, slow, out| par.reduce(all.map(slow), 5, tangle).map(|total| out[0] = total),
        &|par, slow, out| par.exclusive_scan(all.map(slow), out, 5, tangle),
        &|par, slow, out| par.copy_if(all, out, |item| slow(item) % 3 == 1).map(drop),
        &|par, slow, out| par.partition(out, |item| slow(item) % 3 == 1).map(drop),
    ])
}

#[test]
fn short_runs_and_segments_with_a_slow_operator_are_shared() -> Result<()> {
    let (all, offsets) = (counting(0..SHORT), &[3, 3, 40, 41, 64, 96, 290]);
    let (keys, places) = (all.map(|item| item / 70), all.map(|item| item % 3));
    assert_shared(&[
        &|par, slow, out| par.inclusive_scan_by_key(keys, all, out, |a, b| tangle(slow(a), b)),
        &|par, slow, out| par.exclusive_scan_by_key(keys, all, out, 5, |a, b| tangle(slow(a), b)),
        &|par, slow, out| {
            par.reduce_by_key(keys, all, discard(), out, |a, b| tangle(slow(a), b)).map(drop)
        },
        &|par, slow, out| {
            par.run_length_encode_by(keys, discard(), out, |a, b| slow(a) == b).map(drop)
        },
        &|par, slow, out| par.segmented_inclusive_scan(all.map(slow), offsets, out, tangle),
        &|par, slow, out| {
            par.segmented_reduce(all, offsets, &mut out[..6], 5, |a, b| tangle(slow(a), b))
        },
        &|par, slow, out| par.scatter_reduce(all, places, &mut out[..3], |a, b| tangle(slow(a), b)),
        &|par, slow, out| par.histogram_even(places.map(slow), &mut out[..3], 0..3),
    ])
}

#[test]
fn a_short_input_with_a_slow_comparator_is_shared() -> Result<()> {
    let (a, b) = (counting(0..200u64), counting(0..SHORT - 200).map(|item| 3 * item));
    assert_shared(&[
        &|par, slow, out| par.merge_by(a, b, out, |x, y| slow(x) / 7 < y / 7),
        &|par, slow, out| par.set_union_by(a, b, out, |x, y| slow(x) / 7 < y / 7).map(drop),
        &|par, slow, out| par.sort_by(out, |x, y| slow(x) % 7 < y % 7),
        &|par, slow, out| par.segmented_sort_by(out, &[3, 4, 30, 290], |x, y| slow(x) % 7 < y % 7),
    ])
}

/// The trial starts where the segments do, which here is at either side of the end of a tile.
#[test]
fn a_trial_keeps_within_each_segment() -> Result<()> {
    let (par, items) = (Par::in_pool(pool(3)), counting(0..5000u64));
    for first in [0, 4090, 4096] {
        let offsets = counting(0..100u64).map(move |segment| first + 3 * segment);
        let segment_of = |item: u64| item.checked_sub(first).expect("it is covered") / 3;
        let within = |a: u64, b: u64| assert_eq!(segment_of(a), segment_of(b));
        par.segmented_inclusive_scan(items, offsets, discard(), |a, b| (within(a, b), b).1)?;
        par.segmented_sort_by(&mut Vec::from_iter(0..5000), offsets, |a, b| {
            (within(a, b), a > b).1
        })?;
    }
    Ok(())
}

#[test]
fn an_operator_that_turns_slow_is_shared() -> Result<()> {
    let (company, mut data) = (Company::default(), Vec::from_iter(0..60_000u64));
    Par::in_pool(pool(3)).transform_in_place(&mut data, |item: u64| {
        1 + if item > 20_000 && item.is_multiple_of(200) {
            company.await_briefly(item)
        } else {
            item
        }
    })?;
    assert!(company.is_joined.into_inner() && data.into_iter().eq(1..=60_000));
    Ok(())
}

#[test]
fn a_stalled_tile_is_finished_after_the_join() -> Result<()> {
    let has_stalled = AtomicBool::new(false);
    assert_counts(&Par::in_pool(pool(4)), |a, b| {
        stall_once(&has_stalled);
        a + b
    })
}

#[test]
fn a_busy_pool_holds_nothing_up() -> Result<()> {
    let (pool, release) = (pool(2), Arc::new(Barrier::new(3)));
    let blocked = Arc::clone(&release);
    pool.spawn_broadcast(move |_| _ = blocked.wait());
    assert_counts(&Par::in_pool(pool), |a, b| a + b)?;
    release.wait();
    Ok(())
}

#[test]
fn calls_and_operators_may_nest_in_rayon() -> Result<()> {
    let add_by_rayon = |a: u32, b: u32| if a == 64 { [a, b].par_iter().sum() } else { a + b };
    for threads in [1, 4] {
        pool(threads).install(|| {
            (0..8).into_par_iter().try_for_each(|_| assert_counts(&Par::new(), add_by_rayon))
        })?;
    }
    Ok(())
}

/// Two threads that wrote such a place could each leave a part, which a test would rarely see.
#[test]
fn a_scatter_writes_a_wide_place_once() -> Result<()> {
    let (writes, mut places) = (AtomicUsize::new(0), [[0; 9]; 7]);
    let counted = places.map_output(|at: usize| {
        writes.fetch_add(1, Relaxed);
        [at % 7; 9]
    });
    let sources = counting(0..100_000usize);
    Par::in_pool(pool(4)).scatter(sources, sources.map(|at| at % 7), counted)?;
    assert_eq!((writes.into_inner(), places), (7, std::array::from_fn(|place| [place; 9])));
    Ok(())
}

#[test]
fn a_panic_reaches_the_caller() -> Result<()> {
    let par = Par::in_pool(pool(4));
    for at in [0, LEN / 2, LEN - 1] {
        let stop = |i| if i == at { resume_unwind(Box::new(at)) } else { i };
        let (all, items) = (counting(0..LEN), counting(0..LEN).map(stop));
        let calls: [&dyn Fn() -> Result<()>; 12] = [
            &|| par.inclusive_scan(items, discard(), Plus),
            &|| par.inclusive_scan(all, discard().map_output(stop), Max),
            &|| par.inclusive_scan(all, discard(), |a, b| stop(a).max(stop(b))),
            &|| par.reduce(items, 0, Plus).map(drop),
            &|| par.collect(items).map(drop),
            &|| par.transform_in_place(&mut Vec::from_iter(0..LEN), stop),
            &|| par.scatter(all, items, &mut vec![0; LEN]),
            &|| par.scatter_reduce(all, items, &mut vec![0; LEN], Plus),
            &|| par.copy_if(all, discard(), |i| stop(i) > 9).map(drop),
            &|| par.remove_if(&mut Vec::from_iter(0..LEN), |i| stop(i) > 9).map(drop),
            &|| par.reduce_by_key(items, all, discard(), discard(), Plus).map(drop),
            &|| par.segmented_reduce(items, &[0, 9, LEN], discard(), 0, Plus),
        ];
        for call in calls {
            let panic = catch_unwind(AssertUnwindSafe(call)).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&at));
        }
    }
    assert_counts(&par, |a, b| a + b)
}

#[test]
fn an_impure_closure_stays_within_its_output() -> Result<()> {
    const GUARD: (u64, u64) = (1, 2);
    let (par, calls) = (Par::in_pool(pool(4)), AtomicU64::new(0));
    let noise = || calls.fetch_add(1, Relaxed).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 20;
    let twins = || [noise(); 2].into();
    let (items, mut guarded) = (counting(0..LEN).map(|_| twins()), vec![(0, 0); LEN + 2]);
    (guarded[0], guarded[LEN + 1]) = (GUARD, GUARD);

    let out = &mut guarded[1..=LEN];
    par.inclusive_scan(items, &mut *out, |_, _| twins())?;
    par.exclusive_scan_in_place(&mut *out, (0, 0), |_, _| twins())?;
    par.scatter(items, counting(0..LEN).map(|_| noise() % LEN as u64), &mut *out)?;
    let wild = counting(0..LEN).map(|_| noise() % (LEN as u64 + 2));
    for _ in 0..4 {
        for outcome in
            [par.scatter(items, wild, &mut *out), par.copy(gather(items, wild), &mut *out)]
        {
            assert!(matches!(outcome, Ok(()) | Err(Error::IndexOutOfRange { len: LEN, .. })));
        }
    }
    assert!(out.iter().all(|(a, b)| a == b), "an item was torn");
    assert_eq!([guarded[0], guarded[LEN + 1]], [GUARD; 2]);
    Ok(())
}

/// Stalls once, so that some tiles are swept up twice.
fn stall_once(has_stalled: &AtomicBool) {
    if !has_stalled.load(Relaxed) && !has_stalled.swap(true, Relaxed) {
        std::thread::sleep(Duration::from_millis(150));
    }
}

#[test]
fn selections_and_runs_are_finished_after_a_stall() -> Result<()> {
    let (par, stalls) = (Par::in_pool(pool(4)), [(); 2].map(|()| AtomicBool::new(false)));
    let slow = |stall| counting(0..LEN).map(move |i| (stall_once(stall), i).1);
    let (mut kept, mut counts) = (vec![0; LEN / 3 + 1], vec![0u32; LEN / 7 + 1]);
    par.copy_if(slow(&stalls[0]), &mut kept, |i| i % 3 == 0)?;
    assert!(kept.into_iter().eq((0..LEN).step_by(3)));
    par.run_length_encode(slow(&stalls[1]).map(|i| i / 7), discard(), &mut counts)?;
    assert_eq!((counts.pop(), counts), (Some(LEN as u32 % 7), vec![7; LEN / 7]));
    Ok(())
}

/// The stall outlasts the others' patience, so they leave the tiles that they have read to the caller.
#[test]
fn selections_in_place_are_finished_after_a_stall() -> Result<()> {
    let (par, stalls) = (Par::in_pool(pool(4)), [(); 2].map(|()| AtomicBool::new(false)));
    let slow = |stall, item: usize| (item == LEN / 2).then(|| stall_once(stall));
    let (mut thirds, mut data) =
        (Vec::from_iter((0..LEN).map(|i| i - i % 3)), Vec::from_iter(0..LEN));
    let kept = par.unique_by(&mut thirds, |a, b| (slow(&stalls[0], b), a == b).1)?;
    assert!(thirds[..kept].iter().copied().eq((0..LEN).step_by(3)));
    par.partition(&mut data, |i| (slow(&stalls[1], i), i % 2 == 0).1)?;
    assert!(data.into_iter().eq((0..LEN).step_by(2).chain((1..LEN).step_by(2))));
    assert!(stalls.into_iter().all(AtomicBool::into_inner));
    Ok(())
}

#[test]
fn narrow_items_are_packed_in_order() -> Result<()> {
    fn check<T: Element + PartialEq>(from_bits: fn(u64) -> T, keep: fn(T) -> bool) -> Result<()> {
        for len in [63, 64, 65, 100_003] {
            let mut items = Vec::from_iter((0..len).map(mix).map(from_bits));
            let (yes, no): (Vec<T>, Vec<T>) = items.iter().partition(|&&item| keep(item));
            assert_eq!(Par::new().partition(&mut items, keep)?, yes.len());
            assert!(items == [yes, no].concat());
        }
        Ok(())
    }
    check(|bits| bits as u8, |item| item % 2 == 1).and(check(|bits| bits as i16, |item| item < 0))
}

#[test]
fn a_partition_that_touches_its_pages_first_is_whole() -> Result<()> {
    for len in [(1 << 20) - 1, 1 << 20] {
        let mut data = Vec::from_iter(0..len as u64);
        Par::in_pool(pool(3)).partition(&mut data, |item| item % 3 == 0)?;
        let (yes, no): (Vec<_>, Vec<_>) = (0..len as u64).partition(|item| item % 3 == 0);
        assert!(data == [yes, no].concat());
    }
    Ok(())
}

/// A batch of runs that are all single is copied, and one with a longer run, or a short output, is not.
#[test]
fn runs_of_one_item_are_their_own_totals() -> Result<()> {
    let par = Par::in_pool(pool(3));
    for pair_every in [100, 129, 8192, 8193, LEN] {
        let keys = Vec::from_iter((0..LEN).map(|at| (at - at / pair_every) as u32));
        let runs = keys.chunk_by(u32::eq).map(|run| (run[0], run.len() as u32));
        let (expected, mut found) = (runs.unzip(), (vec![0; LEN], vec![0; LEN]));
        let count = par.run_length_encode(&keys, &mut found.0, &mut found.1)?;
        assert!(expected == (found.0[..count].to_vec(), found.1[..count].to_vec()));

        found.1.fill(0);
        assert!(par.run_length_encode(&keys, &mut found.0, &mut found.1[..1000]).is_err());
        assert!(found.1[1000..].iter().all(|&count| count == 0));
    }
    Ok(())
}

#[test]
fn impure_flags_and_offsets_stay_within_their_outputs() -> Result<()> {
    const GUARD: usize = 7;
    let (par, calls, has_stalled) =
        (Par::in_pool(pool(4)), AtomicU64::new(0), AtomicBool::new(false));
    let noise = || {
        stall_once(&has_stalled);
        (calls.fetch_add(1, Relaxed).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize
    };
    let (items, coin) = (counting(100..100 + LEN), |_| noise() % 2 == 0);
    // The first readings, which the check and the trial of its cost get, are in order.
    let offsets = counting(0..1000).map(|i: usize| {
        if calls.load(Relaxed) < 2130 { (noise(), i * 300).1 } else { noise() % (2 * LEN) }
    });
    type Attempt<'a> = &'a dyn Fn(&mut [usize]) -> Result<()>;
    let attempts: [Attempt; 8] = [
        &|out| {
            par.partition_copy(items, out, discard().map_output(|i: usize| assert_item(i)), coin)
                .map(drop)
        },
        &|_| {
            par.filter(items, coin)
                .map(|kept| kept.as_slice().iter().for_each(|&i| _ = assert_item(i)))
        },
        &|out| par.partition(&mut *out, coin).and(par.unique_by(out, |_, _| coin(0))).map(drop),
        &|out| par.reduce_by_key_by(items, items, discard(), out, |_, _| coin(0), Max).map(drop),
        &|out| {
            let (a, b) = (items.slice(LEN / 2..), items.slice(..LEN / 2));
            par.set_difference_by(a, b, out.map_output(|i: usize| assert_item(i)), |_, _| coin(0))
                .map(drop)
        },
        &|out| par.segmented_inclusive_scan(items, offsets, out, Max),
        &|out| par.segmented_reduce(items, offsets, &mut out[..999], 0, Max),
        &|out| par.expand(offsets, out.map_output(|(segment, _): (usize, usize)| segment)),
    ];
    for attempt in attempts {
        let mut guarded = vec![GUARD; LEN + 2];
        calls.store(0, Relaxed);
        has_stalled.store(false, Relaxed);
        attempt(&mut guarded[1..=LEN])?;
        assert_eq!([guarded[0], guarded[LEN + 1]], [GUARD; 2]);
    }
    Ok(())
}

fn assert_item(item: usize) -> usize {
    assert!((100..100 + LEN).contains(&item), "{item} was never in the input");
    item
}

#[test]
fn outputs_too_large_for_the_cache_are_whole() -> Result<()> {
    const PIXELS: usize = 12_000_001;
    let pixel = |i: usize| [i as u8, (i >> 8) as u8, (i >> 16) as u8];
    let xor = |a: [u8; 3], b: [u8; 3]| [a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2]];
    let (mut copied, mut scanned) = (vec![[9; 3]; PIXELS + 2], vec![[9; 3]; PIXELS + 2]);
    Par::new().transform(counting(0..PIXELS), &mut copied[1..=PIXELS], pixel)?;
    Par::new().exclusive_scan(&copied[1..=PIXELS], &mut scanned[1..=PIXELS], [0; 3], xor)?;

    let guarded = |items: &mut dyn Iterator<Item = [u8; 3]>| {
        Vec::from_iter([[9; 3]].into_iter().chain(items).chain([[9; 3]]))
    };
    assert!(copied == guarded(&mut (0..PIXELS).map(pixel)));
    assert!(
        scanned
            == guarded(
                &mut (0..PIXELS).scan([0; 3], |so_far, i| Some(std::mem::replace(
                    so_far,
                    xor(*so_far, pixel(i))
                )))
            )
    );
    Ok(())
}
