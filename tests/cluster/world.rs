//! The ranks of a test, and seeded ways to split a sequence among them.

use std::ops::Range;

use impel::mpi_0_8::topology::SimpleCommunicator;
use impel::mpi_0_8::traits::{Communicator, CommunicatorCollectives};
use impel::prelude::*;
use impel::random::Philox;

pub struct World {
    pub cluster: Cluster<Auto>,
    pub exec: Auto,
    pub rank: usize,
    pub ranks: usize,
}

impl World {
    pub fn new() -> Self {
        let (world, exec) = (SimpleCommunicator::world(), Auto::new().unwrap());
        let cluster = Cluster::new(&world, exec.clone());
        Self { cluster, exec, rank: world.rank() as usize, ranks: world.size() as usize }
    }

    pub fn barrier(&self) {
        SimpleCommunicator::world().barrier();
    }

    /// The same ranks, with another policy on this one.
    pub fn on(&self, exec: Auto) -> Cluster<Auto> {
        Cluster::new(&SimpleCommunicator::world(), exec)
    }

    /// This rank's part. A third of the cuts repeat another or fall on an end, and a third are round.
    pub fn part(&self, len: usize, seed: u64) -> Range<usize> {
        let (mut random, mut cuts) = (Philox::new(seed, len as u64), vec![0, len]);
        while cuts.len() <= self.ranks {
            let anywhere = random.range_u64(0..len as u64 + 1) as usize;
            cuts.push(match random.range_u64(0..3) {
                0 => cuts[anywhere % cuts.len()],
                1 => anywhere & usize::MAX << random.range_u64(0..12),
                _ => anywhere,
            });
        }
        cuts.sort();
        cuts[self.rank]..cuts[self.rank + 1]
    }

    /// Lengths, each with several splits.
    pub fn splits(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let tries = [(0, 1), (1, 4), (2, 4), (7, 12), (64, 12), (1000, 8), (70_001, 3)];
        let seeds = tries.into_iter().flat_map(|(len, count)| (0..count).map(move |at| (len, at)));
        seeds.map(|(len, seed)| (len, self.part(len, seed)))
    }
}
