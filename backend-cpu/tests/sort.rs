//! Sorts under pools of every size, within their scratch, and with operators that misbehave.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use impel_backend_tests::mix;
use impel_core::prelude::*;
use impel_core::{LimitedResource, Ordered, Result};
use impel_cpu::Par;

fn par(threads: usize) -> Par {
    Par::in_pool(Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()))
}

/// The keys are so skewed that buckets split again and again. A zip of them with a byte would take
/// 16 bytes an item as tuples, and has only its own 9 and a tenth.
#[test]
fn every_pool_sorts_alike_within_a_copy_and_a_tenth() -> Result<()> {
    for (threads, len) in
        [(1, 5000), (1, 300_007), (2, 16_400), (3, 300_007), (16, 300_007), (100, 700_001)]
    {
        let pairs = Vec::from_iter((0..len).map(|at| (mix(at) >> (mix(!at >> 1) >> 58), at as u8)));
        let mut expected = pairs.clone();
        expected.sort_by_key(|&(key, _)| key);
        let par = par(threads);
        let par = par.with_resource(LimitedResource::bytes(par.resource(), pairs.len() * 99 / 10));
        type Call<'a> = &'a dyn Fn(&mut [u64], &mut [u8]) -> Result<()>;
        let calls: [Call; 3] = [
            &|keys, values| par.sort_by_key(keys, values),
            &|keys, values| par.sort_by_key_by(keys, values, |a: u64, b: u64| a < b),
            &|keys, values| par.segmented_sort_by_key(keys, values, &[0, 0, len]),
        ];
        for call in calls {
            let (mut keys, mut values): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
            call(&mut keys, &mut values)?;
            assert!(keys.into_iter().zip(values).eq(expected.iter().copied()), "{threads} threads");
        }
    }
    Ok(())
}

/// Sorts keys with their positions on one thread and on several, within a copy and a tenth.
fn check_keys<K: Ordered>(len: u32, key: &dyn Fn(u64) -> K) -> Result<()> {
    let keys = Vec::from_iter((0..len.into()).map(key));
    let mut expected = Vec::from_iter(0..len);
    expected.sort_by(|&a, &b| keys[a as usize].partial_cmp(&keys[b as usize]).unwrap());
    for par in [par(1), par(5)] {
        let bytes = keys.len() * (size_of::<K>() + 4) * 11 / 10;
        let par = par.with_resource(LimitedResource::bytes(par.resource(), bytes));
        let (mut sorted, mut positions) = (keys.clone(), Vec::from_iter(0..len));
        par.sort_by_key(&mut sorted, &mut positions)?;
        assert!(positions == expected && sorted.is_sorted(), "{len} keys");
    }
    Ok(())
}

/// The lengths lie on both sides of the short method's limits, for keys and positions of eight bytes.
#[test]
fn uneven_keys_are_cut_by_a_sample() -> Result<()> {
    let keys: [&dyn Fn(u64) -> f32; 5] = [
        &|at| f32::from_bits(mix(at) as u32 & 0xBFFF_FFFF),
        &|at| (mix(at) >> 40) as f32 / 16_777_216.0,
        &|at| (mix(at) % 5) as f32 - 2.0,
        // The sample most likely holds none of the few that differ.
        &|at| if at % 9999 == 7 { mix(at) as i32 as f32 } else { 1.5 },
        &|at| at as f32,
    ];
    let lengths = [32_767, 32_768, 262_143, 262_144];
    keys.into_iter()
        .try_for_each(|key| lengths.into_iter().try_for_each(|len| check_keys(len, key)))
}

#[test]
fn bits_that_never_vary_are_passed_over() -> Result<()> {
    let wide = |at: u64| u128::from(mix(2 * at)) << 64 | u128::from(mix(2 * at + 1));
    let letters = |at: u64| wide(at).to_le_bytes().map(|byte| b"ACGT"[usize::from(byte % 4)]);
    for len in [95, 96, 1023, 1024, 13_106, 13_107, 40_000, 140_000] {
        check_keys(len, &letters)?;
        for mask in [u128::MAX / 255, 1 << 127 | 1, 0xFFF << 58, u128::MAX << 3] {
            check_keys(len, &|at| (wide(at) & mask).to_be_bytes())?;
        }
    }
    Ok(())
}

#[test]
fn large_values_take_a_copy_and_a_tenth() -> Result<()> {
    const LEN: usize = 50_000;
    let par = Par::new().with_resource(LimitedResource::bytes(Seq.resource(), LEN * 44));
    let mut records = Vec::from_iter((0..LEN as u32).rev().map(|at| [at; 10]));
    par.sort_on(&mut records, |record: [u32; 10]| u64::from(record[3]))?;
    assert!(records.into_iter().eq((0..LEN as u32).map(|at| [at; 10])));

    // A pair of these takes 40 bytes as a tuple, and 33 where it lies.
    let par = par.with_resource(LimitedResource::bytes(Seq.resource(), LEN * 363 / 10));
    let (mut keys, mut values): (Vec<_>, Vec<_>) =
        (0..LEN as u64).map(|at| (mix(at) as u8, [mix(at); 4])).unzip();
    par.sort_by_key(&mut keys, &mut values)?;
    assert!(keys.is_sorted() && values.iter().map(|value| value[3] as u8).eq(keys));
    Ok(())
}

#[test]
fn impure_keys_comparators_and_offsets_lose_no_item() -> Result<()> {
    const LEN: u32 = 300_007;
    let calls = AtomicU64::new(0);
    let noise = || mix(calls.fetch_add(1, Relaxed));
    // The first readings, which the check and the trial of its cost get, are in order.
    let offsets = counting(0..1000).map(|at: u64| match calls.fetch_add(1, Relaxed) {
        ..2128 => at * 300,
        _ => noise() % u64::from(2 * LEN),
    });
    for par in [par(1), par(4)] {
        type Attempt<'a> = &'a dyn Fn(&mut [u32]) -> Result<()>;
        let attempts: [Attempt; 4] = [
            &|data| {
                par.sort_on(data, |item: u32| u64::from(item) << 20 ^ noise() >> (noise() >> 58))
            },
            &|data| par.sort_by(data, |_: u32, _: u32| noise() >> 63 == 1),
            &|data| par.segmented_sort(data.rev(), offsets),
            &|data| {
                par.merge_by(counting(0..9999), counting(9999..LEN), data, |_: u32, _: u32| {
                    noise() >> 63 == 1
                })
            },
        ];
        for attempt in attempts {
            let mut data = Vec::from_iter(0..LEN);
            calls.store(0, Relaxed);
            attempt(&mut data)?;
            data.sort_unstable();
            assert!(data.into_iter().eq(0..LEN));
        }
    }
    Ok(())
}

#[test]
fn a_panic_reaches_the_caller_at_any_stage() -> Result<()> {
    const LEN: u64 = 200_000;
    let par = par(4);
    for fuse in [0, LEN / 2, 3 * LEN / 2, 3 * LEN] {
        let (mut data, calls) = (Vec::from_iter((0..LEN).map(mix)), AtomicU64::new(0));
        let key = |item: u64| match calls.fetch_add(1, Relaxed) == fuse {
            true => std::panic::resume_unwind(Box::new(fuse)),
            false => item,
        };
        let panic = catch_unwind(AssertUnwindSafe(|| par.sort_on(&mut data, key))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&fuse));
        par.sort(&mut data)?;
        assert!(data.is_sorted());
    }
    Ok(())
}
