//! What the conformance suite cannot see: start-up, a failing driver, memory, and the arithmetic of our own.

mod arithmetic;
mod memory;
mod processes;

use std::process::ExitCode;

use impel_core::{Result, backend::Backend};
use impel_vulkan::VulkanPar;
use libtest_mimic::{Arguments, Completion, Trial};

type Case = (&'static str, fn(&VulkanPar) -> Result<()>);

/// Lists a module's cases under their own names.
macro_rules! cases {
    ($($case:ident),+) => { pub const CASES: &[crate::Case] = &[$((stringify!($case), $case)),+]; };
}
use cases;

fn main() -> ExitCode {
    if processes::play_role() {
        return ExitCode::SUCCESS;
    }
    let has_floats = VulkanPar::new(0).map_or(true, |gpu| {
        gpu.raw_capabilities().has_f64 && gpu.raw_capabilities().keeps_subnormals
    });
    let groups = [
        (
            arithmetic::CASES,
            (!has_floats).then_some("the device has no exact `f32`, or no exact `f64`"),
        ),
        (memory::CASES, None),
        (
            processes::CASES,
            (!cfg!(target_os = "linux")).then_some("it replaces the loader as only Linux allows"),
        ),
    ];
    let to_trial = |&(name, case): &Case, skipped: Option<&'static str>| match skipped {
        Some(reason) => Trial::ignorable_test(name, move || Ok(Completion::ignored_with(reason))),
        None => impel_backend_tests::trial(name, "vulkan", || VulkanPar::new(0), case),
    };
    let trials = groups
        .into_iter()
        .flat_map(|(cases, skipped)| cases.iter().map(move |case| to_trial(case, skipped)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
