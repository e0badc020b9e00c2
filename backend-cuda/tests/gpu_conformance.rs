//! The conformance suite on a real GPU. Without one, it is skipped. A sanitizer needs `IMPEL_UNPOOLED`
//! set, to know where each block ends.

fn main() -> std::process::ExitCode {
    impel_cuda_suite::run(|| {
        let gpu = impel_cuda::CudaPar::new(0)?;
        let is_unpooled = std::env::var_os("IMPEL_UNPOOLED").is_some();
        Ok(if is_unpooled { impel_cuda_suite::unpooled(gpu) } else { gpu })
    })
}
