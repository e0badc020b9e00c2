//! The conformance suite on a backend that has only the public seam to go by.

use impel_core::backend::Capabilities;

impel_backend_tests::conformance!(
    || impel_interpreter::interpreter(Capabilities::ALL),
    max_len = 4_099
);
