//! Ordinary inputs that a method may take badly, each beside a friendly twin of the same length.

use impel::Result;
use impel::prelude::*;

use crate::workloads::data::{checksum, float_bits, floats, is_odd, mix, widen, words};
use crate::workloads::search::min_element;
use crate::workloads::{Timer, Workload, in_place};

pub struct Cliff<P> {
    pub name: &'static str,
    pub workload: Workload<P>,
    pub twin: Option<Workload<P>>,
}

fn cliff<P>(name: &'static str, workload: Workload<P>, twin: Workload<P>) -> Cliff<P> {
    Cliff { name, workload, twin: Some(twin) }
}

const FEW: u32 = 256;
const MANY: u32 = 1 << 20;

pub fn of_gpus<P: ExecutionPolicy>() -> Vec<Cliff<P>> {
    vec![
        cliff(
            "scatter_sum_u8_zipf",
            |exec, len, time| sum_bytes(exec, &zipf(exec, len)?, time),
            |exec, len, time| sum_bytes(exec, &uniform(exec, len, MANY)?, time),
        ),
        cliff(
            "histogram_8193",
            |exec, len, time| histogram(exec, &uniform(exec, len, 8193)?, 8193, time),
            |exec, len, time| histogram(exec, &uniform(exec, len, 8192)?, 8192, time),
        ),
        cliff(
            "histogram_late_pair",
            |exec, len, time| histogram(exec, &pair_after(exec, len, len / 4, 65_537)?, MANY, time),
            histogram_of_many,
        ),
        cliff("transform_bytes32", transform_bytes, transform_quads),
        cliff("copy_if_bytes32", copy_bytes_if, copy_quads_if),
        cliff("sort_bytes32", sort_bytes, sort_quads),
        cliff(
            "scan_misaligned_u32",
            |exec, len, time| scan_from(exec, len, (1, 3), time),
            |exec, len, time| scan_from(exec, len, (0, 0), time),
        ),
        cliff(
            "copy_if_misaligned_u32",
            |exec, len, time| copy_if_from(exec, len, (1, 3), time),
            |exec, len, time| copy_if_from(exec, len, (0, 0), time),
        ),
        cliff(
            "scatter_12_one_place",
            |exec, len, time| scatter_triples(exec, &uniform(exec, len, 1)?, time),
            |exec, len, time| scatter_triples(exec, &runs(exec, len, 1)?, time),
        ),
        cliff("scatter_sum_f32_8", sum_floats, histogram_of_few),
        // Its peer is in torch_peers.py.
        Cliff { name: "argmin_f32", workload: min_element, twin: None },
    ]
}

pub fn of_cpus<P: ExecutionPolicy>() -> Vec<Cliff<P>> {
    vec![
        cliff(
            "sort_text16",
            |exec, len, time| sort_text(exec, len, true, time),
            |exec, len, time| sort_text(exec, len, false, time),
        ),
        cliff(
            "sort_sparse_u64",
            |exec, len, time| sort_masked(exec, len, 0x0101_0101_0101_0101, time),
            |exec, len, time| sort_masked(exec, len, u64::MAX, time),
        ),
        cliff(
            "histogram_two_values",
            |exec, len, time| histogram(exec, &pair_after(exec, len, 0, 65_537)?, MANY, time),
            |exec, len, time| histogram(exec, &pair_after(exec, len, 0, 1)?, MANY, time),
        ),
        cliff("histogram_many_bins", histogram_of_many, histogram_of_few),
        cliff(
            "remove_if_few",
            |exec, len, time| remove_below(exec, len, u32::MAX / 100, time),
            |exec, len, time| remove_below(exec, len, 0, time),
        ),
        cliff("partition_half", partition_half, |exec, len, time| {
            remove_below(exec, len, u32::MAX / 2, time)
        }),
        cliff(
            "scatter_few_places",
            |exec, len, time| scatter_words(exec, &uniform(exec, len, FEW)?, time),
            |exec, len, time| scatter_words(exec, &runs(exec, len, 1)?, time),
        ),
        cliff(
            "reduce_by_key_singles",
            |exec, len, time| reduce_runs(exec, len, 1, time),
            |exec, len, time| reduce_runs(exec, len, 1000, time),
        ),
        cliff("scatter_sum_f32_8", sum_floats, histogram_of_few),
    ]
}

type Words<P> = Vector<u32, <P as impel::backend::Backend>::System>;

fn uniform<P: ExecutionPolicy>(exec: &P, len: usize, kinds: u32) -> Result<Words<P>> {
    exec.collect(counting(0..len).map(op!(|i| (mix(i) >> 32) as u32 % kinds)))
}

