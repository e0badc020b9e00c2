//! Runs a test's cases on each GPU backend, and on those of the host that it names.

#[path = "../../../../backend-cuda/tests/emulator/mod.rs"]
mod emulator;

use std::process::{Command, ExitCode};

use impel_backend_tests::trial;
use impel_core::backend::{Backend, Capabilities};
use impel_core::{Error, ExecutionPolicy, Result, Seq};
use impel_cuda::CudaPar;
use impel_vulkan::VulkanPar;
use libtest_mimic::{Arguments, Failed, Trial};

pub type Case<P> = (&'static str, fn(&P) -> Result<(), Failed>);

pub trait Cases {
    fn cases<P: ExecutionPolicy>() -> Vec<Case<P>>;
}

pub fn trials<C: Cases, P: ExecutionPolicy>(backend: &str, policy: Result<P>) -> Vec<Trial> {
    let to_trial = |(name, case): Case<P>| {
        let policy = policy.clone();
        trial(format!("{backend}::{name}"), P::NAME, || policy, case)
    };
    C::cases().into_iter().map(to_trial).collect()
}

fn vulkan() -> Result<VulkanPar> {
    let gpu = VulkanPar::new(0)?;
    let lack = Error::Unsupported(format!("some of what these cases use, on {gpu:?},"));
    if gpu.raw_capabilities() == Capabilities::ALL { Ok(gpu) } else { Err(lack) }
}

#[allow(dead_code, reason = "not every test wants these")]
pub fn seq_and_interpreter<C: Cases>() -> Vec<Trial> {
    let interpreter = impel_interpreter::interpreter(Capabilities::ALL);
    let mut all = trials::<C, _>("seq", Ok(Seq));
    all.extend(trials::<C, _>("interpreter", Ok(interpreter)));
    all
}

fn without_cudas_driver<C: Cases>(of_the_host: Vec<Trial>) -> ExitCode {
    let all = [
        of_the_host,
        trials::<C, _>("emulator", emulator::policy(emulator::HOPPER)),
        trials::<C, _>("vulkan", vulkan()),
    ];
    libtest_mimic::run(&Arguments::from_args(), all.into_iter().flatten().collect()).exit_code()
}

/// The emulator takes the driver's place in a process, so a real GPU's cases run in a second one.
pub fn main<C: Cases>(of_the_host: fn() -> Vec<Trial>) -> ExitCode {
    const CHILD: &str = "IMPEL_ON_THE_REAL_DRIVER";
    if std::env::var_os(CHILD).is_some() {
        let trials = trials::<C, _>("gpu", CudaPar::new(0));
        return libtest_mimic::run(&Arguments::from_args(), trials).exit_code();
    }
    let mut child = Command::new(std::env::current_exe().expect("the test has a path"));
    let status = child.args(std::env::args_os().skip(1)).env(CHILD, "1").status();
    // SAFETY: there is no other thread yet.
    unsafe { emulator::forget_chosen_nvrtc() };
    let own = without_cudas_driver::<C>(of_the_host());
    if status.expect("the test can start itself").success() { own } else { ExitCode::FAILURE }
}
