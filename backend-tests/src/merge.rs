//! Merges, set operations and searches of sorted input.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored, Words, sorted};
use crate::sort::{assert_rearranged, broken_order, wary_less};
use crate::support::{assert_holds, mix, random};

cases_of_kinds!(
    [merges, set_operations, searches],
    values_follow_their_keys,
    a_long_input_is_searched_through_samples,
    items_match_across_the_cuts_between_tiles,
    set_operations_see_only_real_items,
    bad_lengths_are_errors,
    unsorted_input_stays_within_the_output,
);

/// Pairs of sorted sequences: mingled, one far longer, one empty, one wholly first, and all tied.
fn sorted_pairs<K: Kind>() -> impl Iterator<Item = [Vec<K::Item>; 2]> {
    let longest = *K::sort_lengths().last().expect("there are lengths");
    let side = |len: usize, keys: std::ops::Range<u64>, salt: u64| {
        let item = |at| K::item((keys.start + mix(at) % (keys.end - keys.start)) as u8, mix(!at));
        sorted::<K>(&Vec::from_iter((salt << 32..(salt << 32) + len as u64).map(item)))
    };
    [0, 1, 100, longest / 2].into_iter().flat_map(move |len| {
        let shapes = [
            (len + 1, 0..200, 50..256),
            (len / 50, 0..256, 0..256),
            (0, 0..9, 0..9),
            (len, 9..20, 0..9),
            (len / 3, 7..8, 7..8),
        ];
        shapes.into_iter().enumerate().map(move |(number, (other_len, keys, other_keys))| {
            let mut pair = [side(len, keys, 1), side(other_len, other_keys, 2)];
            pair.rotate_left((number + len) % 2);
            pair
        })
    })
}

fn merges<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for [a, b] in sorted_pairs::<K>() {
        let mut output = K::blank(exec, a.len() + b.len())?;
        exec.merge_by(
            K::store(exec, &a)?.input(),
            K::store(exec, &b)?.input(),
            output.data(),
            K::lesser_key(),
        )?;
        output.assert_starts_with(&sorted::<K>(&[a, b].concat()))?;
    }
    Ok(())
}

/// The union, intersection, difference and symmetric difference, by one walk along both.
fn walk<K: Kind>(mut a: &[K::Item], mut b: &[K::Item]) -> [Vec<K::Item>; 4] {
    let mut results = [const { Vec::new() }; 4];
    while !a.is_empty() || !b.is_empty() {
        let [x, y] =
            [a, b].map(|side| side.first().map_or(256, |&item| u32::from(K::key_of(item))));
        let (item, kept_by): (_, &[usize]) = match x.cmp(&y) {
            std::cmp::Ordering::Less => (a[0], &[0, 2, 3]),
            std::cmp::Ordering::Equal => (a[0], &[0, 1]),
            std::cmp::Ordering::Greater => (b[0], &[0, 3]),
        };
        kept_by.iter().for_each(|&operation| results[operation].push(item));
        (a, b) = (&a[usize::from(x <= y)..], &b[usize::from(y <= x)..]);
    }
    results
}

/// Runs the operation with this number in `walk`.
fn set_operation<P: ExecutionPolicy, T: Element, D: Stored<P::System, T>>(
    exec: &P,
    number: usize,
    (a, b): (&D, &D),
    output: &mut D,
    less: impl OpOn<P::System, (T, T), Output = bool>,
) -> Result<usize> {
    match number {
        0 => exec.set_union_by(a.input(), b.input(), output.data(), less),
        1 => exec.set_intersection_by(a.input(), b.input(), output.data(), less),
        2 => exec.set_difference_by(a.input(), b.input(), output.data(), less),
        _ => exec.set_symmetric_difference_by(a.input(), b.input(), output.data(), less),
    }
}

fn set_operations<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for [a, b] in sorted_pairs::<K>() {
        let sides = (&K::store(exec, &a)?, &K::store(exec, &b)?);
        for (number, expected) in walk::<K>(&a, &b).into_iter().enumerate() {
            let mut output = K::blank(exec, expected.len())?;
            assert_eq!(
                set_operation(exec, number, sides, &mut output, K::lesser_key())?,
                expected.len()
            );
            output.assert_starts_with(&expected)?;
        }
    }
    Ok(())
}

