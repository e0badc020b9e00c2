//! A call that goes wrong says why, ends, and leaves the policy usable.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Relaxed, Release};

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::support::{assert_holds, transformed};

cases![
    a_bad_gather_index_is_an_error,
    a_bad_index_stops_a_long_scan,
    division_faults,
    indexing_faults,
    a_bad_index_that_all_threads_share_is_never_read,
    bodies_fault_on_their_line,
    a_loop_over_a_slice_faults_only_where_the_host_would,
    methods_fault_where_they_would_panic,
    a_fault_leaves_nested_loops,
    an_assertion_stops_a_long_scan,
    no_loop_runs_on_after_a_fault,
    no_loop_runs_on_after_a_fault_earlier_in_its_batch,
    a_fault_stops_a_sort,
    a_bad_index_stops_a_merge,
];

/// The panics that this file provokes, in its own lines or the standard library's, would otherwise
/// fill the output. A failing case's message still appears in the summary.
pub fn silence_expected_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let is_expected = |file: &str| file == file!() || file.contains("library/core/src");
        if !panic.location().is_some_and(|location| is_expected(location.file())) {
            report(panic);
        }
    }));
}

pub fn overflow_is_checked() -> bool {
    catch_unwind(|| std::hint::black_box(u8::MAX) + 1).is_err()
}

/// The call must panic, as on the host, or report a fault on this line of this file.
fn assert_faults<P: ExecutionPolicy, T>(
    exec: &P,
    at: u32,
    call: impl FnOnce() -> Result<T>,
) -> Result<()> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(_)) => panic!("the fault on line {at} went unreported"),
        Ok(Err(Error::Fault { file, line, .. })) => assert_eq!((file, line), (file!(), at)),
        Ok(Err(other)) => return Err(other),
        Err(_panic) => {}
    }
    assert_still_works(exec)
}

fn assert_still_works<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert_eq!(exec.reduce(&exec.upload(&vec![3u32; 100_000])?, 0, Plus)?, 300_000);
    Ok(())
}

fn a_bad_gather_index_is_an_error<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let source = exec.upload(&[1u32, 2, 3, 4, 5])?;
    for (len, index) in [(3, 3), (2, 3), (0, 0), (5, usize::MAX)] {
        let gathered = exec.collect(gather(source.slice(..len), &exec.upload(&[index])?));
        assert_eq!(gathered.err(), Some(Error::IndexOutOfRange { index, len }));
    }
    assert_still_works(exec)
}

fn a_bad_index_stops_a_long_scan<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (source, mut indices, mut output) =
        (exec.upload(&[1u32, 2])?, exec.vector::<u8>(200_000)?, exec.vector(200_000)?);
    for at in [0, 77_777, 199_999] {
        indices.set(at, 9)?;
        let expected = Error::IndexOutOfRange { index: 9, len: 2 };
        assert_eq!(
            exec.inclusive_scan(gather(&source, &indices), &mut output, Plus),
            Err(expected.clone())
        );
        assert_eq!(exec.reduce(gather(&source, &indices), 0, Plus), Err(expected));
        indices.set(at, 1)?;
    }
    exec.inclusive_scan(gather(&source, &indices), &mut output, Plus)?;
    assert_eq!(output.get(199_999)?, 200_003);
    Ok(())
}

fn division_faults<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for pair in [(1, 0), (i32::MIN, -1)] {
        assert_faults(exec, line!(), || transformed(exec, &[(6, 3), pair], op!(|(a, b)| a / b)))?;
        assert_faults(exec, line!(), || transformed(exec, &[(6, 3), pair], op!(|(a, b)| a % b)))?;
    }
    Ok(())
}

fn indexing_faults<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let table = exec.upload(&[1u8, 2, 3])?;
    let part = table.slice(..2);
    assert_faults(exec, line!(), || transformed(exec, &[2usize], op!(|i| part[i])))?;
    assert_faults(exec, line!(), || transformed(exec, &[2usize], op!(|i| [i, i][i])))
}

