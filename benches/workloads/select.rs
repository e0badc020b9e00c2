use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![
        ("copy_if_u32", copy_if),
        ("unique_u32", unique),
        ("partition_u32", partition_copy),
        ("partition_in_place_u32", partition),
    ]
}

fn copy_if<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (input, mut output) = (words(exec, len)?, exec.vector(len)?);
    time.run(|| exec.copy_if(&input, &mut output, op!(is_odd)).map(drop))?;
    checksum(exec, &output, op!(widen))
}

fn unique<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (input, mut output) = (run_keys(exec, len)?, exec.vector(len)?);
    time.run(|| exec.unique_copy(&input, &mut output).map(drop))?;
    checksum(exec, &output, op!(widen))
}

fn partition_copy<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (input, mut yes, mut no) = (words(exec, len)?, exec.vector(len)?, exec.vector(len)?);
    time.run(|| exec.partition_copy(&input, &mut yes, &mut no, op!(is_odd)).map(drop))?;
    Ok(checksum(exec, &yes, op!(widen))?.rotate_left(1) ^ checksum(exec, &no, op!(widen))?)
}

/// After the first call the data is partitioned already, here as for the peer.
fn partition<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let mut data = words(exec, len)?;
    time.run(|| exec.partition(&mut data, op!(is_odd)).map(drop))?;
    checksum(exec, &data, op!(widen))
}
