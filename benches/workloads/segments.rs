use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![
        ("segmented_4_f32", |exec, len, time| segmented_reduce(exec, len, 4, time)),
        ("segmented_256_f32", |exec, len, time| segmented_reduce(exec, len, 256, time)),
        ("segmented_power_f32", |exec, len, time| segmented_reduce(exec, len, POWER_LAW, time)),
        ("expand_power", expand),
    ]
}

fn segmented_reduce<P: ExecutionPolicy>(
    exec: &P,
    len: usize,
    mean: u32,
    time: Timer,
) -> Result<u64> {
    let (values, offsets) = (floats(exec, len)?, offsets(exec, len, mean)?);
    let mut sums = exec.vector(offsets.len() - 1)?;
    time.run(|| exec.segmented_reduce(&values, &offsets, &mut sums, 0.0, Plus))?;
    checksum(exec, &sums, op!(float_bits))
}

fn expand<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (offsets, mut places) = (offsets(exec, len, POWER_LAW)?, exec.vector::<(u32, u32)>(len)?);
    time.run(|| exec.expand(&offsets, &mut places))?;
    checksum(exec, &places, op!(|(segment, rank)| widen(segment) << 32 | widen(rank)))
}
