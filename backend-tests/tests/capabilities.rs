//! A device refuses what it lacks before it writes, and does the rest.

use std::sync::atomic::Ordering::Relaxed;

use impel_core::backend::Capabilities;
use impel_core::prelude::*;
use impel_core::{Error, Result, math};
use impel_interpreter::interpreter;

#[track_caller]
fn assert_lacks<T>(outcome: Result<T>, what: &str) {
    assert!(matches!(outcome, Err(Error::Unsupported(message)) if message.contains(what)));
}

#[test]
fn without_f64_they_can_still_be_moved() -> Result<()> {
    let exec = interpreter(Capabilities { has_f64: false, ..Capabilities::ALL });
    let mut items = exec.upload(&[1.5, 2.5f64])?;
    assert_lacks(exec.inclusive_scan_in_place(&mut items, Plus), "f64");
    assert_lacks(exec.collect(counting(0..2).map(op!(|x| x as f64))), "f64");
    assert_eq!(exec.collect(items.rev())?.to_vec()?, [2.5, 1.5]);
    assert_eq!(exec.reduce(constant(0.5f32, 3), 0.0, Plus)?, 1.5);
    Ok(())
}

#[test]
fn the_mathematics_of_f32_needs_no_f64() -> Result<()> {
    let exec = interpreter(Capabilities { has_f64: false, ..Capabilities::ALL });
    let of_each_method = op!(|x| {
        math::erf(math::cbrt(math::asin(math::tanh(math::powf(math::sin(x), math::log2(x))))))
    });
    let results = exec.collect(constant(2f32, 1).map(of_each_method))?;
    assert!((results.get(0)? - 0.81167).abs() < 1e-5);
    assert_lacks(exec.collect(constant(2f64, 1).map(op!(math::exp))), "f64");
    Ok(())
}

#[test]
fn without_subnormals_there_is_no_f32_arithmetic() -> Result<()> {
    let exec = interpreter(Capabilities { keeps_subnormals: false, ..Capabilities::ALL });
    assert_lacks(exec.reduce(constant(0.5f32, 3), 0.0, Plus), "subnormals");
    assert_eq!(exec.reduce(constant(0.5f64, 3), 0.0, Plus)?, 1.5);
    Ok(())
}

#[test]
fn without_wide_atomics_the_narrow_ones_work() -> Result<()> {
    let exec = interpreter(Capabilities { has_wide_atomics: false, ..Capabilities::ALL });
    let (mut narrow, mut wide) = (exec.vector::<u32>(1)?, exec.vector::<u64>(1)?);
    let (narrow_place, wide_place) = (narrow.atomic(), wide.atomic());
    assert_lacks(
        exec.for_each(counting(0..3), op!(|x| wide_place[0].store(x, Relaxed))),
        "atomic of 64 bits",
    );
    exec.for_each(constant(5, 1), op!(|x| narrow_place[0].store(x, Relaxed)))?;
    assert_eq!(narrow.get(0)?, 5);
    Ok(())
}

#[test]
fn a_value_past_the_limit_is_refused() -> Result<()> {
    let exec = interpreter(Capabilities { max_value_bytes: 64, ..Capabilities::ALL });
    assert_lacks(exec.collect(constant([1u8; 65], 1)), "65 bytes");
    assert_eq!(exec.collect(constant([1u8; 64], 1))?.get(0)?, [1; 64]);
    Ok(())
}
