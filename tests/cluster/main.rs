//! `Cluster` against one process's `Seq`. Every rank runs every case, on the backend that its own
//! `IMPEL_BACKEND` names. `scripts/test-mpi` starts them.

#[path = "../../backend-cuda/tests/emulator/mod.rs"]
mod emulator;
mod failures;
mod misuse;
mod moves;
mod scans;
mod world;

use clap::Parser;
use impel::mpi_0_8 as mpi;
use world::World;

#[derive(Parser)]
struct Options {
    /// Run this rank's CUDA kernels on the emulator
    #[arg(long)]
    emulate: bool,
    /// Run only the case in which MPI must end the job
    #[arg(long)]
    fatal: bool,
}

type Case = (&'static str, fn(&World) -> impel::Result<()>);

fn main() {
    let options = Options::parse();
    if options.emulate {
        // SAFETY: there is no other thread yet.
        unsafe { emulator::forget_chosen_nvrtc() };
        emulator::load_driver(&[]);
        emulator::load_nvrtc();
    }
    let (_universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
    let world = World::new();
    println!("{:?}", world.cluster);

    let small = [scans::CASES, moves::CASES, failures::CASES, misuse::CASES].concat();
    let cases = if options.fatal { misuse::FATAL_CASES } else { &small };
    for (name, case) in cases {
        // Ending MPI in good order would wait for ranks that are waiting for this one.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| case(&world)));
        if !matches!(outcome, Ok(Ok(()))) {
            eprintln!("{name} failed on rank {} of {}: {outcome:?}", world.rank, world.ranks);
            std::process::exit(1);
        }
        world.barrier();
        if world.rank == 0 {
            println!("{name} ... ok");
        }
    }
}
