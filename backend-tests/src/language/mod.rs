//! The subset of Rust. Each function here is run by the backend and called directly, and the two
//! must agree.

#![allow(
    clippy::style,
    clippy::complexity,
    clippy::suspicious_arithmetic_impl,
    clippy::suspicious_op_assign_impl,
    reason = "the cases spell out the forms that they test"
)]

/// Checks a function of one seed on many.
macro_rules! agree {
    ($exec:expr, $function:path) => {
        check($exec, op!($function), $function)
    };
}

mod basics;
mod captures;
mod closures;
mod iterators;
mod library;
mod overloading;
mod traits;
mod variants;

use std::fmt::Debug;

use impel_core::Result;
use impel_core::prelude::*;

use crate::support::{assert_same, random, transformed};

pub fn cases<P: ExecutionPolicy>() -> Vec<crate::Case<P>> {
    let parts = [
        basics::cases(),
        overloading::cases(),
        traits::cases(),
        closures::cases(),
        captures::cases(),
        iterators::cases(),
        library::cases(),
        variants::cases(),
    ];
    parts.into_iter().flatten().map(|(name, case)| (format!("language::{name}"), case)).collect()
}

fn seeds() -> Vec<u64> {
    Vec::from_iter((0..300).chain([u64::MAX]).chain(random(500, |bits| bits)))
}

fn check<P: ExecutionPolicy, R: Element + PartialEq + Debug>(
    exec: &P,
    op: impl OpOn<P::System, (u64,), Output = R>,
    host: impl Fn(u64) -> R,
) -> Result<()> {
    assert_same(&transformed(exec, &seeds(), op)?, &Vec::from_iter(seeds().into_iter().map(host)));
    Ok(())
}

/// Adds an event to a record that depends on their order.
#[device]
fn note(trail: &mut u64, item: u64) {
    *trail = trail.wrapping_mul(31).wrapping_add(item).rotate_left(7);
}

/// Numbers below 4, so that many are equal.
#[device]
fn digits(seed: u64) -> [u8; 8] {
    crate::support::mix(seed).to_le_bytes().map(|byte| byte % 4)
}

/// Small floats, with both zeros and a NaN among them.
#[device]
fn float(digit: u8) -> f32 {
    [0.0, -0.0, 1.5, f32::NAN][digit as usize]
}
