//! glam's vectors and `Complex`. Each operation is run by a backend and called directly, and the bits must agree.

#![allow(clippy::op_ref, reason = "the cases spell out the forms that they test")]

#[path = "../backends/mod.rs"]
mod backends;
mod complex;
mod vectors;

use std::fmt::Debug;

use impel_core::prelude::*;
use impel_core::random::Philox;
use libtest_mimic::Failed;

struct All;

impl backends::Cases for All {
    fn cases<P: ExecutionPolicy>() -> Vec<backends::Case<P>> {
        [vectors::cases(), complex::cases()].concat()
    }
}

/// Groups of numbers. Each group is all ordinary, all special, a mixture, or any bits.
fn numbers<T: Float, const N: usize>() -> impl Iterator<Item = [T; N]> {
    let edges = [T::INFINITY, T::NAN, T::MAX, T::MIN_POSITIVE, T::MIN_POSITIVE / 8.cast()];
    let ties =
        [0.0, 0.0, 0.0, 0.3, 0.5, 1.0, 1.5, 2.5, 0.499_999_97, 8_388_607.5, 8_388_609.0, 3e9];
    let special = Vec::from_iter(ties.map(f64::cast::<T>).into_iter().chain(edges));
    (0..1000).map(move |group| {
        let mut random = Philox::new(1, group);
        std::array::from_fn(|_| {
            let size = match group % 4 {
                0 => f32::from_bits(random.next_u32()).cast(),
                kind if random.range_u64(1..3) < kind => {
                    special[random.next_u32() as usize % special.len()]
                }
                _ => (random.uniform_f64() * 8.0).cast(),
            };
            if random.next_u32().is_multiple_of(2) { size } else { -size }
        })
    })
}

/// `Debug` tells any two floats apart but NaNs, whose sign and payload Rust leaves open.
fn check<P: ExecutionPolicy, T: Element + Debug, R: Element + Debug>(
    exec: &P,
    inputs: &[T],
    op: impl OpOn<P::System, (T,), Output = R>,
    host: impl Fn(T) -> R,
) -> Result<(), Failed> {
    let results = exec.collect(exec.upload(inputs)?.map(op))?.to_vec()?;
    for (&input, found) in inputs.iter().zip(results) {
        let (found, expected) = (format!("{found:?}"), format!("{:?}", host(input)));
        if found != expected {
            return Err(format!("for {input:?}\nit gives {found}\nand not  {expected}").into());
        }
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    backends::main::<All>(backends::seq_and_interpreter::<All>)
}
