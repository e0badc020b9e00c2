//! The conformance suite on whichever backend `Auto` picks.

impel_backend_tests::conformance!(impel::Auto::new);
