//! The scans. Most cases check the reductions too, as their last items.

use impel_core::Result;
use impel_core::prelude::*;

use crate::support::{
    affine, all_lengths, assert_holds, capped, check_exact, compose, lengths, random, running,
    shifted,
};

cases![
    by_hand,
    sums_at_every_length,
    the_seed_has_the_items_type,
    the_earlier_item_is_the_left_operand,
    maps_compose_in_order,
    the_operator_sees_only_real_items,
    operands_are_always_neighbours,
    in_place_equals_out_of_place,
    every_alignment,
    scratch_is_reused_across_types_and_threads,
];

fn by_hand<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut data, mut output) = (exec.upload(&[3u32, 1, 4, 1, 5])?, exec.vector(5)?);
    exec.inclusive_scan(&data, &mut output, Plus)?;
    assert_holds(&output, &[3, 4, 8, 9, 14])?;
    exec.inclusive_scan_from(&data, &mut output, 10, Plus)?;
    assert_holds(&output, &[13, 14, 18, 19, 24])?;
    exec.exclusive_scan_in_place(&mut data, 10, Plus)?;
    assert_holds(&data, &[10, 13, 14, 18, 19])
}

fn sums_at_every_length<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    all_lengths().try_for_each(|len| {
        check_exact(exec, &random(len, |bits| bits as u32), 7, Plus, u32::wrapping_add)
    })
}

fn the_seed_has_the_items_type<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut output = exec.vector(3)?;
    exec.exclusive_scan(
        &exec.upload(&[3_000_000_000i64, 4_000_000_000, 5])?,
        &mut output,
        0,
        Plus,
    )?;
    assert_holds(&output, &[0, 3_000_000_000, 7_000_000_000])?;
    lengths()
        .try_for_each(|len| check_exact(exec, &vec![3_000_000_000i64; len], 0, Plus, |a, b| a + b))
}

#[device]
fn latest_nonzero(left: u32, right: u32) -> u32 {
    if right == 0 { left } else { right }
}

fn the_earlier_item_is_the_left_operand<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (op, mut output) = (op!(latest_nonzero), exec.vector(8)?);
    exec.inclusive_scan(&exec.upload(&[0, 7, 0, 0, 3, 0, 9, 0])?, &mut output, op)?;
    assert_holds(&output, &[0, 7, 7, 7, 3, 3, 9, 9])?;
    let sparse = |bits: u64| if bits.is_multiple_of(50) { (bits >> 32) as u32 } else { 0 };
    all_lengths().try_for_each(|len| check_exact(exec, &random(len, sparse), 5, op, latest_nonzero))
}

fn maps_compose_in_order<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let op = op!(compose);
    let items = Vec::from_iter((0..=100_002u32).map(|i| (2 * i + 1, i.wrapping_mul(i) + 1)));
    let (input, mut output) = (exec.upload(&items)?, exec.vector(items.len())?);
    exec.inclusive_scan(&input, &mut output, op)?;
    assert_eq!(output.get(100_002)?, (2_285_564_303, 1_950_482_814));
    assert_eq!(exec.reduce_unseeded(&input, op)?, Some((2_285_564_303, 1_950_482_814)));
    all_lengths().try_for_each(|len| check_exact(exec, &random(len, affine), (3, 4), op, compose))
}

#[device]
fn checked_gcd(mut a: u32, mut b: u32) -> u32 {
    assert!(a != 0 && b != 0 && a % 3 + b % 3 == 0);
    while b != 0 {
        let rest = a % b;
        a = b;
        b = rest;
    }
    a
}

fn the_operator_sees_only_real_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths().chain([4, 10_000]) {
        let items = Vec::from_iter([84, 36, 30].into_iter().chain(std::iter::repeat(45)).take(len));
        assert!(
            running(&items, None, checked_gcd)
                .into_iter()
                .eq([84, 12, 6].into_iter().chain(std::iter::repeat(3)).take(len))
        );
        check_exact(exec, &items, 252, op!(checked_gcd), checked_gcd)?;
    }
    Ok(())
}

#[device]
fn join_spans(left: (u32, u32), right: (u32, u32)) -> (u32, u32) {
    assert!(left.0 < left.1 && left.1 == right.0 && right.0 < right.1);
    (left.0, right.1)
}

fn operands_are_always_neighbours<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in all_lengths() {
        let spans = Vec::from_iter((1..=len as u32).map(|i| (i, i + 1)));
        check_exact(exec, &spans, (0, 1), op!(join_spans), join_spans)?;
    }
    Ok(())
}

fn in_place_equals_out_of_place<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in all_lengths() {
        let items = random(len, |bits| bits as u32);
        let mut data = exec.upload(&items)?;
        exec.inclusive_scan_in_place(&mut data, Plus)?;
        let once = running(&items, None, u32::wrapping_add);
        assert_holds(&data, &once)?;
        exec.exclusive_scan_in_place(&mut data, 10, Plus)?;
        assert_holds(&data, &shifted(10, &running(&once, Some(10), u32::wrapping_add)))?;
    }
    Ok(())
}

fn every_alignment<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in [9001, 300_001].map(capped) {
        let items = random(len + 4, |bits| bits as u32);
        let input = exec.upload(&items)?;
        for (from, to) in [(0, 1), (1, 0), (2, 2), (3, 1), (4, 4)] {
            let (mut output, mut expected) = (exec.vector(len + 8)?, vec![0; len + 8]);
            exec.inclusive_scan(
                input.slice(from..from + len),
                output.slice_mut(to..to + len),
                Plus,
            )?;
            expected[to..to + len].copy_from_slice(&running(
                &items[from..from + len],
                None,
                u32::wrapping_add,
            ));
            assert_holds(&output, &expected)?;
            assert_eq!(
                exec.reduce(input.slice(from..from + len), 0, Plus)?,
                expected[to + len - 1]
            );
        }
    }
    Ok(())
}

/// Each scan finds the last one's totals lying in scratch, and must not take them for its own.
fn scratch_is_reused_across_types_and_threads<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let rounds = |thread: u32| {
        for round in 1..=5 {
            let (value, len) = (thread * 5 + round, capped(30_000 + 7000 * round as usize));
            check_exact(exec, &vec![value; len], 0, Plus, u32::wrapping_add)?;
            check_exact(exec, &vec![(1, value); len], (1, 0), op!(compose), compose)?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|thread| scope.spawn(move || rounds(thread)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a thread panicked"))
    })
}
