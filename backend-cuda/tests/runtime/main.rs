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
    // SAFETY: there is no other thread yet.
    unsafe { emulator::forget_chosen_nvrtc() };
    let trials = [
        startup::trials(),
        nvrtc_search::trials(),
        #[cfg(unix)]
        cache::trials(),
        planning::trials(),
        sorting::trials(),
        driver_calls::trials(),
        spans::trials(),
        pool_trials(),
        in_programs::trials(|| emulator::policy(emulator::HOPPER)),
    ]
    .into_iter()
    .flatten();
    let skip_if_unsupported = |trial: Trial| trial.with_ignored_flag(!emulator::IS_SUPPORTED);
    libtest_mimic::run(&Arguments::from_args(), trials.map(skip_if_unsupported).collect()).exit()
}

/// Each has a process, and so a small GPU, to itself.
fn pool_trials() -> Vec<Trial> {
    let gpus = [("", "-DGPU_MIB=512"), ("_on_a_virtual_gpu", "-DGPU_MIB=512 -DVIRTUAL_GPU")];
    let trials = in_programs::pool::CASES.iter().flat_map(|&(name, _)| {
        gpus.map(|(suffix, defines)| {
            Trial::test(format!("{name}{suffix}"), move || {
                child::finish(child::command(&format!("pool {name} {defines}")).spawn());
                Ok(())
            })
        })
    });
    trials.collect()
}

/// A trial for each function, under its name.
macro_rules! trials {
    ($($case:ident),+ $(,)?) => {
        vec![$(libtest_mimic::Trial::test(stringify!($case), || Ok($case()?))),+]
    };
}
use trials;
