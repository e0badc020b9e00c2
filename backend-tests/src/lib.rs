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
//! The cases under `large::` need 10 GB, or far more of derived algorithms, and run only with `--include-ignored`.
//! A case that needs
//! more than the backend's [`Capabilities`] is skipped. So are those that overflow integers, unless this
//! crate is built without overflow checks:
//!
//! ```toml
//! [profile.test.package]
//! impel-backend-tests.overflow-checks = false
//! ```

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

mod axis;
mod batch;
mod bounds;
mod by_key;
mod elements;
mod elementwise;
mod faults;
mod histogram;
mod language;
mod large;
mod math;
mod memory;
mod merge;
mod operators;
mod order;
mod out_of_memory;
mod properties;
mod random;
mod reduce;
mod scalars;
mod scan;
mod scatter;
mod scatter_reduce;
mod search;
mod segments;
mod select;
mod sets;
mod signed;
mod sort;
mod sort_keys;
mod support;
mod views;
mod writing;

use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::backend::Capabilities;
use impel_core::{Error, ExecutionPolicy, Result};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
pub use support::{assert_same, mix, random};

type Case<P> = (String, fn(&P) -> Result<()>);

/// Defines a `main` that runs every case on the policy that the closure makes.
///
/// The longest inputs are there to cross the boundaries between tiles. A backend whose tiles are
/// short, or that has none, may add `max_len = n`, which shortens those inputs unless `--include-ignored` is given.
#[macro_export]
macro_rules! conformance {
    ($start:expr $(, max_len = $max_len:expr)?) => {
        fn main() -> ::std::process::ExitCode {
            $($crate::shorten_to($max_len);)?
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
pub fn shorten_to(max_len: usize) {
    if !Arguments::from_args().include_ignored {
        support::MAX_LEN.store(max_len, Relaxed);
    }
}

#[doc(hidden)]
pub fn main<How, S: Started<How>>(start: impl FnOnce() -> S) -> ExitCode {
    let arguments = Arguments::from_args();
    support::RUNS_LARGE_CASES.store(arguments.include_ignored, Relaxed);
    libtest_mimic::run(&arguments, trials(&start().into_result())).exit_code()
}

#[doc(hidden)]
pub fn as_one_test<How, S: Started<How>>(start: impl FnOnce() -> S) {
    let policy = start().into_result();
    if let Err(error) = &policy {
        panic!("{error}; to have that reported as skipped, set `harness = false` for this test");
    }
    assert!(!libtest_mimic::run(&Arguments::default(), trials(&policy)).has_failed());
}

/// A test of a backend's own. It is skipped if `start` fails, unless `IMPEL_REQUIRE` names `needed`.
pub fn trial<P, E: Into<Failed>>(
    name: impl Into<String>,
    needed: &'static str,
    start: impl FnOnce() -> Result<P> + Send + 'static,
    case: impl FnOnce(&P) -> Result<(), E> + Send + 'static,
) -> Trial {
    let run = |policy: &P| case(policy).map(|()| Completion::Completed).map_err(Into::into);
    trial_ending(name.into(), needed, start, run)
}

fn trial_ending<P>(
    name: String,
    needed: &'static str,
    start: impl FnOnce() -> Result<P> + Send + 'static,
    case: impl FnOnce(&P) -> Result<Completion, Failed> + Send + 'static,
) -> Trial {
    let required = std::env::var("IMPEL_REQUIRE").unwrap_or_default();
    Trial::ignorable_test(name, move || match start() {
        Ok(policy) => case(&policy),
        Err(error) if required.split(',').any(|listed| listed.trim() == needed) => {
            Err(format!("IMPEL_REQUIRE names `{needed}`, which cannot start: {error}").into())
        }
        Err(error) => Ok(Completion::ignored_with(error)),
    })
}

/// Unoptimised code keeps more copies of a large item than a test thread's stack holds.
fn on_a_large_stack(case: &(dyn Fn() -> Result<()> + Sync)) -> Result<()> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, case);
        thread
            .expect("a thread starts")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

const OVERFLOW_IS_CHECKED: &str =
    "it needs `impel-backend-tests.overflow-checks = false` under `[profile.test.package]`";

fn trials<P: ExecutionPolicy>(policy: &Result<P>) -> Vec<Trial> {
    faults::silence_expected_panics();

    let modules = [
        memory::cases(),
        views::cases(),
        operators::cases(),
        language::cases(),
        scalars::cases(),
        math::cases(),
        random::cases(),
        elements::cases(),
        elementwise::cases(),
        writing::cases(),
        scatter::cases(),
        scan::cases(),
        reduce::cases(),
        search::cases(),
        select::cases(),
        by_key::cases(),
        segments::cases(),
        scatter_reduce::cases(),
        histogram::cases(),
        sort::cases(),
        sort_keys::cases(),
        merge::cases(),
        sets::cases(),
        bounds::cases(),
        axis::cases(),
        signed::cases(),
        order::cases(),
        batch::cases(),
        properties::cases(),
        faults::cases(),
        out_of_memory::cases(),
        large::cases(),
        math::large_cases(),
    ];
    let to_trial = |(name, case): Case<P>| {
        if policy.is_ok() && scalars::would_overflow(&name) {
            return Trial::ignorable_test(name, || {
                Ok(Completion::ignored_with(OVERFLOW_IS_CHECKED))
            });
        }
        let (policy, is_large) = (policy.clone(), name.starts_with("large::"));
        let is_limited = policy.as_ref().is_ok_and(|it| it.raw_capabilities() != Capabilities::ALL);
        let run = move |policy: &P| match on_a_large_stack(&|| case(policy)) {
            Err(error @ Error::Unsupported(_)) if is_limited => Ok(Completion::ignored_with(error)),
            outcome => Ok(outcome.map(|()| Completion::Completed)?),
        };
        trial_ending(name, P::NAME, || policy, run).with_ignored_flag(is_large)
    };
    modules.into_iter().flatten().map(to_trial).collect()
}
