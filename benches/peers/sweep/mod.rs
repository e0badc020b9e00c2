//! Looks for cliffs: times each family of algorithms over many inputs, and holds each to a friendly twin.

mod shapes;
mod sizes;

use std::time::Duration;

use impel::Result;
use impel::prelude::*;

use crate::Outcome;
use crate::workloads::{Steps, time_once};

/// A row is marked if it runs at less than this share of its twin's speed.
const CLIFF: f64 = 1.0 / 3.0;
/// A row's time is the least of this many runs, or of as many as fit in the patience.
const RUNS: usize = 15;
const PATIENCE: Duration = Duration::from_millis(100);
const TOP: usize = 1000;

/// Prints the rows whose `family/input` is chosen, each after its twin.
pub fn time<P: ExecutionPolicy>(exec: &P, lengths: &[usize], only: &str) -> Outcome {
    if lengths.iter().any(|&len| len < TOP) {
        return Err("the sweep takes 2^10 items or more".into());
    }
    println!("family,input,n,least_us,speed,mark");
    for &len in lengths {
        shapes::time(exec, len, only)?;
        sizes::time(exec, len, only)?;
    }
    Ok(())
}

/// The first row of a family becomes its twin.
fn report(
    (family, input, len): (&str, &str, usize),
    twin: &mut Option<Duration>,
    steps: Steps,
) -> Result<()> {
    // The first run may compile kernels, so there is always a second.
    let (mut least, mut spent) = (time_once(steps)?, Duration::ZERO);
    for _ in 1..RUNS {
        let time = time_once(steps)?;
        (least, spent) = (least.min(time), spent + time);
        if spent > PATIENCE {
            break;
        }
    }
    let speed = twin.get_or_insert(least).div_duration_f64(least);
    let (us, mark) = (least.as_secs_f64() * 1e6, if speed < CLIFF { "CLIFF" } else { "" });
    println!("{family},{input},{len},{us:.1},{speed:.2},{mark}");
    Ok(())
}
