//! What device code cannot do is a compile error at the user's own token, which says what to do.

// No message may quote the standard library, whose source only some machines have.
#[rustversion::attr(not(stable(1.95)), ignore = "other compilers word these messages differently")]
#[test]
fn messages_are_pinned() {
    trybuild::TestCases::new().compile_fail("tests/outside_the_subset/*.rs");
}
