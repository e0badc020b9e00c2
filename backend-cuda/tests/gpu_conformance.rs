//! The conformance suite on a real GPU. Without one, it is skipped.

fn main() -> std::process::ExitCode {
    impel_cuda_suite::run(|| impel_cuda::CudaPar::new(0))
}
