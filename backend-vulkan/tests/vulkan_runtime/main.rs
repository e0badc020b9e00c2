//! What the conformance suite cannot see: start-up, a failing driver, memory, and the arithmetic of our own.

mod arithmetic;
mod memory;
mod processes;

use std::process::ExitCode;

use impel_core::Result;
use impel_vulkan::VulkanPar;
use libtest_mimic::Arguments;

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
    let to_trial = |(name, case): Case| {
        impel_backend_tests::trial(name, "vulkan", || VulkanPar::new(0), case).with_ignored_flag(
            processes::CASES.iter().any(|it| it.0 == name) && !cfg!(target_os = "linux"),
        )
    };
    let trials =
        [arithmetic::CASES, memory::CASES, processes::CASES].concat().into_iter().map(to_trial);
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
