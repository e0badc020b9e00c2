use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![("merge_u32", merge)]
}

fn merge<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (a, b, mut output) =
        (sorted_words(exec, 0..len / 2)?, sorted_words(exec, len / 2..len)?, exec.vector(len)?);
    time.run(|| exec.merge(&a, &b, &mut output))?;
    checksum(exec, &output, op!(widen))
}