fn check_searches<P: ExecutionPolicy, K: Kind>(
    exec: &P,
    items: &[K::Item],
    queries: &[K::Item],
) -> Result<()> {
    let count = |reach: u32| {
        let rank = |&query| {
            items.partition_point(|&item| {
                u32::from(K::key_of(item)) < u32::from(K::key_of(query)) + reach
            })
        };
        Vec::from_iter(queries.iter().map(rank))
    };
    let (lower, upper) = (count(0), count(1));
    let (mut places, mut found) = (exec.vector(queries.len())?, exec.vector(queries.len())?);
    let (items, queries) = (K::store(exec, items)?, K::store(exec, queries)?);
    exec.lower_bound_by(items.input(), queries.input(), &mut places, K::lesser_key())?;
    assert_holds(&places, &lower)?;
    exec.upper_bound_by(items.input(), queries.input(), &mut places, K::lesser_key())?;
    assert_holds(&places, &upper)?;
    exec.binary_search_by(items.input(), queries.input(), &mut found, K::lesser_key())?;
    assert_holds(
        &found,
        &Vec::from_iter(lower.iter().zip(upper).map(|(&lower, upper)| lower < upper)),
    )
}

fn searches<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    let queries = K::items(0..=255);
    for [items, _] in sorted_pairs::<K>() {
        check_searches::<P, K>(exec, &items, &queries)?;
    }
    check_searches::<P, K>(exec, &sorted::<K>(&K::random(1100)), &queries)?;
    check_searches::<P, K>(exec, &queries, &[])
}

fn a_long_input_is_searched_through_samples<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in [1 << 18, (1 << 18) + 1, (1 << 18) + 1055] {
        // Each number comes three times or not at all.
        let items = Vec::from_iter((0..len).map(|at| 2 + at / 3 * 2));
        let last = items[items.len() - 1];
        let queries = Vec::from_iter(
            (0..3000).chain(last - 3000..last + 3).chain(random(3000, |bits| bits as u32 % last)),
        );
        let (sorted, asked) = (exec.upload(&items)?, exec.upload(&queries)?);
        let (mut places, mut found) = (exec.vector(queries.len())?, exec.vector(queries.len())?);
        let ranks = |reach| {
            Vec::from_iter(
                queries
                    .iter()
                    .map(|query| items.partition_point(|&item| item < query + reach) as u32),
            )
        };
        exec.lower_bound(&sorted, &asked, &mut places).and(assert_holds(&places, &ranks(0)))?;
        exec.upper_bound(&sorted, &asked, &mut places).and(assert_holds(&places, &ranks(1)))?;
        exec.binary_search(&sorted, &asked, &mut found)?;
        assert_holds(
            &found,
            &Vec::from_iter(queries.iter().map(|query| items.binary_search(query).is_ok())),
        )?;
    }
    Ok(())
}

fn values_follow_their_keys<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: u32 = 20_000;
    let (thirds, halves) =
        (counting(0..LEN).map(op!(|i| i / 3)), exec.collect(counting(0..LEN).map(op!(|i| i / 2)))?);
    let (mut keys, mut values) = (exec.vector(2 * LEN as usize)?, exec.vector(2 * LEN as usize)?);
    exec.merge_by_key(
        thirds,
        counting(0..LEN),
        &halves,
        counting(LEN..2 * LEN),
        &mut keys,
        (&mut values).rev(),
    )?;
    let mut expected =
        Vec::from_iter((0..2 * LEN).map(|i| (if i < LEN { i / 3 } else { (i - LEN) / 2 }, i)));
    expected.sort();
    assert_holds(&exec.collect(zip((&keys, values.rev())))?, &expected)
}

