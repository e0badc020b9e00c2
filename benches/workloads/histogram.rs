use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![
        ("histogram_u8", |exec, len, time| count_bytes(exec, len, 0xFF, time)),
        ("histogram_same_u8", |exec, len, time| count_bytes(exec, len, 0, time)),
        ("histogram_f32", count_floats),
    ]
}

fn count_bytes<P: ExecutionPolicy>(exec: &P, len: usize, mask: u8, time: Timer) -> Result<u64> {
    let (bytes, mut counts) =
        (exec.collect(counting(0..len).map(op!(|i| mix(i) as u8 & mask)))?, exec.vector(256)?);
    time.run(|| exec.histogram_even(&bytes, &mut counts, 0..=255))?;
    checksum(exec, &counts, op!(widen))
}

fn count_floats<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (x, mut counts) = (floats(exec, len)?, exec.vector(256)?);
    time.run(|| exec.histogram_even(&x, &mut counts, 0.0..1.0))?;
    checksum(exec, &counts, op!(widen))
}
