//! Misuse that must not compile, with its message. Beside each mistake stands a twin without it,
//! which is compiled as part of this file.

macro_rules! cases {
    ($($case:ident),+ $(,)?) => {
        mod misuse {
            $(mod $case;)+
        }

        #[rustversion::attr(not(stable(1.95)), ignore = "other compilers word these messages differently")]
        #[test]
        fn misuse_does_not_compile() {
            let cases = trybuild::TestCases::new();
            $(cases.compile_fail(concat!("tests/misuse/", stringify!($case), ".rs"));)+
        }
    };
}

cases![
    host_input_on_a_gpu,
    host_input_inside_a_zip,
    gpu_output_on_the_host,
    host_capture_on_a_gpu,
    plain_closure_on_a_gpu,
    copy_with_no_route,
    output_is_the_input,
    scan_over_its_keys,
    output_twice_in_a_zip,
    output_is_captured,
    body_reads_what_it_changes,
    atomics_are_the_input,
    atomics_outside_for_each,
    shared_handle_in_a_view,
    gather_as_an_output,
    seed_of_another_type,
    items_that_are_no_elements,
    named_operator_on_a_struct,
    float_indices,
    unsupported_syntax
];
