//! `Philox`, inside operators.

use impel_core::Result;
use impel_core::prelude::*;
use impel_core::random::Philox;

use crate::support::{assert_same, transformed};

cases![
    known_answers,
    every_backend_draws_the_same,
    ranges_are_unbiased,
    floats_have_their_moments,
    seeds_and_streams_are_unrelated
];

/// The vectors that the algorithm's authors publish with Random123: counter, key, output.
fn known_answers<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let vectors = [
        ([0; 4], [0; 2], [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]),
        ([u32::MAX; 4], [u32::MAX; 2], [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]),
        (
            [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344],
            [0xa409_3822, 0x299f_31d0],
            [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
        ),
    ];
    let join = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
    let inputs =
        vectors.map(|([a, b, c, d], [low, high], _)| (join(low, high), join(c, d), join(a, b)));
    let block = op!(|(seed, stream, block)| {
        let mut random = Philox::new(seed, stream);
        random.skip_blocks(block);
        [random.next_u32(), random.next_u32(), random.next_u32(), random.next_u32()]
    });
    assert_eq!(transformed(exec, &inputs, block)?, vectors.map(|(.., output)| output));
    Ok(())
}

#[device]
fn draw(stream: u64) -> (u64, u32, u64, i32, i64, f32, f64, (f32, f64)) {
    let mut random = Philox::new(42, stream);
    (
        random.next_u64(),
        random.range_u32(5..3 << 30),
        random.range_u64(5..3 << 62),
        random.range_i32(i32::MIN..i32::MAX),
        random.range_i64(-3..-1),
        random.uniform_f32(),
        random.uniform_f64(),
        (random.normal_f32(), random.normal_f64()),
    )
}

fn every_backend_draws_the_same<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let draws = exec.collect(counting(0..2000).map(op!(draw)))?.to_vec()?;
    assert_same(&draws, &Vec::from_iter((0..2000).map(draw)));
    let in_range = |&(_, a, b, _, c, x, y, _): &(u64, u32, u64, i32, i64, f32, f64, _)| {
        (5..3 << 30).contains(&a)
            && (5..3 << 62).contains(&b)
            && (-3..-1).contains(&c)
            && (0.0..1.0).contains(&x)
            && (0.0..1.0).contains(&y)
    };
    assert!(draws.iter().all(in_range));
    Ok(())
}

const DRAWS: u64 = 100_000;

/// The means of `N` values, each drawn from its own stream. With a deviation of 1, a mean strays
/// by about 0.003.
fn means<P: ExecutionPolicy, const N: usize>(
    exec: &P,
    draw: impl OpOn<P::System, (u64,), Output = [f64; N]>,
) -> Result<[f64; N]> {
    let draws = exec.collect(counting(0..DRAWS).map(draw))?.to_vec()?;
    Ok(std::array::from_fn(|i| draws.iter().map(|values| values[i]).sum::<f64>() / DRAWS as f64))
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N], tolerance: f64) {
    assert!(
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < tolerance),
        "{found:?}"
    );
}

/// Over three quarters of a word, a remainder would favour the first third by two to one, and a
/// product with no retry the multiples of three.
fn ranges_are_unbiased<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let shares = op!(|stream| {
        let mut random = Philox::new(1, stream);
        let (a, b) = (random.range_u32(0..3 << 30), random.range_u64(0..3 << 62));
        [
            f64::from(a < 1 << 30),
            f64::from(a.is_multiple_of(3)),
            f64::from(b < 1 << 62),
            f64::from(b.is_multiple_of(3)),
        ]
    });
    assert_near(means(exec, shares)?, [1.0 / 3.0; 4], 0.01);
    Ok(())
}

fn floats_have_their_moments<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let moments = op!(|stream| {
        let mut random = Philox::new(2, stream);
        let (u, v, x, y) = (
            f64::from(random.uniform_f32()),
            random.uniform_f64(),
            f64::from(random.normal_f32()),
            random.normal_f64(),
        );
        [u, u * u, v, v * v, x, x * x, f64::from(x.abs() < 1.0), y, y * y, f64::from(y.abs() < 1.0)]
    });
    assert_near(
        means(exec, moments)?,
        [0.5, 1.0 / 3.0, 0.5, 1.0 / 3.0, 0.0, 1.0, 0.6827, 0.0, 1.0, 0.6827],
        0.015,
    );
    Ok(())
}

/// A generator that mixed its seed into the counter would give the same numbers in another order.
fn seeds_and_streams_are_unrelated<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut numbers = exec
        .collect(counting(0..32 * 32 * 32).map(op!(|i| {
            let mut random = Philox::new(i % 32, i / 32 % 32);
            random.skip_blocks(i / 1024);
            random.next_u64()
        })))?
        .to_vec()?;
    numbers.sort_unstable();
    assert!(numbers.windows(2).all(|pair| pair[0] != pair[1]));
    Ok(())
}
