//! A vector may be used, read or dropped on any stream or thread, while work on it is queued.

use impel_core::prelude::*;
use impel_core::{LimitedResource, Result};
use impel_cuda::CudaPar;

use super::{stall, twice, two_streams};

cases![
    lent_memory_follows_what_a_batch_holds_back,
    a_read_follows_a_write,
    a_write_follows_a_read,
    a_write_follows_a_write,
    captured_vectors_are_ordered_too,
    halves_written_on_two_streams_are_both_awaited,
    the_host_follows_every_stream,
    a_drop_follows_a_read,
    a_dropped_policy_finishes_its_work,
    threads_share_streams_and_vectors,
    totals_do_not_survive_the_epochs_wrap,
];

const LEN: usize = 30_000;

fn a_read_follows_a_write(gpu: &CudaPar) -> Result<()> {
    let ([a, b], mut v) = (two_streams(gpu)?, gpu.vector(LEN)?);
    twice(|round| {
        stall(&a)?;
        a.fill(&mut v, usize::from(round))?;
        assert_eq!(b.reduce(&v, 0, Plus)?, usize::from(round) * LEN);
        Ok(())
    })
}

fn a_write_follows_a_read(gpu: &CudaPar) -> Result<()> {
    let ([a, b], mut sum) = (two_streams(gpu)?, gpu.vector(1)?);
    twice(|_| {
        let mut v = gpu.upload(&[1usize; LEN])?;
        stall(&a)?;
        a.reduce_into(&v, &mut sum, 0, Plus)?;
        b.fill(&mut v, 5)?;
        b.synchronize()?;
        assert_eq!(sum.get(0)?, LEN);
        Ok(())
    })
}

fn a_write_follows_a_write(gpu: &CudaPar) -> Result<()> {
    let [a, b] = two_streams(gpu)?;
    twice(|round| {
        stall(&a)?;
        let mut v = a.vector(LEN)?;
        b.fill(&mut v, usize::from(round))?;
        b.synchronize().and(a.synchronize())?;
        assert!(v.to_vec()? == [usize::from(round); LEN]);
        Ok(())
    })
}

fn captured_vectors_are_ordered_too(gpu: &CudaPar) -> Result<()> {
    let ([a, b], mut table) = (two_streams(gpu)?, gpu.vector(2)?);
    twice(|round| {
        stall(&a)?;
        a.fill(&mut table, usize::from(round))?;
        let sum = b.reduce(counting(0..2usize).map(op!(|i| table[i])), 0, Plus)?;
        assert_eq!(sum, 2 * usize::from(round));
        Ok(())
    })
}

fn halves_written_on_two_streams_are_both_awaited(gpu: &CudaPar) -> Result<()> {
    let (streams, mut v) = (two_streams(gpu)?, gpu.vector(2 * LEN)?);
    twice(|round| {
        std::thread::scope(|scope| {
            for (gpu, half) in streams.iter().zip(<[_; 2]>::from(v.split_at_mut(LEN))) {
                scope.spawn(move || stall(gpu).and(gpu.fill(half, usize::from(round))).unwrap());
            }
        });
        assert_eq!(gpu.reduce(&v, 0, Plus)?, 2 * LEN * usize::from(round));
        Ok(())
    })
}

fn the_host_follows_every_stream(gpu: &CudaPar) -> Result<()> {
    let ([a, b], mut v, mut sum) = (two_streams(gpu)?, gpu.vector(LEN)?, gpu.vector(1)?);
    twice(|round| {
        let round = usize::from(round);
        stall(&a).and(a.fill(&mut v, round))?;
        assert_eq!(v.get(LEN - 1)?, round);
        stall(&a).and(a.fill(&mut v, round + 10))?;
        assert_eq!(v.try_clone()?.get(0)?, round + 10);

        stall(&b).and(b.reduce_into(&v, &mut sum, 0, Plus))?;
        v.set(0, 0)?;
        assert_eq!(sum.get(0)?, (round + 10) * LEN);

        let zeroes = gpu.vector(LEN)?;
        stall(&b).and(b.reduce_into(&v, &mut sum, 0, Plus))?;
        copy(&zeroes, &mut v)?;
        assert_eq!(sum.get(0)?, (round + 10) * (LEN - 1));
        Ok(())
    })
}

