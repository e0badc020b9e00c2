//! A client with twenty different operator calls, for timing how long one takes to rebuild.

use impel::placeholders::{_1, _2, val};
use impel::prelude::*;
use impel::random::Philox;

#[derive(Clone, Copy, Debug, Element)]
struct Affine {
    a: f32,
    b: f32,
}

#[device]
impl Affine {
    fn then(self, q: Self) -> Self {
        Self { a: self.a * q.a, b: self.b * q.a + q.b }
    }
}

#[device]
fn gcd(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

fn run<P: ExecutionPolicy>(exec: &P, k: f32) -> impel::Result<()> {
    let n = 1000usize;
    let x = exec.collect(counting(0..n as u64).map(op!(|i| Philox::new(1, i).normal_f32())))?;
    let mut u =
        exec.collect(counting(0..1000u32).map(op!(|i| i.wrapping_mul(2_654_435_761) >> 8)))?;
    let (mut y, mut w, mut d) =
        (exec.vector::<f32>(n)?, exec.vector::<u32>(n)?, exec.vector::<f64>(n)?);
    exec.transform(&x, &mut y, op!(|v| v.abs().sqrt() * k))?;
    exec.transform(zip((&x, &y)), &mut d, op!(|(a, b)| f64::from(a).mul_add(2.0, b.into())))?;
    exec.transform(
        &u,
        &mut w,
        op!(|v| match v % 7 {
            0 => 1,
            1..=3 => v.count_ones(),
            _ => v / 3,
        }),
    )?;
    exec.transform(&w, &mut y, op!(|i| x[i as usize % x.len()]))?;
    exec.transform_in_place(&mut y, op!(|v| v.clamp(-k, k)))?;
    exec.transform_in_place(&mut u, _1 * val(3u32) + 1)?;
    exec.inclusive_scan(&u, &mut w, op!(gcd))?;
    exec.inclusive_scan(&x, &mut y, op!(|a, b| a.max(b)))?;
    exec.exclusive_scan(&u, &mut w, 0, op!(|a, b| a ^ b))?;
    exec.inclusive_scan(
        x.map(op!(|v| Affine { a: 1.0 - k, b: k * v })),
        y.map_output(op!(|s: Affine| s.b)),
        op!(Affine::then),
    )?;
    exec.inclusive_scan_in_place(&mut d, op!(|a, b| a + b))?;
    exec.exclusive_scan_in_place(&mut w, 1, op!(|a, b| a.saturating_add(b)))?;
    println!("{}", exec.reduce(zip((&x, &y)).map(_1 * _2), 0.0, Plus)?);
    println!(
        "{:?}",
        exec.reduce(x.map(op!(|v| (v, v))), (0.0, 0.0), op!(|a, b| (a.0.min(b.0), a.1.max(b.1))))?
    );
    println!("{}", exec.reduce(u.map(op!(|v| u64::from(v % 2 == 0))), 0, Plus)?);
    println!(
        "{:?}",
        exec.reduce_unseeded(y.enumerate(), op!(|a, b| if b.1 > a.1 { b } else { a }))?
    );
    println!("{}", exec.reduce(d.pairs().map(op!(|(a, b)| (b - a).exp())), 0.0, Plus)?);
    exec.scatter(&x, u.map(op!(|v| v % 1000)), &mut y)
}

fn main() -> impel::Result<()> {
    run(&Auto::new()?, 0.5)
}
