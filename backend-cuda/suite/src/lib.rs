//! The conformance suite on `CudaPar`. It takes minutes to compile, so the GPU's test and the
//! emulator's share this copy.

/// Runs it as `conformance!` would.
pub fn run(start: fn() -> impel_core::Result<impel_cuda::CudaPar>) -> std::process::ExitCode {
    impel_backend_tests::main(start)
}
