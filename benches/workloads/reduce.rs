use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![("reduce_f32", reduce), ("dot_f32", dot)]
}

fn reduce<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (x, mut sum) = (floats(exec, len)?, 0.0);
    time.run(|| exec.reduce(&x, 0.0, Plus).map(|total| sum = total))?;
    Ok(float_bits(sum))
}

fn dot<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (x, y, mut sum) = (floats(exec, len)?, floats(exec, len)?, 0.0);
    time.run(|| {
        exec.reduce(zip((&x, &y)).map(op!(|(x, y)| x * y)), 0.0, Plus).map(|total| sum = total)
    })?;
    Ok(float_bits(sum))
}
