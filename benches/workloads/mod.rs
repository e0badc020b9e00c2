//! The workloads of both benchmarks, written once for every backend. Those that the peers have
//! too take the same data as in `peers/gpu_peers.cu`.

mod scan_family;
mod sort;

use std::time::{Duration, Instant};

use impel::Result;
use impel::prelude::*;

pub enum Step {
    /// Puts the input back, outside the timing.
    Restore,
    Run,
}

pub type Steps<'a> = &'a mut dyn FnMut(Step) -> Result<()>;

/// Takes both steps, in turn, as often as it needs to.
pub struct Timer<'a>(pub &'a mut dyn FnMut(Steps) -> Result<()>);

impl Timer<'_> {
    pub fn run(self, mut call: impl FnMut() -> Result<()>) -> Result<()> {
        self.run_restoring(&mut (), |()| Ok(()), |()| call())
    }

    pub fn run_restoring<D>(
        self,
        data: &mut D,
        restore: impl Fn(&mut D) -> Result<()>,
        mut call: impl FnMut(&mut D) -> Result<()>,
    ) -> Result<()> {
        self.0(&mut |step| match step {
            Step::Restore => restore(data),
            Step::Run => call(data),
        })
    }
}

pub fn time_once(steps: Steps) -> Result<Duration> {
    steps(Step::Restore)?;
    let start = Instant::now();
    steps(Step::Run).map(|()| start.elapsed())
}

/// Sets up `len` items, hands one call to the timer, and gives a checksum of the result's bits.
pub type Workload<P> = fn(&P, usize, Timer) -> Result<u64>;

pub fn all<P: ExecutionPolicy>() -> Vec<(&'static str, Workload<P>)> {
    let basics: [(_, Workload<P>); _] = [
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
        ("reduce_f32", reduce),
        ("dot_f32", dot),
        ("saxpy_f32", saxpy),
        ("update_f32", update),
        ("scatter_u32", scatter),
    ];
    [&basics[..], &scan_family::all(), &sort::all()].concat()
}

/// SplitMix64's output function.
#[device]
pub fn mix(i: usize) -> u64 {
    let z = (i as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

#[device]
pub fn unit(i: usize) -> f32 {
    (mix(i) >> 40) as f32 / 16_777_216.0
}

#[device]
fn float_bits(x: f32) -> u64 {
    x.to_bits() as u64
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

fn words<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Vector<u32, P::System>> {
    exec.collect(counting(0..len).map(op!(|i| mix(i) as u32)))
}

fn floats<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Vector<f32, P::System>> {
    exec.collect(counting(0..len).map(op!(unit)))
}

fn checksum<P: ExecutionPolicy, T: Element>(
    exec: &P,
    items: &Vector<T, P::System>,
    bits: impl OpOn<P::System, (T,), Output = u64>,
) -> Result<u64> {
    exec.reduce(
        items.map(bits).enumerate().map(op!(|(i, bits)| bits.wrapping_mul(2 * i as u64 + 1))),
        0,
        Plus,
    )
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

/// An odd stride visits each of a power of two of places once.
fn scatter<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let indices = exec.collect(counting(0..len).map(op!(|i| (i * 0x9E37_79B1 % len) as u32)))?;
    let (values, mut output) = (words(exec, len)?, exec.vector(len)?);
    time.run(|| exec.scatter(&values, &indices, &mut output))?;
    checksum(exec, &output, op!(|x| x as u64))
}
