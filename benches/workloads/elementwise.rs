use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![("saxpy_f32", saxpy), ("update_f32", update)]
}

fn saxpy<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (x, y, mut z, alpha) = (floats(exec, len)?, floats(exec, len)?, exec.vector(len)?, 2.0);
    time.run(|| exec.transform(zip((&x, &y)), &mut z, op!(|(x, y)| alpha * x + y)))?;
    checksum(exec, &z, op!(float_bits))
}

/// Its result does not depend on how often it runs.
fn update<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (mut x, floor) = (floats(exec, len)?, 0.5);
    time.run(|| exec.transform_in_place(&mut x, op!(|x| x.max(floor))))?;
    checksum(exec, &x, op!(float_bits))
}
