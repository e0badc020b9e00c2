//! Streams, threads and memory on a real GPU. Without one, each case is skipped.

#[macro_use]
mod in_programs;
#[path = "on_a_gpu/endurance.rs"]
mod endurance;
#[path = "on_a_gpu/limits.rs"]
mod limits;

use impel_cuda::CudaPar;
use in_programs::{Case, trials, trials_of};
use libtest_mimic::Arguments;

fn main() {
    let start = || CudaPar::new(0);
    let mut trials = trials(start);
    trials.extend(trials_of(
        &[endurance::CASES, limits::CASES, in_programs::pool::CASES].concat(),
        start,
    ));
    // Some cases measure the GPU's one pool, or fill it.
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(&arguments, trials).exit();
}