fn a_drop_follows_a_read(gpu: &CudaPar) -> Result<()> {
    let limited = gpu.with_resource(LimitedResource::bytes(gpu.resource(), 1 << 30));
    for gpu in [gpu, gpu, &limited, &limited] {
        let ([a, b], [c, _]) = (two_streams(gpu)?, two_streams(gpu)?);
        let (v, mut sums) = (a.collect(counting(0..1u64 << 20))?, [b.vector(1)?, c.vector(1)?]);
        for (reader, sum) in [&b, &c].into_iter().zip(&mut sums) {
            stall(reader).and(reader.reduce_into(&v, sum, 0, Plus))?;
        }
        std::thread::spawn(|| drop(v)).join().expect("the drop panicked");
        let _in_its_place = a.vector::<u64>(1 << 20)?;
        a.synchronize()?;
        assert_eq!([sums[0].get(0)?, sums[1].get(0)?], [549_755_289_600; 2]);
    }
    Ok(())
}

fn a_dropped_policy_finishes_its_work(gpu: &CudaPar) -> Result<()> {
    twice(|_| {
        let ([a, _], mut v) = (two_streams(gpu)?, gpu.upload(&[1usize; LEN])?);
        stall(&a).and(a.inclusive_scan_in_place(&mut v, Plus))?;
        drop(a);
        assert!(v.to_vec()?.into_iter().eq(1..=LEN));
        Ok(())
    })
}

fn threads_share_streams_and_vectors(gpu: &CudaPar) -> Result<()> {
    let streams = two_streams(gpu)?;
    let shared = streams[0].collect(constant(1usize, LEN))?;
    let work = |thread: usize| {
        for step in 0..10 {
            let (gpu, other) = (&streams[(thread + step) % 2], &streams[thread % 2]);
            let mut own = gpu.vector(LEN)?;
            other.exclusive_scan(&shared, &mut own, thread, Plus)?;
            assert_eq!(gpu.reduce(&own, 0, Max)?, thread + LEN - 1);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|thread| scope.spawn(move || work(thread)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a thread panicked"))
    })
}

/// Short calls leave the table alone, so each long scan meets the last one's totals, and after a
/// gap of one whole cycle its epoch too.
fn totals_do_not_survive_the_epochs_wrap(gpu: &CudaPar) -> Result<()> {
    const CYCLE: usize = 4096;
    let (gpu, mut sums) = (gpu.nosync(), gpu.vector(10 * LEN)?);
    for (step, gap) in (1..).zip([CYCLE, CYCLE - 1, CYCLE, CYCLE + 1, 1]) {
        gpu.inclusive_scan(constant(step, sums.len()), &mut sums, Plus)?;
        assert!(sums.to_vec()?.into_iter().eq((1..=sums.len() as u32).map(|n| n * step)));
        (1..gap).try_for_each(|_| gpu.copy(constant(0u8, 1), discard()))?;
    }
    Ok(())
}

fn lent_memory_follows_what_a_batch_holds_back(gpu: &CudaPar) -> Result<()> {
    let mut data = gpu.vector::<u32>(100)?;
    for value in 1..4 {
        let sum = gpu.batch(|inner| {
            inner.fill(&mut data, value)?;
            // SAFETY: the vector outlives the call that reads it.
            gpu.reduce(
                unsafe { inner.stream().slice_from_raw_parts(data.ptr().raw(), 100) },
                0,
                Plus,
            )
        })?;
        assert_eq!(sum, 100 * value);
    }
    Ok(())
}
