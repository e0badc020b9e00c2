//! Workloads by key and by offsets, selections and histograms.

use impel::Result;
use impel::prelude::*;

use super::{Timer, Workload, checksum, float_bits, floats, mix, words};

pub fn all<P: ExecutionPolicy>() -> [(&'static str, Workload<P>); 17] {
    [
        ("scan_by_key_u32", scan_by_key),
        ("reduce_by_key_u32", reduce_by_key),
        ("copy_if_u32", copy_if),
        ("unique_u32", unique),
        ("partition_u32", partition_copy),
        ("partition_in_place_u32", partition),
        ("segmented_4_f32", |exec, len, time| segmented_reduce(exec, len, 4, time)),
        ("segmented_256_f32", |exec, len, time| segmented_reduce(exec, len, 256, time)),
        ("segmented_power_f32", |exec, len, time| segmented_reduce(exec, len, POWER_LAW, time)),
        ("expand_power", expand),
        ("histogram_u8", |exec, len, time| count_bytes(exec, len, 0xFF, time)),
        ("histogram_same_u8", |exec, len, time| count_bytes(exec, len, 0, time)),
        ("histogram_f32", count_floats),
        ("scatter_max_same_u32", |exec, len, time| scatter_max(exec, len, 0, time)),
        ("scatter_max_u32", |exec, len, time| scatter_max(exec, len, u32::MAX, time)),
        ("find_last_u32", find_last),
        ("min_element_f32", min_element),
    ]
}

pub const POWER_LAW: u32 = 0;

#[device]
fn is_odd(word: u32) -> bool {
    word & 1 == 1
}

#[device]
pub fn widen(word: u32) -> u64 {
    word as u64
}

/// Ascending keys in runs of 64 on average.
fn run_keys<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Vector<u32, P::System>> {
    let mut keys = exec.vector(len)?;
    let starts = counting(0..len).map(op!(|i| mix(i).is_multiple_of(64) as u32));
    exec.inclusive_scan(starts, &mut keys, Plus).map(|()| keys)
}

/// Of segments up to twice the mean, or by a power law whose mean is 16.
pub fn offsets<P: ExecutionPolicy>(
    exec: &P,
    len: usize,
    mean: u32,
) -> Result<Vector<u32, P::System>> {
    let segments = len / if mean == POWER_LAW { 16 } else { mean as usize };
    let lengths = counting(0..segments).map(op!(|i| {
        let (bits, scale) = (mix(i), 1u64 << mix(i).trailing_zeros().min(20));
        if mean == POWER_LAW { scale + (bits >> 32) % scale } else { bits % (2 * mean as u64 + 1) }
    }));
    let mut offsets = exec.vector(segments + 1)?;
    exec.counts_to_offsets(lengths, &mut offsets)?;
    exec.transform_in_place(&mut offsets, op!(|offset: u32| offset.min(len as u32)))
        .map(|()| offsets)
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

fn segmented_reduce<P: ExecutionPolicy>(
    exec: &P,
    len: usize,
    mean: u32,
    time: Timer,
) -> Result<u64> {
    let (values, offsets) = (floats(exec, len)?, offsets(exec, len, mean)?);
    let mut sums = exec.vector(offsets.len() - 1)?;
    time.run(|| exec.segmented_reduce(&values, &offsets, &mut sums, 0.0, Plus))?;
    checksum(exec, &sums, op!(float_bits))
}

fn expand<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (offsets, mut places) = (offsets(exec, len, POWER_LAW)?, exec.vector::<(u32, u32)>(len)?);
    time.run(|| exec.expand(&offsets, &mut places))?;
    checksum(exec, &places, op!(|(segment, rank)| widen(segment) << 32 | widen(rank)))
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

/// Into a million places: at random, or with a mask of zero, all into one.
fn scatter_max<P: ExecutionPolicy>(exec: &P, len: usize, mask: u32, time: Timer) -> Result<u64> {
    let indices = exec.collect(counting(0..len).map(op!(|i| (mix(i) >> 44) as u32 & mask)))?;
    let (values, mut data) = (words(exec, len)?, exec.vector(1 << 20)?);
    time.run(|| exec.scatter_reduce(&values, &indices, &mut data, Max))?;
    checksum(exec, &data, op!(widen))
}

fn find_last<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (mut input, mut found) = (exec.vector(len)?, None);
    input.set(len - 1, 1)?;
    time.run(|| exec.find_if(&input, op!(is_odd)).map(|at| found = at))?;
    Ok(found.map_or(0, |at| at as u64))
}

fn min_element<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (x, mut found) = (floats(exec, len)?, None);
    time.run(|| exec.min_element(&x).map(|least| found = least))?;
    Ok(found.map_or(0, |(at, _)| at as u64))
}
