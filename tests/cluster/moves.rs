//! The calls that move items between ranks.

use impel::Result;
use impel::ops::Greater;
use impel::prelude::*;
use impel_backend_tests::{assert_same, random};

use crate::Case;
use crate::world::World;

pub const CASES: &[Case] = &[
    ("sorts_are_stable_with_any_number_of_duplicates", stable_sorts),
    ("special_floats_sort_as_in_one_process", special_floats),
    ("a_comparator_sorts_a_zip", a_comparator_sorts_a_zip),
    ("pieces_of_several_chunks", pieces_of_several_chunks),
    ("rebalance_splits_evenly", rebalance_splits_evenly),
];

fn stable_sorts(world: &World) -> Result<()> {
    let World { cluster, exec, .. } = world;
    let patterns: [fn(usize, u64) -> u32; 6] = [
        |_, bits| bits as u32,
        |at, _| at as u32,
        |at, _| !at as u32,
        |_, _| 7,
        |_, bits| bits as u32 % 3,
        |_, bits| if bits % 10 == 0 { (bits >> 32) as u32 } else { 1 << 31 },
    ];
    let long = (0..patterns.len()).map(|seed| (30_011, world.part(30_011, seed as u64)));
    for ((len, part), key) in world.splits().chain(long).zip(patterns.into_iter().cycle()) {
        let bits = random(len, |bits| bits).into_iter().enumerate();
        let mut pairs = Vec::from_iter(bits.map(|(at, bits)| (key(at, bits), at as u32)));
        let (keys, values): (Vec<_>, Vec<_>) = pairs[part.clone()].iter().copied().unzip();
        let (mut keys, mut values) = (exec.upload(&keys)?, exec.upload(&values)?);
        let mut alone = keys.try_clone()?;
        cluster.sort(&mut alone)?;
        cluster.sort_by_key(&mut keys, &mut values)?;

        pairs.sort_by_key(|&(key, _)| key);
        let found = Vec::from_iter(keys.to_vec()?.into_iter().zip(values.to_vec()?));
        assert_same(&found, &pairs[part]);
        assert_same(&alone.to_vec()?, &keys.to_vec()?);
    }
    Ok(())
}

fn special_floats(world: &World) -> Result<()> {
    let special = [0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1.5, -1e-40];
    let bits = |items: &[f32]| Vec::from_iter(items.iter().map(|item| item.to_bits()));
    for seed in 0..4 {
        let (mut whole, part) =
            (random(999, |bits| special[bits as usize % 8]), world.part(999, seed));
        let mut data = world.exec.upload(&whole[part.clone()])?;
        world.cluster.sort_by(&mut data, Greater)?;
        Seq.sort_by(&mut whole, Greater)?;
        assert_same(&bits(&data.to_vec()?), &bits(&whole[part]));
    }
    Ok(())
}

fn a_comparator_sorts_a_zip(world: &World) -> Result<()> {
    let (mut whole, part) = (random(9001, |bits| (bits as u8, bits >> 8)), world.part(9001, 3));
    let (tags, words): (Vec<_>, Vec<_>) = whole[part.clone()].iter().copied().unzip();
    let (mut tags, mut words) = (world.exec.upload(&tags)?, world.exec.upload(&words)?);
    let by_last_digit = op!(|a: (u8, u64), b: (u8, u64)| a.0 % 10 < b.0 % 10);
    world.cluster.sort_by(zip((&mut tags, &mut words)), by_last_digit)?;
    whole.sort_by_key(|(tag, _)| tag % 10);
    let found = Vec::from_iter(tags.to_vec()?.into_iter().zip(words.to_vec()?));
    assert_same(&found, &whole[part]);
    Ok(())
}

/// The positions that `rebalance` gives this rank.
fn even_part(World { rank, ranks, .. }: &World, len: usize) -> std::ops::Range<usize> {
    let start = |rank: usize| (0..len % ranks).filter(|&longer| longer < rank).count();
    len / ranks * rank + start(*rank)..len / ranks * (rank + 1) + start(rank + 1)
}

fn check_rebalance(world: &World, len: usize, part: std::ops::Range<usize>) -> Result<()> {
    let balanced = world.cluster.rebalance(counting(part))?;
    assert_same(&balanced.to_vec()?, &Vec::from_iter(even_part(world, len)));
    Ok(())
}

fn rebalance_splits_evenly(world: &World) -> Result<()> {
    world.splits().try_for_each(|(len, part)| check_rebalance(world, len, part))
}

/// The first rank sends 18 MB to each of the others, and then receives as much.
fn pieces_of_several_chunks(world: &World) -> Result<()> {
    let len = world.ranks * 2_250_001;
    [0, world.ranks - 1].into_iter().try_for_each(|holder| {
        check_rebalance(world, len, if world.rank == holder { 0..len } else { 0..0 })
    })
}
