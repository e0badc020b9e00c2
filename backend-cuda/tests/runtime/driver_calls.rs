//! What calls ask of the driver, and what they spare it.

use impel_core::prelude::*;
use impel_core::{LimitedResource, Result};
use impel_cuda::cudarc_0_19::cudarc::driver::CudaContext;
use impel_cuda::cudarc_0_19::{self};
use impel_cuda::{CudaPar, PinnedVector, Stream};

use crate::emulator::{self, Counts, HOPPER, NEWER_THAN_NVRTC, count, count_launches};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        a_warm_loop_allocates_nothing,
        a_chain_on_one_stream_needs_no_wait_and_no_event,
        calls_of_several_steps_wait_once_or_never,
        short_calls_take_one_launch,
        a_second_stream_waits_once_and_only_on_the_gpu,
        each_of_many_writers_follows_only_the_last,
        vectors_forget_work_that_is_done,
        a_resource_keeps_its_scratch_on_each_stream,
        a_batch_replays_what_it_has_seen,
        reading_an_item_waits_once,
        only_large_pageable_copies_are_staged,
    ]
}

fn a_warm_loop_allocates_nothing() -> Result<()> {
    // Cases that run beside this one would take the blocks that it frees.
    let (gpu, stream) = (emulator::policy(NEWER_THAN_NVRTC)?, Stream::new(NEWER_THAN_NVRTC)?);
    let (mut data, mut pairs) = (gpu.vector::<u32>(50_000)?, gpu.vector::<(u32, u32)>(100)?);
    let mut round = || {
        gpu.on(&stream).inclusive_scan_in_place(&mut data, Plus)?;
        gpu.reduce(&gpu.vector::<u32>(3 << 20)?.slice(..9), 0, Plus)?;
        gpu.nosync().scatter(constant((1, 2), 100), counting(0..100u32), &mut pairs)
    };
    assert_ne!(count(&mut round)?.allocations, 0);
    assert_eq!(count(|| (0..3).try_for_each(|_| round()))?.allocations, 0);
    Ok(())
}

fn a_chain_on_one_stream_needs_no_wait_and_no_event() -> Result<()> {
    let gpu = emulator::policy(HOPPER)?.nosync();
    let (mut pinned, mut total) = (PinnedVector::new(&gpu, 1)?, gpu.vector::<u64>(1)?);
    let counts = count(|| {
        for _ in 0..3 {
            let mut steps =
                gpu.collect(counting(0..10_000).map(op!(|i: u64| (i + total[0]) % 7)))?;
            gpu.inclusive_scan_in_place(&mut steps, Plus)?;
            gpu.reduce_into(&steps, &mut total, 0, Max)?;
        }
        gpu.copy(&total, &mut pinned)
    })?;
    assert_eq!((counts.waits, counts.events), (0, 0));
    let expected = (0..3).fold(0, |total, _| (0..10_000).map(|i| (i + total) % 7).sum());
    assert_eq!(pinned.as_slice()?, [expected]);
    Ok(())
}

fn short_calls_take_one_launch() -> Result<()> {
    let gpu = emulator::policy(HOPPER)?;
    let (words, offsets) = (gpu.collect(counting(0..20_000u32))?, gpu.upload(&[0u16, 9, 99, 999])?);
    let (mut data, mut three) = (gpu.vector::<u32>(40_000)?, gpu.vector::<u32>(3)?);
    let launches = [
        count_launches(|| gpu.histogram_even(&words, &mut three, 0..4))?,
        count_launches(|| gpu.segmented_reduce(&words, &offsets, &mut three, 0, Plus))?,
        count_launches(|| gpu.merge(&words, &words, &mut data))?,
        count_launches(|| gpu.segmented_sort(&mut data, &offsets))?,
        count_launches(|| gpu.sort(data.slice_mut(..2000)))?,
    ];
    assert_eq!(launches, [1; 5]);
    Ok(())
}

fn calls_of_several_steps_wait_once_or_never() -> Result<()> {
    let gpu = emulator::policy(HOPPER)?;
    let (bytes, offsets, mut sums) =
        (gpu.upload(&[1u8, 2, 3])?, gpu.upload(&[0u8, 1, 3])?, gpu.vector::<u32>(2)?);
    for (gpu, waits) in [(gpu.nosync(), 0), (gpu.clone(), 1)] {
        assert_eq!(count(|| gpu.histogram_even(&bytes, &mut sums, 0..4))?.waits, waits);
        assert_eq!(
            count(|| gpu.segmented_reduce(counting(0..3), &offsets, &mut sums, 0, Plus))?.waits,
            waits
        );
        gpu.synchronize()?;
    }
    Ok(())
}

