use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![
        ("scatter_u32", scatter),
        ("scatter_max_same_u32", |exec, len, time| scatter_max(exec, len, 0, time)),
        ("scatter_max_u32", |exec, len, time| scatter_max(exec, len, u32::MAX, time)),
    ]
}

/// An odd stride visits each of a power of two of places once.
fn scatter<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let indices = exec.collect(counting(0..len).map(op!(|i| (i * 0x9E37_79B1 % len) as u32)))?;
    let (values, mut output) = (words(exec, len)?, exec.vector(len)?);
    time.run(|| exec.scatter(&values, &indices, &mut output))?;
    checksum(exec, &output, op!(|x| x as u64))
}

/// Into a million places: at random, or with a mask of zero, all into one.
fn scatter_max<P: ExecutionPolicy>(exec: &P, len: usize, mask: u32, time: Timer) -> Result<u64> {
    let indices = exec.collect(counting(0..len).map(op!(|i| (mix(i) >> 44) as u32 & mask)))?;
    let (values, mut data) = (words(exec, len)?, exec.vector(1 << 20)?);
    time.run(|| exec.scatter_reduce(&values, &indices, &mut data, Max))?;
    checksum(exec, &data, op!(widen))
}
