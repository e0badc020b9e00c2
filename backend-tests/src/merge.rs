//! Merges, and what every call on sorted input does with input that is not.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored, Words, sorted, sorted_pairs};
use crate::sets::set_operation;
use crate::sort::{assert_rearranged, broken_order};
use crate::support::{assert_holds, capped, random};

cases_of_kinds!(
    [merges],
    values_follow_their_keys,
    bad_lengths_are_errors,
    unsorted_input_stays_within_the_output
);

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

fn bad_lengths_are_errors<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (a, b) = (Words::store(exec, &[1, 2, 2, 2, 5])?, Words::store(exec, &[2, 2, 3, 5, 5])?);
    let mut short = Words::blank(exec, 1)?;
    let wrong = Err(Error::LengthMismatch { what: "the output", expected: 10, found: 1 });
    assert_eq!(exec.merge_by(a.input(), b.input(), short.data(), Words::lesser_key()), wrong);
    short.read().map(drop)
}

fn unsorted_input_stays_within_the_output<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let falling = |range: std::ops::Range<u32>| Vec::from_iter(range.rev());
    let scrambled = |len| random(len, |bits| bits as u32 >> 1);
    let inputs = [
        [vec![9, 1, 7, 3], vec![8, 2, 6]],
        [falling(0..5000), falling(2500..7500)],
        [30_000, 20_001].map(capped).map(scrambled),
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