/// A driver may load from such an address once for all its lanes, and forget to ask whether any wanted it.
fn a_bad_index_that_all_threads_share_is_never_read<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const TABLE: [u32; 40] = [5; 40];
    let (source, far) = (exec.upload(&[1u32, 2, 3])?, (1 << 44) + (1 << 28));
    let guarded = op!(|x: u32| {
        let mut own = [x; 200];
        own[x as usize] = 0;
        let read = |items: &[u32]| if far < items.len() { items[far] } else { x };
        read(&source) + read(&TABLE) + read(&own) + source.get(far).copied().unwrap_or(x)
    });
    assert_holds(&exec.collect((&source).map(guarded))?, &[4, 8, 12])?;
    let gathered = exec.collect(gather(&source, constant(far, 9)));
    assert_eq!(gathered.err(), Some(Error::IndexOutOfRange { index: far, len: 3 }));
    assert_faults(exec, line!(), || exec.collect((&source).map(op!(|x: u32| x + source[far]))))
}

fn bodies_fault_on_their_line<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut data = exec.vector::<u32>(6)?;
    let (left, right) = data.split_at_mut(3);
    // SAFETY: there is only one item.
    let (counts, places) = (left.slice(..2).atomic(), unsafe { right.slice(..2).shared_mut() });
    let first_line = line!() + 2;
    let body = op!(|which: u32| match which {
        0 => counts[2].store(1, Relaxed),
        1 => places.set(2, 1),
        2 => places.set(0, places.get(2)),
        3 => places.set(0, counts[0].load(if which == 3 { Release } else { Relaxed })),
        _ => places.set(0, counts[0].compare_exchange(1, 2, Relaxed, Relaxed).unwrap()),
    });
    for which in 0..5 {
        assert_faults(exec, first_line + which, || exec.for_each(constant(which, 1), body))?;
    }
    assert_holds(&data, &[0; 6])
}

/// A GPU runs several rounds at once, of which none may be felt after the loop is left.
#[expect(clippy::needless_range_loop, reason = "each index must be checked in its own round")]
fn a_loop_over_a_slice_faults_only_where_the_host_would<P: ExecutionPolicy>(
    exec: &P,
) -> Result<()> {
    let table =
        exec.upload(&Vec::from_iter((0..21).map(|at| if at == 12 { 0 } else { at + 1 })))?;
    let first_line = line!() + 4;
    let sum = op!(|(start, end): (usize, usize)| {
        let mut sum = 0u32;
        for at in start..end {
            let item = table[at];
            if item == 10 {
                break;
            }
            sum += 1000 / item;
        }
        sum
    });
    let ranges =
        Vec::from_iter((0..10).map(|start| (start, 99)).chain((13..22).map(|end| (13, end))));
    let expected = ranges.iter().map(|&(start, end)| {
        (start..end).take_while(|&at| at != 9).map(|at| 1000 / (at as u32 + 1)).sum()
    });
    assert_eq!(transformed(exec, &ranges, sum)?, Vec::<u32>::from_iter(expected));
    assert_faults(exec, first_line, || transformed(exec, &[(13, 22)], sum))?;
    assert_faults(exec, first_line + 4, || transformed(exec, &[(10, 99)], sum))
}

const METHODS_LINE: u32 = line!() + 5;
#[device]
#[rustfmt::skip]
fn misuse(which: u32, zero: i32) -> i32 {
    match which {
        0 => 7i32.rem_euclid(zero),
        1 => i32::MIN.div_euclid(zero - 1),
        2 => 7i32.wrapping_div(zero),
        3 => 7i32.clamp(1, zero),
        4 => 1f32.clamp(0.0, zero as f32 / 0.0) as i32,
        5 => zero.ilog2() as i32,
        6 => (zero - 1).isqrt(),
        7 => 7i32.checked_div(zero).expect("a quotient"),
        8 => [1, 2][1..zero as usize].len() as i32,
        9 => [1, 2][..=2 + zero as usize].len() as i32,
        10 => { let mut pair = [1, 2]; pair.swap(0, 2 + zero as usize); pair[0] }
        11 => { let mut sum = 0; for i in (0..3).step_by(zero as usize) { sum += i } sum }
        12 => { assert_eq!(zero, 1); zero }
        13 => { assert_ne!(zero, 0, "it is {zero}"); zero }
        14 => panic!("as asked"),
        _ => unreachable!(),
    }
}

