//! The conformance suite on `Par`, with more threads than most test machines have cores.

use std::sync::Arc;

use impel_cpu::Par;
use rayon::ThreadPoolBuilder;

impel_backend_tests::conformance!(
    || Par::in_pool(Arc::new(
        // Unoptimised code keeps many copies of the largest items on the stack.
        ThreadPoolBuilder::new().num_threads(7).stack_size(64 << 20).build().unwrap()
    )),
    max_len = 33 * 8192 + 1
);
