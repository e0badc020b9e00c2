use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![("lower_bound_u32", lower_bound)]
}

fn lower_bound<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (sorted, queries, mut places) =
        (sorted_words(exec, len..2 * len)?, words(exec, len)?, exec.vector(len)?);
    time.run(|| exec.lower_bound(&sorted, &queries, &mut places))?;
    checksum(exec, &places, op!(widen))
}
