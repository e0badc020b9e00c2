use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload, in_place};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![
        ("sort_u32", |exec, len, time| sort_words(exec, &words(exec, len)?, time)),
        ("sort_few_u32", |exec, len, time| {
            let few = counting(0..len).map(op!(|i| mix(mix(i) as usize % 16) as u32));
            sort_words(exec, &exec.collect(few)?, time)
        }),
        ("sort_sorted_u32", |exec, len, time| sort_words(exec, &sorted_words(exec, 0..len)?, time)),
        ("sort_f32", |exec, len, time| {
            let sorted = in_place(exec, &floats(exec, len)?, time, |data| exec.sort(data))?;
            checksum(exec, &sorted, op!(float_bits))
        }),
        ("sort_u64", |exec, len, time| {
            checksum(
                exec,
                &in_place(exec, &wide_words(exec, len)?, time, |data| exec.sort(data))?,
                op!(|x| x),
            )
        }),
        ("sort_pairs_u32", sort_pairs),
        ("sort_by_u64", |exec, len, time| {
            let by_low_half = op!(|a: u64, b: u64| (a as u32) < b as u32);
            let sorted = in_place(exec, &wide_words(exec, len)?, time, |data| {
                exec.sort_by(data, by_low_half)
            })?;
            checksum(exec, &sorted, op!(|x| x))
        }),
        ("segmented_sort_4_u32", |exec, len, time| segmented_sort(exec, len, 4, time)),
        ("segmented_sort_256_u32", |exec, len, time| segmented_sort(exec, len, 256, time)),
        ("segmented_sort_power_u32", |exec, len, time| segmented_sort(exec, len, POWER_LAW, time)),
        ("top_k_u32", top_k),
    ]
}

const TOP: usize = 1000;

fn wide_words<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Vector<u64, P::System>> {
    exec.collect(counting(0..len).map(op!(mix)))
}

fn sort_words<P: ExecutionPolicy>(
    exec: &P,
    input: &Vector<u32, P::System>,
    time: Timer,
) -> Result<u64> {
    checksum(exec, &in_place(exec, input, time, |data| exec.sort(data))?, op!(widen))
}

fn sort_pairs<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (input, mut pairs) = (words(exec, len)?, (exec.vector(len)?, exec.vector(len)?));
    time.run_restoring(
        &mut pairs,
        |(keys, values)| exec.copy(zip((&input, counting(0..len as u32))), zip((keys, values))),
        |(keys, values)| exec.sort_by_key(keys, values),
    )?;
    Ok(checksum(exec, &pairs.0, op!(widen))?.rotate_left(1) ^ checksum(exec, &pairs.1, op!(widen))?)
}

fn segmented_sort<P: ExecutionPolicy>(exec: &P, len: usize, mean: u32, time: Timer) -> Result<u64> {
    let offsets = offsets(exec, len, mean)?;
    checksum(
        exec,
        &in_place(exec, &words(exec, len)?, time, |data| exec.segmented_sort(data, &offsets))?,
        op!(widen),
    )
}

fn top_k<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (input, mut best) = (words(exec, len)?, exec.vector(TOP.min(len))?);
    time.run(|| exec.top_k(&input, &mut best))?;
    checksum(exec, &best, op!(widen))
}
