//! Times `Cluster` on 2^26 `u32`, and prints `case,split,median_us`. Start it with mpirun. Alone, it
//! times the local policy's own calls, which are what the ranks are held against.

use std::time::Instant;

use impel::Result;
use impel::mpi_0_8::traits::{Communicator, CommunicatorCollectives};
use impel::mpi_0_8::{Threading, initialize_with_threading};
use impel::prelude::*;
use impel::random::Philox;

const LEN: usize = 1 << 26;
const REPEATS: usize = 15;
/// Moves each cut off its power of two, which gives a scan the most blocks to handle.
const UNEVEN_SHIFT: usize = 0x5555;

type Words = Vector<u32, AutoSystem>;

fn main() -> Result<()> {
    let (universe, _) =
        initialize_with_threading(Threading::Funneled).expect("this is the first call");
    let (world, exec) = (universe.world(), Auto::new()?);
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    let cluster = Cluster::new(&world, exec.clone());

    for (split, shift) in [("even", 0), ("uneven", UNEVEN_SHIFT)].into_iter().take(ranks) {
        let start =
            |rank| if rank % ranks == 0 { rank / ranks * LEN } else { LEN / ranks * rank + shift };
        let positions = counting(start(rank)..start(rank + 1));
        let input = exec.collect(positions.map(op!(|at| Philox::new(1, at as u64).next_u32())))?;
        let mut data = input.try_clone()?;

        let mut time = |case: &str, call: &dyn Fn(&mut Words) -> Result<()>| -> Result<()> {
            let mut times = Vec::new();
            for _ in 0..=REPEATS {
                exec.copy(&input, &mut data)?;
                world.barrier();
                let start = Instant::now();
                call(&mut data)?;
                world.barrier();
                times.push(start.elapsed().as_micros());
            }
            times[1..].sort();
            if rank == 0 {
                println!("{case},{ranks} ranks {split},{}", times[1 + REPEATS / 2]);
            }
            Ok(())
        };
        if ranks == 1 {
            time("scan_u32", &|sums| exec.inclusive_scan(&input, sums, Plus))?;
            time("sort_u32", &|data| exec.sort(data))?;
        } else {
            time("scan_u32", &|sums| cluster.inclusive_scan(&input, sums, Plus))?;
            time("sort_u32", &|data| cluster.sort(data))?;
        }
    }
    Ok(())
}
