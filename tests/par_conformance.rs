//! The conformance suite on `Par`, with more threads than most test machines have cores.

use std::sync::Arc;

use impel_cpu::Par;
use rayon::ThreadPoolBuilder;

impel_backend_tests::conformance!(|| Par::in_pool(Arc::new(
    ThreadPoolBuilder::new().num_threads(7).build().unwrap()
)));
