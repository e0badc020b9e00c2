//! Selections and partitions.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored, Words, call, cuts, keys_of, offsets_of};
use crate::support::{PAST_1024_TILES, assert_holds, capped, mix};

cases_of_kinds!(
    [partitions, uniques],
    a_partition_past_1024_tiles,
    bytes_are_selected_through_any_view,
    wide_words_are_partitioned,
    a_short_output_gives_the_length_needed,
    a_guard_keeps_a_division_from_running,
    nans_are_each_unique,
    flags_choose_in_place,
);

fn check_partitions<P: ExecutionPolicy, K: Kind>(exec: &P, items: &[K::Item]) -> Result<()> {
    let (odd, input) = (K::has_odd_key(), K::store(exec, items)?);
    let (odds, evens): (Vec<_>, Vec<_>) =
        items.iter().partition(|&&it| call(K::has_odd_key::<Host>(), (it,)));

    let (mut yes, mut no) = (K::blank(exec, odds.len())?, K::blank(exec, evens.len())?);
    assert_eq!(
        exec.partition_copy(input.input(), yes.data(), no.data(), odd)?,
        (odds.len(), evens.len())
    );
    yes.assert_starts_with(&odds).and(no.assert_starts_with(&evens))?;

    let mut roomy = K::blank(exec, items.len() + 1)?;
    assert_eq!(exec.copy_if(input.input(), roomy.data(), odd)?, odds.len());
    roomy.assert_starts_with(&[&odds[..], &[K::item(crate::kinds::BLANK, 0)]].concat())?;
    assert_holds(&exec.filter(input.input(), odd)?, &odds)?;

    let (mut data, mut rest) = (input, K::store(exec, items)?);
    assert_eq!(exec.partition(data.data(), odd)?, odds.len());
    assert_eq!(exec.remove_if(rest.data(), odd)?, evens.len());
    rest.assert_starts_with(&evens).and(data.assert_starts_with(&[odds, evens].concat()))
}

fn partitions<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for len in K::lengths() {
        for odd_in_64 in [0, 1, 32, 63, 64] {
            let keys = (0..len).map(|at| u8::from(mix(at as u64) % 64 < odd_in_64));
            check_partitions::<P, K>(exec, &K::items(keys))?;
        }
    }
    Ok(())
}

fn a_partition_past_1024_tiles<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    check_partitions::<P, Words>(exec, &Words::random(capped(PAST_1024_TILES)))
}

fn uniques<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for runs in K::lengths().into_iter().flat_map(cuts) {
        let (items, starts) = (K::items(keys_of(&runs)), &offsets_of(&runs)[..runs.len()]);
        let firsts = Vec::from_iter(starts.iter().map(|&at| items[at]));

        let (mut data, mut output) = (K::store(exec, &items)?, K::blank(exec, runs.len())?);
        assert_eq!(exec.unique_copy_by(data.input(), output.data(), K::same_key())?, runs.len());
        assert_eq!(exec.unique_by(data.data(), K::same_key())?, runs.len());
        output.assert_starts_with(&firsts).and(data.assert_starts_with(&firsts))?;

        let (mut keys, mut places) =
            (K::store(exec, &items)?, exec.collect(counting(0..items.len()))?);
        assert_eq!(exec.unique_by_key_by(keys.data(), &mut places, K::same_key())?, runs.len());
        places.truncate(runs.len());
        keys.assert_starts_with(&firsts).and(assert_holds(&places, starts))?;
    }
    Ok(())
}

fn bytes_are_selected_through_any_view<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let items = crate::support::random(100_003, |bits| bits as u8 % 3);
    let (mut data, mut kept) = (exec.upload(&items)?, Vec::from_iter(items.iter().rev().copied()));
    kept.dedup();
    assert_eq!(exec.unique_copy(&data, discard())?, kept.len());
    assert_eq!(exec.unique((&mut data).rev())?, kept.len());
    assert!(data.to_vec()?.iter().rev().take(kept.len()).eq(&kept));
    Ok(())
}

fn wide_words_are_partitioned<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let items = crate::support::random(20_011, |bits| bits);
    let (small, large): (Vec<_>, Vec<_>) = items.iter().partition(|&&x| x < 1 << 63);
    let mut data = exec.upload(&items)?;
    assert_eq!(exec.partition(&mut data, op!(|x: u64| x < 1 << 63))?, small.len());
    assert_holds(&data, &[small, large].concat())
}

fn a_short_output_gives_the_length_needed<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (input, odd) = (
        Words::store(exec, &Words::items((0..30_000).map(|at| u8::from(at % 3 == 0))))?,
        Words::has_odd_key(),
    );
    let needs = |error: Option<Error>| match error {
        Some(Error::OutputTooShort { needed, found, .. }) => (needed, found),
        other => panic!("{other:?}"),
    };
    for len in [0, 1, 9999] {
        let (mut short, mut long) = (Words::blank(exec, len)?, Words::blank(exec, 30_000)?);
        assert_eq!(needs(exec.copy_if(input.input(), short.data(), odd).err()), (10_000, len));
        assert_eq!(
            needs(exec.partition_copy(input.input(), long.data(), short.data(), odd).err()),
            (20_000, len)
        );
        assert_eq!(
            needs(exec.unique_copy_by(input.input(), short.data(), Words::same_key()).err()),
            (20_000, len)
        );
        short.read()?;
    }
    Ok(())
}

fn a_guard_keeps_a_division_from_running<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert_holds(
        &exec.filter(&exec.upload(&[0, 3, 6, 4, 0])?, op!(|x: i32| x != 0 && 12 / x > 2))?,
        &[3, 4],
    )?;
    // The first item has none before it to be compared with.
    let follows = op!(|earlier: u32, later: u32| {
        assert!(earlier < later);
        later - earlier == 1
    });
    assert_eq!(exec.unique_copy_by(&exec.upload(&[5, 6, 8, 9, 12])?, discard(), follows)?, 3);
    Ok(())
}

fn nans_are_each_unique<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut keys, mut values) =
        (exec.upload(&[-0.0, 0.0, f32::NAN, f32::NAN])?, exec.upload(&[1u8, 2, 3, 4])?);
    assert_eq!(exec.unique_by_key(&mut keys, &mut values)?, 3);
    assert!(keys.get(0)?.is_sign_negative());
    assert_eq!(values.to_vec()?[..3], [1, 3, 4]);
    Ok(())
}

fn flags_choose_in_place<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in crate::support::FEW_LENGTHS {
        let (items, stencil) =
            (Words::random(len), crate::support::random(len, |bits| bits as u32));
        let (on_stencil, mut data, mut rest) =
            (exec.upload(&stencil)?, exec.upload(&items)?, exec.upload(&items)?);
        let flags = || on_stencil.map(Words::has_odd_key::<P::System>());
        let [clear, set] = [0, 1].map(|bit| {
            Vec::from_iter((0..len).filter(|&at| stencil[at] % 2 == bit).map(|at| items[at]))
        });

        assert_eq!(exec.partition_flagged(&mut data, flags())?, set.len());
        let kept = exec.remove_flagged(&mut rest, flags())?;
        rest.truncate(kept);
        assert_holds(&rest, &clear).and(assert_holds(&data, &[set, clear].concat()))?;

        data.push(1)?;
        for outcome in
            [exec.partition_flagged(&mut data, flags()), exec.remove_flagged(&mut data, flags())]
        {
            assert_eq!(
                outcome,
                Err(Error::LengthMismatch {
                    what: "the sequence of flags",
                    expected: len + 1,
                    found: len
                })
            );
        }
    }
    Ok(())
}
