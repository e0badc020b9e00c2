//! The workloads of both benchmarks, written once for every backend, in a module for each family.

mod bounds;
mod by_key;
pub mod data;
mod elementwise;
mod histogram;
mod merge;
mod reduce;
mod scan;
mod scatter;
pub mod search;
mod segments;
mod select;
mod sets;
mod sort;

use std::time::{Duration, Instant};

use impel::Result;
use impel::prelude::*;

pub enum Step {
    /// Puts the input back, outside the timing.
    Restore,
    Run,
}

pub type Steps<'a> = &'a mut dyn FnMut(Step) -> Result<()>;

/// Takes both steps, in turn, as often as it needs to.
pub struct Timer<'a>(pub &'a mut dyn FnMut(Steps) -> Result<()>);

impl Timer<'_> {
    pub fn run(self, mut call: impl FnMut() -> Result<()>) -> Result<()> {
        self.run_restoring(&mut (), |()| Ok(()), |()| call())
    }

    pub fn run_restoring<D>(
        self,
        data: &mut D,
        restore: impl Fn(&mut D) -> Result<()>,
        mut call: impl FnMut(&mut D) -> Result<()>,
    ) -> Result<()> {
        self.0(&mut |step| match step {
            Step::Restore => restore(data),
            Step::Run => call(data),
        })
    }
}

pub fn time_once(steps: Steps) -> Result<Duration> {
    steps(Step::Restore)?;
    let start = Instant::now();
    steps(Step::Run).map(|()| start.elapsed())
}

/// Times a call on a fresh copy of the input each time, and gives the last.
pub fn in_place<P: ExecutionPolicy, T: Element>(
    exec: &P,
    input: &Vector<T, P::System>,
    time: Timer,
    call: impl FnMut(&mut Vector<T, P::System>) -> Result<()>,
) -> Result<Vector<T, P::System>> {
    let mut data = exec.vector(input.len())?;
    time.run_restoring(&mut data, |data| exec.copy(input, data), call)?;
    Ok(data)
}

/// Sets up `len` items, hands one call to the timer, and gives a checksum of the result's bits.
pub type Workload<P> = fn(&P, usize, Timer) -> Result<u64>;

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    [
        scan::all(),
        reduce::all(),
        elementwise::all(),
        scatter::all(),
        by_key::all(),
        select::all(),
        segments::all(),
        histogram::all(),
        search::all(),
        merge::all(),
        sets::all(),
        bounds::all(),
        sort::all(),
    ]
    .concat()
}
