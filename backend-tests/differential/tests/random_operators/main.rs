//! Random device functions from `generator`. Each is run by a backend and called directly, and the two must agree.

#[path = "../backends/mod.rs"]
mod backends;
mod vocabulary;

use impel_core::prelude::*;
use libtest_mimic::Failed;

struct Programs;

macro_rules! programs {
    ($($name:ident::<$Float:ty>,)*) => {
        impl crate::backends::Cases for crate::Programs {
            fn cases<P: ExecutionPolicy>() -> Vec<crate::backends::Case<P>> {
                vec![$((stringify!($name), |exec| crate::check(exec, op!($name::<$Float>), $name::<$Float>))),*]
            }
        }
    };
}

#[allow(warnings, arithmetic_overflow, clippy::all, reason = "random code is seldom sensible")]
mod programs {
    use impel_core::prelude::*;

    use crate::vocabulary::*;

    include!(concat!(env!("OUT_DIR"), "/programs.rs"));
}

fn check<P: ExecutionPolicy>(
    exec: &P,
    op: impl OpOn<P::System, (u64,), Output = u64>,
    host: fn(u64) -> u64,
) -> Result<(), Failed> {
    let found = exec.collect(exec.upload(&Vec::from_iter(0..200))?.map(op))?.to_vec()?;
    match (0..).zip(found).find(|&(seed, found)| found != host(seed)) {
        Some((seed, _)) => {
            Err(format!("it differs for {seed}: see {}/programs.rs", env!("OUT_DIR")).into())
        }
        None => Ok(()),
    }
}

fn main() -> std::process::ExitCode {
    backends::main::<Programs>(backends::seq_and_interpreter::<Programs>)
}
