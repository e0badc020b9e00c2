use std::fmt::Debug;
use std::ops::Range;

use impel::Result;
use impel::prelude::*;
use impel_backend_tests::{assert_same, random};

use crate::Case;
use crate::world::World;

pub const CASES: &[Case] = &[
    ("float_sums_have_the_bits_of_one_process", float_sums),
    ("operands_keep_their_order", affine_maps),
    ("byte_sized_items_with_empty_ranks", bytes_with_empty_ranks),
    ("the_grouping_is_that_of_one_process", grouping),
    ("views_and_captured_vectors", views_and_captured_vectors),
];

fn check<T: Element, B: PartialEq + Debug, F>(
    World { cluster, exec, .. }: &World,
    (items, part): (&[T], Range<usize>),
    (init, op): (T, F),
    bits: fn(T) -> B,
) -> Result<()>
where
    F: OpOn<AutoSystem, (T, T), Output = T> + OpOn<Host, (T, T), Output = T> + Copy,
{
    let (input, mut output) = (exec.upload(&items[part.clone()])?, exec.vector(part.len())?);
    let mut whole = items.to_vec();
    let compare = |output: Vec<T>, whole: &[T]| {
        let [found, expected] = [&output, &whole[part.clone()]].map(|items| items.iter().copied());
        assert_same(&Vec::from_iter(found.map(bits)), &Vec::from_iter(expected.map(bits)));
    };

    cluster.inclusive_scan(&input, &mut output, op)?;
    Seq.inclusive_scan(items, &mut whole, op)?;
    compare(output.to_vec()?, &whole);

    cluster.exclusive_scan(&input, &mut output, init, op)?;
    Seq.exclusive_scan(items, &mut whole, init, op)?;
    compare(output.to_vec()?, &whole);

    assert_eq!(bits(cluster.reduce(&input, init, op)?), bits(Seq.reduce(items, init, op)?));
    Ok(())
}

fn float_sums(world: &World) -> Result<()> {
    const LONG: usize = (1 << 20) + 4321;
    world.splits().chain([(LONG, world.part(LONG, 1))]).try_for_each(|(len, part)| {
        let items = random(len, |bits| bits as i32 as f32 / (1 << (bits >> 60)) as f32);
        check(world, (&items, part), (0.3, Plus), f32::to_bits)
    })
}

fn affine_maps(world: &World) -> Result<()> {
    let compose = op!(|(a, b): (u32, u32), (c, d): (u32, u32)| {
        (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
    });
    world.splits().try_for_each(|(len, part)| {
        let items = random(len, |bits| (bits as u32 | 1, (bits >> 32) as u32));
        check(world, (&items, part), ((3, 5), compose), |map| map)
    })
}

fn bytes_with_empty_ranks(world: &World) -> Result<()> {
    let on_one_rank =
        (0..world.ranks).map(|rank| (100, 0..if rank == world.rank { 100 } else { 0 }));
    on_one_rank.chain(world.splits().filter(|&(len, _)| len <= 64)).try_for_each(|(len, part)| {
        check(world, (&random(len, |bits| bits as u8), part.clone()), (1, Plus), |sum| sum)?;
        let triples = random(len, |bits| [bits as u8, (bits >> 8) as u8, 7]);
        check(world, (&triples, part.clone()), ([0; 3], Max), |most| most)?;

        let mut items = random(len, |bits| bits as i8);
        let mut own = world.exec.upload(&items[part.clone()])?;
        world.cluster.sort(&mut own)?;
        items.sort();
        assert_same(&own.to_vec()?, &items[part]);
        let even = world.cluster.rebalance(&own)?;
        assert_eq!(world.cluster.reduce(&even, 0, Plus)?, Seq.reduce(&items, 0, Plus)?);
        Ok(())
    })
}

/// A float sum often survives a change of grouping, and this hash does not.
fn grouping(world: &World) -> Result<()> {
    let hash = op!(|a: u64, b: u64| (a.rotate_left(23) ^ b).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let short = (0..40).flat_map(|len| (0..3).map(move |seed| (len, world.part(len, seed))));
    world.splits().chain(short).try_for_each(|(len, part)| {
        check(world, (&random(len, |bits| bits), part), (11, hash), |hash| hash)
    })
}

fn views_and_captured_vectors(world: &World) -> Result<()> {
    let (part, exec) = (world.part(5000, 2), &world.exec);
    let (modulus, mut doubled) = (exec.upload(&[1009u64])?, exec.vector(part.len())?);
    let squares = counting(part.start as u64..part.end as u64).map(op!(|i| i * i % 1009));
    let output = doubled.map_output(op!(|sum: u64| 2 * sum));
    world.cluster.inclusive_scan(squares, output, op!(|a, b| (a + b) % modulus[0]))?;
    let expected = part.map(|i| (i * (i + 1) * (2 * i + 1) / 6 % 1009 * 2) as u64);
    assert_same(&doubled.to_vec()?, &Vec::from_iter(expected));
    Ok(())
}
