//! One rank's failure is every rank's error. A rank left waiting would hang these.

use std::fmt::Debug;

use impel::prelude::*;
use impel::{Error, LimitedResource, Result};
use impel_backend_tests::{assert_same, random};

use crate::Case;
use crate::world::World;

pub const CASES: &[Case] = &[
    ("a_bad_length_stops_every_rank_before_it_writes", bad_lengths),
    ("a_bad_index_in_any_step", bad_indices),
    ("a_fault_in_an_operator", faults),
    ("ranks_that_make_different_calls", different_calls),
    ("a_sort_without_memory_loses_no_item", sorts_without_memory),
    ("every_allocation_of_the_other_calls_may_fail", other_calls_without_memory),
    ("a_comparator_that_is_no_order_loses_no_item", broken_orders),
];

const LEN: usize = 300;

#[track_caller]
fn assert_blames<R: Debug>(outcome: Result<R>, culprit: usize, words: &str) {
    let blames = |error: &Error| matches!(error, Error::OnRank { rank, cause } if *rank == culprit && cause.contains(words));
    assert!(outcome.as_ref().is_err_and(blames), "{outcome:?} is not rank {culprit}'s `{words}`");
}

fn bad_lengths(World { cluster, exec, rank, ranks }: &World) -> Result<()> {
    for culprit in 0..*ranks {
        let extra = usize::from(*rank == culprit);
        let mut keys = exec.collect(counting(0..LEN as u32).rev())?;
        let mut values = exec.vector::<u32>(LEN + extra)?;
        let message = "301 items where 300 are needed";
        assert_blames(cluster.inclusive_scan(&keys, &mut values, Plus), culprit, message);
        assert_blames(cluster.sort_by_key(&mut keys, &mut values), culprit, message);
        assert_blames(cluster.rebalance(keys.slice(..LEN + extra)), culprit, "0..301");
        assert_blames(cluster.reduce(keys.slice(..LEN + extra), 0, Plus), culprit, "0..301");
        assert_same(&keys.to_vec()?, &Vec::from_iter((0..LEN as u32).rev()));
        assert_same(&values.to_vec()?, &vec![0; LEN + extra]);
    }
    Ok(())
}

/// The last rank reads its last item only in a scan's second pass, and the first sends its own away.
fn bad_indices(World { cluster, exec, rank, ranks }: &World) -> Result<()> {
    let table = exec.upload(&[5u32])?;
    for culprit in [0, ranks - 1] {
        let len = if *rank == culprit { 4 * LEN + 1 } else { LEN };
        let (mut indices, mut sums) = (exec.vector::<u32>(len)?, exec.vector(len)?);
        indices.set(len - 1, if *rank == culprit { 9 } else { 0 })?;
        let (input, message) = (gather(&table, &indices), "index 9 is out of range");
        assert_blames(cluster.inclusive_scan(input, &mut sums, Plus), culprit, message);
        assert_blames(cluster.rebalance(input), culprit, message);
    }
    Ok(())
}

fn faults(World { cluster, exec, rank, ranks }: &World) -> Result<()> {
    let loud = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let outcomes = Vec::from_iter((0..*ranks).map(|culprit| {
        let (mut items, divisor) = (exec.vector::<u32>(LEN)?, u32::from(*rank != culprit));
        let sum = cluster.reduce(&items, 0, op!(|a, b| a + b / divisor));
        Ok((sum, cluster.sort_by(&mut items, op!(|a, b| a < b / divisor))))
    }));
    std::panic::set_hook(loud);
    for (culprit, outcome) in outcomes.into_iter().enumerate() {
        let (sum, sort) = Result::<_>::from(outcome)?;
        assert_blames(sum, culprit, "by zero");
        assert_blames(sort, culprit, "by zero");
    }
    assert_eq!(cluster.reduce(constant(1u32, 2), 0, Plus)?, 2 * *ranks as u32);
    Ok(())
}

fn different_calls(World { cluster, exec, rank, ranks }: &World) -> Result<()> {
    let (mut words, mut floats) = (exec.vector::<u32>(LEN)?, exec.vector::<f32>(LEN)?);
    let outcomes = if *rank == 1 {
        [cluster.rebalance(&words).map(drop), cluster.sort_by(&mut floats, impel::ops::Greater)]
    } else {
        [cluster.sort(&mut words), cluster.sort(&mut words)]
    };
    for outcome in outcomes {
        if *ranks == 1 { outcome? } else { assert_blames(outcome, 1, "another call") }
    }
    Ok(())
}

/// Fails each allocation of `call` in turn, on the first rank and then on the last.
fn starve(world: &World, mut call: impl FnMut(&Cluster<Auto>) -> Result<Result<()>>) -> Result<()> {
    for culprit in [0, world.ranks - 1] {
        for allowed in 0.. {
            let count = if world.rank == culprit { allowed } else { usize::MAX };
            let resource = LimitedResource::allocations(world.exec.resource(), count);
            match call(&world.on(world.exec.with_resource(resource)))? {
                Ok(()) if allowed > 0 => break,
                outcome => assert_blames(outcome, culprit, "out of memory"),
            }
        }
    }
    Ok(())
}

/// The same for any arrangement of the pairs over the ranks.
fn fingerprint(world: &World, [keys, values]: [&Vector<u32, AutoSystem>; 2]) -> Result<u64> {
    let hash = op!(|(key, value): (u32, u32)| {
        let mixed = ((key as u64) << 32 | value as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        mixed ^ mixed >> 29
    });
    world.cluster.reduce(zip((keys, values)).map(hash), 0, Plus)
}

fn own_pairs(World { exec, rank, ranks, .. }: &World) -> Result<[Vector<u32, AutoSystem>; 2]> {
    let (keys, part) = (random(LEN * ranks, |bits| bits as u32), LEN * rank..LEN * (rank + 1));
    Ok([exec.upload(&keys[part.clone()])?, exec.upload(&Vec::from_iter(part.map(|at| at as u32)))?])
}

fn sorts_without_memory(world: &World) -> Result<()> {
    let whole = fingerprint(world, own_pairs(world)?.each_ref())?;
    starve(world, |cluster| {
        let [mut keys, mut values] = own_pairs(world)?;
        let outcome = cluster.sort_by_key(&mut keys, &mut values);
        assert_eq!(fingerprint(world, [&keys, &values])?, whole);
        assert!(outcome.is_err() || keys.to_vec()?.is_sorted());
        Ok(outcome)
    })
}

fn other_calls_without_memory(world: &World) -> Result<()> {
    let [keys, mut sums] = own_pairs(world)?;
    starve(world, |cluster| {
        let scan = cluster.inclusive_scan(&keys, &mut sums, Plus);
        let uneven = keys.slice(..LEN / (1 + world.rank));
        Ok(scan.and_then(|()| cluster.rebalance(uneven)).map(drop))
    })
}

fn broken_orders(world: &World) -> Result<()> {
    let whole = fingerprint(world, own_pairs(world)?.each_ref())?;
    for chance in 0..=4u32 {
        let [mut keys, mut values] = own_pairs(world)?;
        let whim = op!(|a: u32, b: u32| (a ^ b.rotate_left(9)).wrapping_mul(77) >> 30 < chance);
        match world.cluster.sort_by_key_by(&mut keys, &mut values, whim) {
            Err(Error::OnRank { cause, .. }) => assert_eq!(cause, Error::BrokenOrder.to_string()),
            outcome => outcome?,
        }
        assert_eq!(fingerprint(world, [&keys, &values])?, whole);
    }
    Ok(())
}
