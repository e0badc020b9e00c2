//! Many threads, streams and calls at once.

use std::sync::Mutex;

use impel_core::prelude::*;
use impel_core::random::Philox;
use impel_core::{Error, Result};
use impel_cuda::cudarc_0_19::cudarc::driver::CudaContext;
use impel_cuda::{Cuda, CudaPar, Stream};
use libtest_mimic::Failed;

cases![eight_threads_on_four_streams_leave_memory_flat];

const THREADS: u64 = 8;
const ROUNDS: u64 = 10;
const CALLS: u64 = 100_000;

/// A vector that holds `first`, `first + 1` and so on, once the work queued on it is done.
struct Ramp {
    items: Vector<u32, Cuda>,
    first: u32,
}

impl Ramp {
    fn new(gpu: &CudaPar, random: &mut Philox) -> Result<Self> {
        let (first, len) =
            (random.next_u32() >> 4, 1 + random.next_u32() % (4 << (random.next_u32() % 17)));
        Ok(Self { items: gpu.collect(counting(first..first + len))?, first })
    }

    /// Each change depends on the old items, so one that goes wrong is caught by a later check.
    fn step(&mut self, gpu: &CudaPar, random: &mut Philox) -> Result<()> {
        let (first, len) = (self.first, self.items.len());
        match random.next_u32() % 8 {
            0 => {
                gpu.transform_in_place(&mut self.items, op!(|x| x + 3))?;
                self.first += 3;
            }
            1 => {
                let mut sums = gpu.vector(len)?;
                let ones = self.items.enumerate().map(op!(|(i, x)| x - first - i as u32 + 1));
                gpu.inclusive_scan(ones, &mut sums, Plus)?;
                *self = Self { items: sums, first: 1 };
            }
            2 => {
                let (mut least, mut moved) = (gpu.vector(1)?, gpu.vector(len)?);
                gpu.reduce_into(&self.items, &mut least, u32::MAX, Min)?;
                gpu.scatter(&self.items, self.items.map(op!(|x| x - least[0])), &mut moved)?;
                self.items = moved;
            }
            3 => self.items = gpu.collect(&self.items)?,
            4 => assert_eq!(self.items.get(len / 2)?, first + len as u32 / 2),
            5 => self.items = gpu.upload(&self.items.to_vec()?)?,
            6 => self.check(gpu)?,
            _ => {
                self.check(gpu)?;
                *self = Self::new(gpu, random)?;
            }
        }
        Ok(())
    }

    fn check(&self, gpu: &CudaPar) -> Result<()> {
        let first = self.first;
        let wrong = self.items.enumerate().map(op!(|(i, x)| (x != first + i as u32) as u32));
        assert_eq!(gpu.reduce(wrong, 0, Plus)?, 0);
        Ok(())
    }
}

fn eight_threads_on_four_streams_leave_memory_flat(gpu: &CudaPar) -> Result<(), Failed> {
    let (context, pool) = (CudaContext::new(0)?, gpu.resource());
    let before = pool.usage().expect("the pool keeps count").in_use;
    let streams = (0..4).map(|_| Stream::new(0)).collect::<Result<Vec<_>>>()?;
    let ramps = (0..32).map(|i| Ramp::new(gpu, &mut Philox::new(0, i)).map(Mutex::new));
    let ramps = ramps.collect::<Result<Vec<_>>>()?;

    // Each step takes any vector to any stream, so most are dropped by a thread that did not make them.
    let work = |mut random: Philox| {
        (0..CALLS / ROUNDS / THREADS).try_for_each(|_| {
            let on_stream = gpu.on(&streams[random.next_u32() as usize % streams.len()]);
            let gpu =
                if random.next_u32().is_multiple_of(4) { on_stream } else { on_stream.nosync() };
            ramps[random.next_u32() as usize % ramps.len()].lock().unwrap().step(&gpu, &mut random)
        })
    };
    let mut taken = Vec::new();
    for round in 1..=ROUNDS {
        std::thread::scope(|scope| {
            let threads = Vec::from_iter(
                (0..THREADS).map(|i| scope.spawn(move || work(Philox::new(round, i)))),
            );
            threads.into_iter().try_for_each(|thread| thread.join().expect("a thread panicked"))
        })?;
        let (free, total) = context.mem_get_info()?;
        taken.push((total - free) >> 20);
    }
    println!("MiB of the GPU in use after each round: {taken:?}");
    // The calls allocate some 5 GB in all.
    assert!(taken[taken.len() - 1] <= taken[0] + 64, "{taken:?}");

    ramps.into_iter().try_for_each(|ramp| ramp.into_inner().unwrap().check(gpu))?;
    streams.into_iter().try_for_each(|stream| gpu.on(stream).synchronize())?;
    let after = pool.usage().ok_or(Error::Backend("no usage".into()))?.in_use;
    assert!(after < before + (64 << 10), "{before} bytes in use before, and {after} after");
    Ok(())
}
