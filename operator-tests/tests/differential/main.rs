//! Every operator, cast and method of every scalar type, on a GPU against the host.
//!
//! With no GPU the emulator stands in, and the cases' names say so. It checks the generated C++,
//! but its float functions are the host's own.

mod calls;
#[path = "../../../backend-cuda/tests/emulator/mod.rs"]
mod emulator;
mod floats;
mod integers;
mod table;

use impel_cuda::CudaPar;
use libtest_mimic::{Arguments, Completion, Trial};

fn main() {
    let (place, gpu) = match CudaPar::new(0) {
        Err(impel::Error::NoDriver(_)) if !impel_backend_tests::is_required("cuda") => {
            ("emulated", emulator::policy(emulator::HOPPER))
        }
        gpu => ("gpu", gpu),
    };
    let cases = [integers::cases(), floats::cases(), calls::cases()].into_iter().flatten();
    let trials = cases.map(|(name, case)| {
        let gpu = gpu.clone();
        Trial::ignorable_test(format!("{place}::{name}"), move || match gpu {
            Err(error) if !impel_backend_tests::is_required("cuda") => {
                Ok(Completion::ignored_with(error))
            }
            gpu => Ok(case(&gpu?).map(|()| Completion::Completed)?),
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
