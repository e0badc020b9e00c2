//! Seeded random inputs against plain loops.

use impel_core::Result;
use impel_core::prelude::*;
use quickcheck::{Arbitrary, Gen};

use crate::support::{assert_holds, check_exact, compose};

cases![scans_match_a_loop, views_match_iterators, scatter_undoes_gather];

/// Checks a property on inputs of growing size. A failure repeats on every run.
fn for_all<A: Arbitrary>(property: impl Fn(A) -> Result<()>) -> Result<()> {
    (0..48).try_for_each(|seed| {
        property(A::arbitrary(&mut Gen::from_size_and_seed(4 << (seed / 4), seed)))
    })
}

fn scans_match_a_loop<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    type Map = (u32, u32);
    for_all(|(numbers, maps, init): (Vec<i64>, Vec<Map>, Map)| {
        check_exact(exec, &numbers, init.0.into(), Plus, i64::wrapping_add)?;
        check_exact(exec, &numbers, init.0.into(), Max, i64::max)?;
        check_exact(
            exec,
            &Vec::from_iter(maps.into_iter().map(|(a, b)| (a | 1, b))),
            init,
            op!(compose),
            compose,
        )
    })
}

fn views_match_iterators<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for_all(|(first, second, skip, step): (Vec<u16>, Vec<u16>, usize, u8)| {
        let (skip, step) = (skip % (first.len() + second.len() + 1), usize::from(step % 4) + 1);
        let (on_first, on_second) = (exec.upload(&first)?, exec.upload(&second)?);
        let found = exec.collect(
            on_first.rev().chain(&on_second).slice(skip..).step_by(step).pairs().enumerate(),
        )?;
        let items = Vec::from_iter(first.into_iter().rev().chain(second).skip(skip).step_by(step));
        assert_holds(
            &found,
            &Vec::from_iter(items.windows(2).map(|pair| (pair[0], pair[1])).enumerate()),
        )
    })
}

fn scatter_undoes_gather<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for_all(|items: Vec<(u8, i32)>| {
        let mut order = Vec::from_iter(0..items.len());
        order.sort_by_key(|&index| items[index]);
        let (input, order, mut output) =
            (exec.upload(&items)?, exec.upload(&order)?, exec.vector(items.len())?);
        exec.scatter(gather(&input, &order), &order, &mut output)?;
        assert_holds(&output, &items)
    })
}
