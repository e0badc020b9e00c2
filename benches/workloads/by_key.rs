use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![("scan_by_key_u32", scan_by_key), ("reduce_by_key_u32", reduce_by_key)]
}

fn scan_by_key<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (keys, values, mut output) = (run_keys(exec, len)?, words(exec, len)?, exec.vector(len)?);
    time.run(|| exec.inclusive_scan_by_key(&keys, &values, &mut output, Plus))?;
    checksum(exec, &output, op!(widen))
}

fn reduce_by_key<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (keys, values) = (run_keys(exec, len)?, words(exec, len)?);
    let (mut firsts, mut sums) = (exec.vector(len)?, exec.vector(len)?);
    time.run(|| exec.reduce_by_key(&keys, &values, &mut firsts, &mut sums, Plus).map(drop))?;
    Ok(checksum(exec, &firsts, op!(widen))?.rotate_left(1) ^ checksum(exec, &sums, op!(widen))?)
}