/// Each octave below [`MANY`] is as likely as any other, as under Zipf's law.
fn zipf<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Words<P>> {
    exec.collect(counting(0..len).map(op!(|i| {
        let octave = 1u32 << (mix(i) as u32 % MANY.ilog2());
        octave - 1 + (mix(i) >> 32) as u32 % octave
    })))
}

/// Uniform below [`MANY`] up to `start`, and from there zero or `other`, at random.
fn pair_after<P: ExecutionPolicy>(
    exec: &P,
    len: usize,
    start: usize,
    other: u32,
) -> Result<Words<P>> {
    exec.collect(counting(0..len).map(op!(|i| {
        let bits = (mix(i) >> 32) as u32;
        if i < start { bits % MANY } else { bits % 2 * other }
    })))
}

/// Counts up from zero, with each number `run` times.
fn runs<P: ExecutionPolicy>(exec: &P, len: usize, run: usize) -> Result<Words<P>> {
    exec.collect(counting(0..len).map(op!(|i| (i / run) as u32)))
}

fn histogram<P: ExecutionPolicy>(exec: &P, x: &Words<P>, bins: u32, time: Timer) -> Result<u64> {
    let mut counts = exec.vector(bins as usize)?;
    time.run(|| exec.histogram_even(x, &mut counts, 0..bins))?;
    checksum(exec, &counts, op!(widen))
}

fn histogram_of_few<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    histogram(exec, &uniform(exec, len, FEW)?, FEW, time)
}

fn histogram_of_many<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    histogram(exec, &uniform(exec, len, MANY)?, MANY, time)
}

fn sum_bytes<P: ExecutionPolicy>(exec: &P, indices: &Words<P>, time: Timer) -> Result<u64> {
    let values = exec.collect(counting(0..indices.len()).map(op!(|i| mix(!i >> 1) as u8)))?;
    let mut sums = exec.vector(MANY as usize)?;
    time.run_restoring(
        &mut sums,
        |sums| exec.fill(sums, 0),
        |sums| exec.scatter_reduce(&values, indices, sums, Plus),
    )?;
    checksum(exec, &sums, op!(|sum| sum as u64))
}

fn sum_floats<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (values, indices) = (floats(exec, len)?, uniform(exec, len, FEW)?);
    let mut sums = exec.vector(FEW as usize)?;
    time.run_restoring(
        &mut sums,
        |sums| exec.fill(sums, 0.0),
        |sums| exec.scatter_reduce(&values, &indices, sums, Plus),
    )?;
    checksum(exec, &sums, op!(float_bits))
}

/// The values for one place are equal, so that the result is defined.
fn scatter_words<P: ExecutionPolicy>(exec: &P, indices: &Words<P>, time: Timer) -> Result<u64> {
    let values = exec.collect(indices.map(op!(|at: u32| !at)))?;
    let mut output = exec.vector(indices.len())?;
    time.run(|| exec.scatter(&values, indices, &mut output))?;
    checksum(exec, &output, op!(widen))
}

/// Likewise.
fn scatter_triples<P: ExecutionPolicy>(exec: &P, indices: &Words<P>, time: Timer) -> Result<u64> {
    let values = exec.collect(indices.map(op!(|at: u32| [!at, at + 1, at + 2])))?;
    let mut output = exec.vector(indices.len())?;
    time.run(|| exec.scatter(&values, indices, &mut output))?;
    checksum(exec, &output, op!(|[a, b, c]| (widen(a) << 32 | widen(b)) ^ widen(c) << 16))
}

#[device]
fn random_quad(i: usize) -> [u64; 4] {
    [mix(4 * i), mix(4 * i + 1), mix(4 * i + 2), mix(4 * i + 3)]
}

#[device]
fn random_bytes<const N: usize>(i: usize) -> [u8; N] {
    let mut bytes = [0; N];
    for (at, byte) in bytes.iter_mut().enumerate() {
        *byte = (mix((N * i + at) / 8) >> (at % 8 * 8)) as u8;
    }
    bytes
}

#[device]
fn digest_quad(quad: [u64; 4]) -> u64 {
    quad[0] ^ quad[1].rotate_left(1) ^ quad[2].rotate_left(2) ^ quad[3].rotate_left(3)
}

#[device]
fn digest_bytes<const N: usize>(bytes: [u8; N]) -> u64 {
    let mut digest = 0u64;
    for byte in bytes {
        digest = digest.wrapping_mul(257).wrapping_add(byte as u64);
    }
    digest
}

