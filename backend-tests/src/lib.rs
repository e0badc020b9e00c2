//! The conformance suite of impel. A backend's whole test file is one line:
//!
//! ```no_run
//! impel_backend_tests::conformance!(|| impel_core::Seq);
//! ```
//!
//! Declare that test with `harness = false` in `Cargo.toml`. The closure gives a policy, or a
//! `Result` of one. If it fails, every case is reported as skipped, unless the comma-separated
//! variable `IMPEL_REQUIRE` names the backend: then they all fail.
//!
//! The cases under `large::` need up to 10 GB, and run only with `--include-ignored`.

/// Lists a module's cases under their own names.
macro_rules! cases {
    ($($case:ident),+ $(,)?) => {
        pub fn cases<P: impel_core::ExecutionPolicy>() -> Vec<crate::Case<P>> {
            let module = module_path!().rsplit("::").next().expect("a path has a segment");
            vec![$((format!("{module}::{}", stringify!($case)), $case::<P> as fn(&P) -> impel_core::Result<()>)),+]
        }
    };
}

#[macro_use]
mod kinds;

mod by_key;
mod elements;
mod elementwise;
mod faults;
mod histogram;
mod indexed;
mod language;
mod large;
mod memory;
mod merge;
mod operators;
mod order;
mod out_of_memory;
mod properties;
mod random;
mod rearrange;
mod reduce;
mod scan;
mod scatter;
mod search;
mod segments;
mod select;
mod sort;
mod sort_keys;
mod support;
mod views;

use std::process::ExitCode;

use impel_core::{ExecutionPolicy, Result};
use libtest_mimic::{Arguments, Completion, Trial};

type Case<P> = (String, fn(&P) -> Result<()>);

/// Defines a `main` that runs every case on the policy that the closure makes.
#[macro_export]
macro_rules! conformance {
    ($start:expr) => {
        fn main() -> ::std::process::ExitCode {
            $crate::main($start)
        }

        // Exists only under the default harness, which would otherwise run nothing.
        #[test]
        fn conformance() {
            $crate::as_one_test($start);
        }
    };
}

/// A policy, or an attempt at one. `How` keeps the two implementations apart.
#[doc(hidden)]
pub trait Started<How> {
    type Policy: ExecutionPolicy;

    fn into_result(self) -> Result<Self::Policy>;
}

impl<P: ExecutionPolicy> Started<()> for P {
    type Policy = P;

    fn into_result(self) -> Result<P> {
        Ok(self)
    }
}

impl<P: ExecutionPolicy> Started<Result<()>> for Result<P> {
    type Policy = P;

    fn into_result(self) -> Self {
        self
    }
}

#[doc(hidden)]
pub fn main<How, S: Started<How>>(start: impl FnOnce() -> S) -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), trials(&start().into_result())).exit_code()
}

#[doc(hidden)]
pub fn as_one_test<How, S: Started<How>>(start: impl FnOnce() -> S) {
    let policy = start().into_result();
    if let Err(error) = &policy {
        panic!("{error}; to have that reported as skipped, set `harness = false` for this test");
    }
    assert!(!libtest_mimic::run(&Arguments::default(), trials(&policy)).has_failed());
}

/// Whether `IMPEL_REQUIRE` names this backend or tool, so that its absence is a failure and no skip.
pub fn is_required(name: &str) -> bool {
    std::env::var("IMPEL_REQUIRE")
        .is_ok_and(|names| names.split(',').any(|listed| listed.trim() == name))
}

fn trials<P: ExecutionPolicy>(policy: &Result<P>) -> Vec<Trial> {
    faults::silence_expected_panics();
    let required = is_required(P::NAME);
    let modules = [
        memory::cases(),
        views::cases(),
        operators::cases(),
        language::cases(),
        random::cases(),
        elements::cases(),
        elementwise::cases(),
        scatter::cases(),
        scan::cases(),
        reduce::cases(),
        rearrange::cases(),
        search::cases(),
        select::cases(),
        by_key::cases(),
        segments::cases(),
        indexed::cases(),
        histogram::cases(),
        sort::cases(),
        sort_keys::cases(),
        merge::cases(),
        order::cases(),
        properties::cases(),
        faults::cases(),
        out_of_memory::cases(),
        large::cases(),
    ];
    let trial = |(name, case): Case<P>| {
        let (policy, is_large) = (policy.clone(), name.starts_with("large::"));
        let run = move || match policy {
            Ok(policy) => Ok(case(&policy).map(|()| Completion::Completed)?),
            Err(error) if required => {
                Err(format!("IMPEL_REQUIRE names `{}`, which cannot start: {error}", P::NAME)
                    .into())
            }
            Err(error) => Ok(Completion::ignored_with(error)),
        };
        Trial::ignorable_test(name, run).with_ignored_flag(is_large)
    };
    modules.into_iter().flatten().map(trial).collect()
}
