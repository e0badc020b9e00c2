//! The conformance suite on `Seq`.

impel_backend_tests::conformance!(|| impel_core::Seq, max_len = 33 * 8192 + 1);
