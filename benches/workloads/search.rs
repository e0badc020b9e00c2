use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![("find_last_u32", find_last), ("min_element_f32", min_element)]
}

fn find_last<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (mut input, mut found) = (exec.vector(len)?, None);
    input.set(len - 1, 1)?;
    time.run(|| exec.find_if(&input, op!(is_odd)).map(|at| found = at))?;
    Ok(found.map_or(0, |at| at as u64))
}

pub fn min_element<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (x, mut found) = (floats(exec, len)?, None);
    time.run(|| exec.min_element(&x).map(|least| found = least))?;
    Ok(found.map_or(0, |(at, _)| at as u64))
}
