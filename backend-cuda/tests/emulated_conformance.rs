//! The conformance suite on the CUDA backend, with its kernels run by the emulator.

mod emulator;

fn main() -> std::process::ExitCode {
    impel_cuda_suite::run(|| emulator::policy(emulator::HOPPER).map(impel_cuda_suite::unpooled))
}
