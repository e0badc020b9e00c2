//! The backend's dealings with the driver, NVRTC and the disk, on the emulator.

mod cache;
mod child;
#[path = "../emulator/mod.rs"]
mod emulator;
mod planning;
mod startup;

use libtest_mimic::{Arguments, Trial};

fn main() -> impel_core::Result<()> {
    if let Some(role) = child::role() {
        return child::play(&role);
    }
    let trials = [startup::trials(), cache::trials(), planning::trials()].into_iter().flatten();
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
