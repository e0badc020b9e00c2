//! The conformance suite on the CUDA backend, with its kernels run by the emulator.

mod emulator;

fn main() -> std::process::ExitCode {
    // SAFETY: there is no other thread yet.
    unsafe { emulator::forget_chosen_nvrtc() };
    impel_cuda_suite::run(|| emulator::policy(emulator::HOPPER).map(impel_cuda_suite::unpooled))
}
