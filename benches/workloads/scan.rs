use impel::Result;
use impel::prelude::*;

use super::data::*;
use super::{Timer, Workload};

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    vec![
        ("scan_u32", |exec, len, time| {
            scan(exec, &words(exec, len)?, Plus, op!(|x| x as u64), time)
        }),
        ("scan_f32", |exec, len, time| {
            scan(exec, &floats(exec, len)?, Plus, op!(float_bits), time)
        }),
        ("scan_u64", |exec, len, time| {
            scan(exec, &exec.collect(counting(0..len).map(op!(mix)))?, Plus, op!(|x| x), time)
        }),
        ("scan_affine_f32", scan_affine),
        ("scan_mapped_u32", scan_mapped),
        ("scan_zipped_u32", scan_zipped),
    ]
}

#[derive(Clone, Copy, Element)]
struct Affine {
    a: f32,
    b: f32,
}

#[device]
fn compose(p: Affine, q: Affine) -> Affine {
    Affine { a: p.a * q.a, b: p.b * q.a + q.b }
}

fn scan<P: ExecutionPolicy, T: Element>(
    exec: &P,
    input: &Vector<T, P::System>,
    op: impl OpOn<P::System, (T, T), Output = T> + Copy,
    bits: impl OpOn<P::System, (T,), Output = u64>,
    time: Timer,
) -> Result<u64> {
    let mut output = exec.vector(input.len())?;
    time.run(|| exec.inclusive_scan(input, &mut output, op))?;
    checksum(exec, &output, bits)
}

fn scan_affine<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let input =
        exec.collect(counting(0..len).map(op!(|i| Affine { a: unit(2 * i), b: unit(2 * i + 1) })))?;
    scan(exec, &input, op!(compose), op!(|map| float_bits(map.a) << 32 | float_bits(map.b)), time)
}

/// Moves the same bytes as `scan_u32`.
fn scan_mapped<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (input, mut output, shift) =
        (words(exec, len)?, exec.vector(len)?, len.trailing_zeros() % 8);
    time.run(|| exec.inclusive_scan(input.map(op!(|x| (x >> shift) ^ x)), &mut output, Plus))?;
    checksum(exec, &output, op!(|x| x as u64))
}

/// Moves one and a half times the bytes of `scan_u32`.
fn scan_zipped<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (a, mut output) = (words(exec, len)?, exec.vector(len)?);
    let b = exec.collect(a.rev())?;
    time.run(|| {
        exec.inclusive_scan(zip((&a, &b)).map(op!(|(a, b)| a.wrapping_mul(b))), &mut output, Plus)
    })?;
    checksum(exec, &output, op!(|x| x as u64))
}