/// The same three calls on 32-byte items of one type.
macro_rules! wide_workloads {
    ($Item:ty, $random:ident, $digest:ident: $transform:ident, $copy_if:ident, $sort:ident) => {
        fn $transform<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
            let input = exec.collect(counting(0..len).map(op!(|i| -> $Item { $random(i) })))?;
            let mut output = exec.vector(len)?;
            let flip_first = op!(|mut item: $Item| {
                item[0] ^= 1;
                item
            });
            time.run(|| exec.transform(&input, &mut output, flip_first))?;
            checksum(exec, &output, op!(|item: $Item| $digest(item)))
        }

        fn $copy_if<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
            let input = exec.collect(counting(0..len).map(op!(|i| -> $Item { $random(i) })))?;
            let (mut output, starts_odd) = (exec.vector(len)?, op!(|item: $Item| item[0] & 1 == 1));
            time.run(|| exec.copy_if(&input, &mut output, starts_odd).map(drop))?;
            checksum(exec, &output, op!(|item: $Item| $digest(item)))
        }

        fn $sort<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
            let input = exec.collect(counting(0..len).map(op!(|i| -> $Item { $random(i) })))?;
            let sorted = in_place(exec, &input, time, |data| exec.sort(data))?;
            checksum(exec, &sorted, op!(|item: $Item| $digest(item)))
        }
    };
}

wide_workloads!([u8; 32], random_bytes, digest_bytes: transform_bytes, copy_bytes_if, sort_bytes);
wide_workloads!([u64; 4], random_quad, digest_quad: transform_quads, copy_quads_if, sort_quads);

fn scan_from<P: ExecutionPolicy>(
    exec: &P,
    len: usize,
    (from, to): (usize, usize),
    time: Timer,
) -> Result<u64> {
    let (input, mut output) = (words(exec, from + len)?, exec.vector(to + len)?);
    time.run(|| exec.inclusive_scan(input.slice(from..), output.slice_mut(to..), Plus))?;
    checksum(exec, &output, op!(widen))
}

fn copy_if_from<P: ExecutionPolicy>(
    exec: &P,
    len: usize,
    (from, to): (usize, usize),
    time: Timer,
) -> Result<u64> {
    let (input, mut output) = (words(exec, from + len)?, exec.vector(to + len)?);
    time.run(|| exec.copy_if(input.slice(from..), output.slice_mut(to..), op!(is_odd)).map(drop))?;
    checksum(exec, &output, op!(widen))
}

fn sort_text<P: ExecutionPolicy>(exec: &P, len: usize, is_dna: bool, time: Timer) -> Result<u64> {
    let letters = *b"ACGT";
    let input = exec.collect(counting(0..len).map(op!(|i| {
        let mut text: [u8; 16] = random_bytes(i);
        if is_dna {
            for byte in text.iter_mut() {
                *byte = letters[*byte as usize % 4];
            }
        }
        text
    })))?;
    let sorted = in_place(exec, &input, time, |data| exec.sort(data))?;
    checksum(exec, &sorted, op!(|text: [u8; 16]| digest_bytes(text)))
}

fn sort_masked<P: ExecutionPolicy>(exec: &P, len: usize, mask: u64, time: Timer) -> Result<u64> {
    let input = exec.collect(counting(0..len).map(op!(|i| mix(i) & mask)))?;
    checksum(exec, &in_place(exec, &input, time, |data| exec.sort(data))?, op!(|x| x))
}

fn remove_below<P: ExecutionPolicy>(exec: &P, len: usize, limit: u32, time: Timer) -> Result<u64> {
    let mut kept = 0;
    let mut data = in_place(exec, &words(exec, len)?, time, |data| {
        exec.remove_if(data, op!(|x| x < limit)).map(|count| kept = count)
    })?;
    data.truncate(kept);
    checksum(exec, &data, op!(widen))
}

fn partition_half<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let data = in_place(exec, &words(exec, len)?, time, |data| {
        exec.partition(data, op!(is_odd)).map(drop)
    })?;
    checksum(exec, &data, op!(widen))
}

fn reduce_runs<P: ExecutionPolicy>(exec: &P, len: usize, run: usize, time: Timer) -> Result<u64> {
    let (keys, values) = (runs(exec, len, run)?, words(exec, len)?);
    let (mut firsts, mut sums) = (exec.vector(len)?, exec.vector(len)?);
    time.run(|| exec.reduce_by_key(&keys, &values, &mut firsts, &mut sums, Plus).map(drop))?;
    Ok(checksum(exec, &firsts, op!(widen))?.rotate_left(1) ^ checksum(exec, &sums, op!(widen))?)
}
