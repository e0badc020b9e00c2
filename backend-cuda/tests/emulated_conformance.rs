//! The conformance suite on the CUDA backend, with its kernels run by the emulator.

mod emulator;

impel_backend_tests::conformance!(|| emulator::policy(emulator::HOPPER));
