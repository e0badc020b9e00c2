//! The backend inside programs with streams, threads and buffers of their own. These cases run on
//! the emulator and on a real GPU.

/// Lists a module's cases under their own names.
macro_rules! cases {
    ($($case:ident),+ $(,)?) => {
        pub const CASES: &[(&str, super::Case)] = &[$((stringify!($case), |gpu| $case(gpu).map_err(Into::into))),+];
    };
}

mod faults;
mod interop;
mod mathematics;
pub mod pool;
mod streams;
mod transfers;

use impel_core::Result;
use impel_core::prelude::*;
use impel_cuda::{CudaPar, Stream};
use libtest_mimic::{Failed, Trial};

pub type Case = fn(&CudaPar) -> Result<(), Failed>;

pub fn trials(start: fn() -> Result<CudaPar>) -> Vec<Trial> {
    trials_of(
        &[streams::CASES, faults::CASES, transfers::CASES, interop::CASES, mathematics::CASES]
            .concat(),
        start,
    )
}

/// Each is skipped if there is no GPU, unless `IMPEL_REQUIRE` names `cuda`.
pub fn trials_of(cases: &[(&str, Case)], start: fn() -> Result<CudaPar>) -> Vec<Trial> {
    cases
        .iter()
        .map(|&(name, case)| impel_backend_tests::trial(name, "cuda", start, case))
        .collect()
}

/// Two policies that do not wait, on new streams.
fn two_streams(gpu: &CudaPar) -> Result<[CudaPar; 2]> {
    Ok([gpu.on(Stream::new(0)?).nosync(), gpu.on(Stream::new(0)?).nosync()])
}

/// Holds the stream up for some tens of milliseconds, so that unordered work would overtake it.
/// Loading a kernel waits for the GPU, so a case that relies on this runs more than once.
fn stall(gpu: &CudaPar) -> Result<()> {
    let spin = op!(|seed: u32| {
        let mut x = seed;
        for _ in 0..3_000_000u32 {
            x = x.wrapping_mul(x) ^ 0x9E37_79B9;
        }
        x
    });
    gpu.nosync().collect(counting(1..2).map(spin)).map(drop)
}

fn twice<E>(mut case: impl FnMut(u8) -> Result<(), E>) -> Result<(), E> {
    case(1).and_then(|()| case(2))
}