/// One item has no match, so every even cut falls within a pair. Some leave the last tile nothing.
fn items_match_across_the_cuts_between_tiles<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in [3969, 8193, 20_000] {
        let items = Vec::from_iter((1..=len).map(|at| 3 * at));
        let sides = (&Words::store(exec, &items)?, &Words::store(exec, &items[1..])?);
        let results = [&items[..], &items[1..], &items[..1], &items[..1]];
        for (number, expected) in results.into_iter().enumerate() {
            let mut output = Words::blank(exec, expected.len())?;
            assert_eq!(
                set_operation(exec, number, sides, &mut output, wary_less())?,
                expected.len()
            );
            output.assert_starts_with(expected)?;
        }
    }
    Ok(())
}

fn set_operations_see_only_real_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let thrice = |items: &[u32]| Vec::from_iter(items.iter().map(|item| 3 * item));
    let sides = (
        &Words::store(exec, &thrice(&[1, 2, 2, 2, 5]))?,
        &Words::store(exec, &thrice(&[2, 2, 3, 5, 5]))?,
    );
    let results: [&[u32]; 4] = [&[1, 2, 2, 2, 3, 5, 5], &[2, 2, 5], &[1, 2], &[1, 2, 3, 5]];
    for (number, expected) in results.into_iter().enumerate() {
        let mut output = Words::blank(exec, 10)?;
        assert_eq!(set_operation(exec, number, sides, &mut output, wary_less())?, expected.len());
        output.assert_starts_with(&thrice(expected))?;
    }
    Ok(())
}

fn bad_lengths_are_errors<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (a, b) = (Words::store(exec, &[1, 2, 2, 2, 5])?, Words::store(exec, &[2, 2, 3, 5, 5])?);
    let mut short = Words::blank(exec, 1)?;
    for (number, needed) in [7, 3, 2, 4].into_iter().enumerate() {
        let outcome = set_operation(exec, number, (&a, &b), &mut short, Words::lesser_key());
        assert_eq!(outcome, Err(Error::OutputTooShort { what: "the output", needed, found: 1 }));
    }
    let wrong = Err(Error::LengthMismatch { what: "the output", expected: 10, found: 1 });
    assert_eq!(exec.merge_by(a.input(), b.input(), short.data(), Words::lesser_key()), wrong);
    let narrow =
        exec.lower_bound(counting(0..256u32), constant(256, 1), &mut exec.vector::<u8>(1)?);
    assert_eq!(
        narrow,
        Err(Error::TooNarrow { what: "the number of sorted items", value: 256, most: 255 })
    );
    short.read().map(drop)
}

fn unsorted_input_stays_within_the_output<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let falling = |range: std::ops::Range<u32>| Vec::from_iter(range.rev());
    let scrambled = |len| random(len, |bits| bits as u32 >> 1);
    let inputs = [
        [vec![9, 1, 7, 3], vec![8, 2, 6]],
        [falling(0..5000), falling(2500..7500)],
        [scrambled(30_000), scrambled(20_001)],
    ];
    for ([a, b], which) in inputs.iter().flat_map(|sides| [(sides, 0), (sides, 3)]) {
        let (mut all, less) = ([&a[..], b].concat(), broken_order(which));
        let (sides, mut output) =
            ((&Words::store(exec, a)?, &Words::store(exec, b)?), Words::store(exec, &all)?);
        all.sort_unstable();
        let outcome = exec.merge_by(sides.0.input(), sides.1.input(), output.data(), less);
        assert_rearranged(outcome, output.read()?, &all)?;
        for number in 0..4 {
            assert!(matches!(
                set_operation(exec, number, sides, &mut output, less),
                Ok(_) | Err(Error::BrokenOrder)
            ));
            assert!(output.read()?.iter().all(|item| all.binary_search(item).is_ok()));
        }
        let mut places = exec.vector::<usize>(b.len())?;
        exec.lower_bound_by(sides.0.input(), sides.1.input(), &mut places, less)?;
        assert!(places.to_vec()?.into_iter().all(|place| place <= a.len()));
    }
    assert_eq!(exec.reduce(&exec.upload(&[1u32, 2, 3])?, 0, Plus)?, 6);
    Ok(())
}