fn methods_fault_where_they_would_panic<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    (0..16).try_for_each(|which| {
        assert_faults(exec, METHODS_LINE + which, || {
            transformed(exec, &[(which, 0)], op!(|(which, zero)| misuse(which, zero)))
        })
    })
}

const WALK_LINE: u32 = line!() + 3;
#[device]
fn follow(links: &[u32], at: u32) -> u32 {
    links[at as usize]
}

/// A zero in place of the failed read would send the walk round for ever.
fn a_fault_leaves_nested_loops<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let links = exec.upload(&[1u32, 2, 77])?;
    let walk = op!(|mut at: u32| {
        for _ in 0..3 {
            while at != 5 {
                at = follow(links, at);
            }
        }
        at
    });
    assert_faults(exec, WALK_LINE, || transformed(exec, &[0; 1000], walk))
}

const ASSERTION_LINE: u32 = line!() + 3;
#[device]
fn add_small(a: u32, b: u32) -> u32 {
    assert!(a < 1_000_000 && b < 1_000_000, "too large");
    a + b
}

fn an_assertion_stops_a_long_scan<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for at in [0, 100_000, 199_998] {
        let mut data = exec.vector::<u32>(200_000)?;
        data.set(at, 1_000_000)?;
        assert_faults(exec, ASSERTION_LINE, || exec.reduce(&data, 0, op!(add_small)))?;
        assert_faults(exec, ASSERTION_LINE, || {
            exec.inclusive_scan_in_place(&mut data, op!(add_small))
        })?;
    }
    Ok(())
}

/// Never ends if either number is zero, which is what a GPU puts in place of a failed result.
#[device]
fn gcd_by_subtraction(mut a: u32, mut b: u32) -> u32 {
    while a != b {
        if a > b { a -= b } else { b -= a }
    }
    a
}

fn no_loop_runs_on_after_a_fault<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut divisors = exec.upload(&vec![2u32; 20_000])?;
    divisors.set(5000, 0)?;
    let (at, quotients) = (line!(), divisors.map(op!(|d| 12 / d)));
    assert_faults(exec, at, || exec.inclusive_scan(quotients, discard(), op!(gcd_by_subtraction)))
}

fn no_loop_runs_on_after_a_fault_earlier_in_its_batch<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut data, at, divide) = (exec.vector::<u32>(300)?, line!(), op!(|d: u32| 12 / d));
    assert_faults(exec, at, || {
        exec.batch(|exec| {
            exec.transform_in_place(&mut data, divide)?;
            exec.transform_in_place(&mut data, op!(|x| gcd_by_subtraction(x, 6)))
        })
    })
}

fn a_fault_stops_a_sort<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in [100, 70_000] {
        let items = exec.collect(counting(0..len).rev())?;
        let (mut by_digits, mut merged) = (items.try_clone()?, items.try_clone()?);
        assert_faults(exec, line!(), || exec.sort_on(&mut by_digits, op!(|x: u32| 1_000_000 / x)))?;
        // Any sort must compare two items that end as neighbours.
        let (at, less) =
            (line!(), op!(|a: u32, b: u32| 1 / (a.min(b) ^ 49 | a.max(b) ^ 50) < 2 && a < b));
        assert_faults(exec, at, || exec.sort_by(&mut merged, less))?;
        assert!([by_digits.to_vec()?, merged.to_vec()?].concat().iter().all(|&item| item < len));
    }
    Ok(())
}

fn a_bad_index_stops_a_merge<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (source, mut indices) = (exec.upload(&[1u32, 2])?, exec.vector::<u8>(30_000)?);
    indices.set(17_777, 9)?;
    let outcome = exec.merge(gather(&source, &indices), &source, &mut exec.vector(30_002)?);
    assert_eq!(outcome, Err(Error::IndexOutOfRange { index: 9, len: 2 }));
    assert_still_works(exec)
}
