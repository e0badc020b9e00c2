//! The conformance suite on a real GPU. Without one, it is skipped.

impel_backend_tests::conformance!(|| impel_cuda::CudaPar::new(0));
