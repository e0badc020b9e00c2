//! The backend's dealings with the driver, NVRTC and the disk, on the emulator.

#[cfg(unix)]
mod cache;
mod child;
mod driver_calls;
#[path = "../emulator/mod.rs"]
mod emulator;
#[path = "../in_programs/mod.rs"]
mod in_programs;
mod nvrtc_search;
mod planning;
mod sorting;
mod spans;
mod startup;

use libtest_mimic::{Arguments, Trial};

fn main() -> impel_core::Result<()> {
    if let Some(role) = child::role() {
        return child::play(&role);
    }
    let trials = [
        startup::trials(),
        nvrtc_search::trials(),
        #[cfg(unix)]
        cache::trials(),
        planning::trials(),
        sorting::trials(),
        driver_calls::trials(),
        spans::trials(),
        in_programs::trials(|| emulator::policy(emulator::HOPPER)),
    ]
    .into_iter()
    .flatten();
    let skip_if_unsupported = |trial: Trial| trial.with_ignored_flag(!emulator::IS_SUPPORTED);
    libtest_mimic::run(&Arguments::from_args(), trials.map(skip_if_unsupported).collect()).exit()
}

/// A trial for each function, under its name.
macro_rules! trials {
    ($($case:ident),+ $(,)?) => {
        vec![$(libtest_mimic::Trial::test(stringify!($case), || Ok($case()?))),+]
    };
}
use trials;
