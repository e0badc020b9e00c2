//! A piece with more bytes than MPI's counts can hold. It needs 5 GB, and `scripts/test-mpi` starts
//! it on two ranks. The other cases are in the `impel` crate, where `Auto` is.

use impel_core::prelude::*;
use impel_mpi::Cluster;
use mpi::traits::Communicator;

const PIECE: usize = (1 << 31) + 12_345;

fn main() -> impel_core::Result<()> {
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
    let world = universe.world();
    let (rank, len) = (world.rank() as usize, world.size() as usize * PIECE);
    let byte = op!(|at: usize| (at as u32 % 251) as u8);

    let held = counting(0..if rank == 0 { len } else { 0 });
    let balanced = Cluster::new(&world, Seq).rebalance(held.map(byte))?;
    assert!(Seq.equal(&balanced, counting(rank * PIECE..(rank + 1) * PIECE).map(byte))?);
    println!("a_piece_past_two_gibibytes ... ok");
    Ok(())
}