fn a_second_stream_waits_once_and_only_on_the_gpu() -> Result<()> {
    let first = emulator::policy(HOPPER)?.nosync();
    let second = first.on(Stream::new(HOPPER)?);
    let (table, mut sums) = (first.collect(counting(0..100u32))?, second.vector(3)?);
    let counts = count(|| {
        (0..3).try_for_each(|i| {
            first.reduce_into(&table, discard(), 0, Plus)?;
            second.reduce_into(&table, sums.slice_mut(i..=i), 0, Plus)
        })
    })?;
    assert_eq!((counts.waits, counts.events), (0, 1));
    assert_eq!(sums.to_vec()?, [4950; 3]);

    // Work that is known to be done needs no ordering.
    let ready = emulator::policy(HOPPER)?.collect(counting(0..100u32))?;
    assert_eq!(count(|| second.reduce_into(&ready, discard(), 0, Plus))?.events, 0);
    Ok(())
}

fn each_of_many_writers_follows_only_the_last() -> Result<()> {
    let gpu = emulator::policy(HOPPER)?;
    let new = |_| Ok(gpu.on(Stream::new(HOPPER)?).nosync());
    let (writers, mut data) =
        ((0..100).map(new).collect::<Result<Vec<_>>>()?, gpu.vector::<u32>(9)?);
    let mut add_one = |gpu: &CudaPar| gpu.transform_in_place(&mut data, op!(|x| x + 1));
    writers.iter().try_for_each(|gpu| add_one(gpu).and(gpu.synchronize()))?;
    assert_eq!(count(|| writers.iter().try_for_each(&mut add_one))?.events, 99);
    assert_eq!(data.to_vec()?, [200; 9]);
    Ok(())
}

fn vectors_forget_work_that_is_done() -> Result<()> {
    let gpu = emulator::policy(HOPPER)?;
    let (other, context) =
        (gpu.on(Stream::new(HOPPER)?).nosync(), CudaContext::new(HOPPER).unwrap());
    let mut table = other.collect(counting(0..100u32))?;
    assert_eq!(count(|| (0..5).try_for_each(|_| gpu.reduce(&table, 0, Plus).map(drop)))?.events, 1);

    let theirs = Vec::from_iter((0..20).map(|_| context.new_stream().unwrap()));
    for stream in &theirs {
        gpu.on(cudarc_0_19::stream(stream)?).nosync().reduce_into(&table, discard(), 0, Plus)?;
    }
    assert_eq!(count(|| table.set(0, 1))?.events, 0);
    assert!(theirs.iter().all(|stream| std::sync::Arc::strong_count(stream) == 1));
    Ok(())
}

fn a_resource_keeps_its_scratch_on_each_stream() -> Result<()> {
    let (gpu, stream) = (emulator::policy(HOPPER)?, Stream::new(HOPPER)?);
    let limited = gpu.with_resource(LimitedResource::bytes(gpu.resource(), 1 << 20)).nosync();
    let call = || limited.on(&stream).reduce_into(counting(0..100u32), discard(), 0, Plus);
    call()?;
    assert_eq!(count(|| call().and(call()))?, Counts::default());
    Ok(())
}

fn a_batch_replays_what_it_has_seen() -> Result<()> {
    let gpu = emulator::policy(HOPPER)?.on(Stream::new(HOPPER)?);
    let (mut data, mut total) = (gpu.upload(&vec![0u32; 5000])?, gpu.vector::<u32>(1)?);
    let (mut expected, mut launches) = (0u32, Vec::new());
    for step in [1, 1, 1, 1, 2] {
        let mut call = |gpu: &CudaPar| {
            gpu.reduce_into(&data, &mut total, step, Plus)?;
            gpu.transform_in_place(&mut data, op!(|x: u32| x ^ total[0]))
        };
        let mut batch = || gpu.batch(|gpu| (0..10).try_for_each(|_| call(gpu)));
        let waits = count(|| count_launches(&mut batch).map(|count| launches.push(count)))?.waits;
        (0..10).for_each(|_| expected ^= expected.wrapping_mul(5000).wrapping_add(step));
        assert_eq!((waits, data.get(4999)?), (1, expected));
    }
    // The first batch also makes the scratch, and a graph is made when a sequence comes again.
    assert_eq!(launches, [20, 20, 1, 1, 20]);
    Ok(())
}

fn reading_an_item_waits_once() -> Result<()> {
    let vector = emulator::policy(HOPPER)?.upload(&[1, 2, 3])?;
    assert_eq!(count(|| vector.get(1).map(drop))?, Counts { waits: 1, ..Counts::default() });
    Ok(())
}

/// No other case here stages a copy on this GPU, so its chunks are yet to be allocated.
fn only_large_pageable_copies_are_staged() -> Result<()> {
    const LEN: usize = 20 << 20;
    let gpu = emulator::policy(emulator::BLACKWELL)?;
    let (pinned, mut vector) = (PinnedVector::<u8>::new(&gpu, LEN)?, gpu.vector(LEN)?);
    assert_eq!(count(|| copy(&pinned, &mut vector))?.allocations, 0);
    assert_eq!(count(|| copy(&[1; 1000], &mut vector.slice_mut(..1000)))?.allocations, 0);
    assert_ne!(count(|| copy(&vec![1; LEN], &mut vector))?.allocations, 0);
    assert_eq!(count(|| copy(&vec![1; LEN], &mut vector))?.allocations, 0);
    Ok(())
}
