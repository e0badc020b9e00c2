//! Scans and reductions by key.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{
    Kind, Stored, Words, call, cuts, exclude_runs, keys_of, offsets_of, scan_runs, tangle,
};
use crate::support::{assert_holds, assert_same, capped, random};

cases_of_kinds!(
    [scans, reductions],
    runs_past_1024_tiles_keep_their_grouping,
    bytes_keep_their_grouping,
    items_of_awkward_sizes_work_or_name_the_limit,
    faults_end_the_call,
    floats_repeat_their_rounding,
    the_operator_stays_within_a_run,
    a_scan_may_write_over_its_values,
    runs_of_few_items_and_of_nans,
    short_and_narrow_outputs_are_errors,
);

fn scans<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    let (op, init, host) = (K::join(), K::item(9, 9), |a, b| call(K::join::<Host>(), (a, b)));
    for runs in K::lengths().into_iter().flat_map(cuts) {
        let (keys, items) = (exec.upload(&keys_of(&runs))?, K::random(runs.iter().sum()));
        let inclusive = scan_runs(&items, &runs, host);
        let exclusive = exclude_runs(&inclusive, &runs, init, host);

        let (mut values, mut output) = (K::store(exec, &items)?, K::blank(exec, items.len())?);
        exec.inclusive_scan_by_key(&keys, values.input(), output.data(), op)?;
        output.assert_starts_with(&inclusive)?;
        exec.exclusive_scan_by_key(&keys, values.input(), output.data(), init, op)?;
        output.assert_starts_with(&exclusive)?;

        let mut again = K::store(exec, &items)?;
        exec.inclusive_scan_by_key_in_place(&keys, values.data(), op)?;
        exec.exclusive_scan_by_key_in_place(&keys, again.data(), init, op)?;
        values.assert_starts_with(&inclusive).and(again.assert_starts_with(&exclusive))?;
    }
    Ok(())
}

fn reductions<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for runs in K::lengths().into_iter().flat_map(cuts) {
        let (keys, items, offsets) =
            (K::items(keys_of(&runs)), K::random(runs.iter().sum()), offsets_of(&runs));
        let prefixes = scan_runs(&items, &runs, |a, b| call(K::join::<Host>(), (a, b)));
        let firsts = Vec::from_iter(offsets[..runs.len()].iter().map(|&start| keys[start]));
        let totals = Vec::from_iter(offsets[1..].iter().map(|&end| prefixes[end - 1]));

        let (keys, values) = (K::store(exec, &keys)?, K::store(exec, &items)?);
        let (mut out_keys, mut out) = (K::blank(exec, runs.len())?, K::blank(exec, runs.len())?);
        let count = exec.reduce_by_key_by(
            keys.input(),
            values.input(),
            out_keys.data(),
            out.data(),
            K::same_key(),
            K::join(),
        )?;
        assert_eq!(count, runs.len());
        out_keys.assert_starts_with(&firsts).and(out.assert_starts_with(&totals))?;

        let (mut out_keys, mut lengths) = (K::blank(exec, runs.len())?, exec.vector(runs.len())?);
        assert_eq!(
            exec.run_length_encode_by(keys.input(), out_keys.data(), &mut lengths, K::same_key())?,
            count
        );
        out_keys.assert_starts_with(&firsts).and(assert_holds(&lengths, &runs))?;
    }
    Ok(())
}

/// Checks a scan and a reduction of these runs against the combining order.
fn check_grouping<P: ExecutionPolicy, T: Element + PartialEq + std::fmt::Debug>(
    exec: &P,
    items: &[T],
    runs: &[usize],
    op: impl OpOn<P::System, (T, T), Output = T> + Copy,
) -> Result<()> {
    let prefixes = scan_runs(items, runs, |a, b| call(op, (a, b)));
    let (keys, mut values, mut totals) =
        (exec.upload(&keys_of(runs))?, exec.upload(items)?, exec.vector(runs.len())?);
    exec.reduce_by_key(&keys, &values, discard(), &mut totals, op)?;
    exec.inclusive_scan_by_key_in_place(&keys, &mut values, op)?;
    assert_holds(
        &totals,
        &Vec::from_iter(offsets_of(runs)[1..].iter().map(|&end| prefixes[end - 1])),
    )?;
    assert_holds(&values, &prefixes)
}

fn runs_past_1024_tiles_keep_their_grouping<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let runs = [5, 3 * 4096 - 5, 29 * 4096, 40 * 4096 + 1, 1030 * 4096, 4095, 7].map(capped);
    check_grouping(exec, &random(runs.iter().sum(), |bits| bits), &runs, op!(tangle))
}

fn bytes_keep_their_grouping<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let op = op!(|a: u8, b: u8| a.rotate_left(3).wrapping_mul(5) ^ b.wrapping_add(a >> 2));
    let len = capped(150_001);
    cuts(len).try_for_each(|runs| check_grouping(exec, &random(len, |bits| bits as u8), &runs, op))
}

fn items_of_awkward_sizes_work_or_name_the_limit<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let items = random(1500, |bits| [bits as u8; 99]);
    cuts(items.len()).try_for_each(|runs| check_grouping(exec, &items, &runs, Max))?;
    let huge = exec.inclusive_scan_by_key(
        constant(0u8, 1),
        &exec.vector::<[u8; 4097]>(1)?,
        discard(),
        Max,
    );
    assert!(matches!(huge, Err(Error::LimitExceeded { found: 4097, limit: 4096, .. })));
    Ok(())
}

fn faults_end_the_call<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (source, mut indices, mut out) =
        (exec.upload(&[1u8, 2])?, exec.vector::<u8>(50_000)?, exec.vector(50_000)?);
    for at in [0, 20_000, 49_999] {
        indices.set(at, 9)?;
        let (items, expected) =
            (gather(&source, &indices), Some(Error::IndexOutOfRange { index: 9, len: 2 }));
        assert_eq!(exec.reduce_by_key(items, items, discard(), &mut out, Plus).err(), expected);
        assert_eq!(exec.unique_copy(items, &mut out).err(), expected);
        assert_eq!(exec.histogram_even(items, &mut out, 0..9).err(), expected);
        indices.set(at, 1)?;
    }
    Ok(())
}

fn floats_repeat_their_rounding<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let items = [16_777_216f32, 1.0, 1.0, -16_777_216.0].repeat(capped(1 << 17) / 4);
    cuts(items.len()).try_for_each(|runs| check_grouping(exec, &items, &runs, Plus))
}

/// Each item is a span of positions, and its run.
#[device]
pub fn join_neighbours(a: (u32, u32, u32), b: (u32, u32, u32)) -> (u32, u32, u32) {
    assert!(a.0 < a.1 && a.1 == b.0 && b.0 < b.1 && a.2 == b.2);
    (a.0, b.1, a.2)
}

fn the_operator_stays_within_a_run<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for runs in [1537, 70_001].into_iter().flat_map(cuts) {
        let spans =
            Vec::from_iter((1..).zip(keys_of(&runs)).map(|(at, key)| (at, at + 1, key.into())));
        check_grouping(exec, &spans, &runs, op!(join_neighbours))?;
    }
    Ok(())
}

fn a_scan_may_write_over_its_values<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (keys, mut values) =
        (exec.upload(&[4u8, 4, 4, 9, 9, 4])?, exec.upload(&[1u32, 2, 3, 4, 5, 6])?);
    exec.exclusive_scan_by_key_in_place(&keys, &mut values, 0, Plus)?;
    assert_holds(&values, &[0, 1, 3, 0, 4, 0])?;

    let len = capped((1 << 24) + 1);
    let mut ones = exec.upload(&vec![1u32; len])?;
    exec.exclusive_scan_by_key_in_place(&exec.vector::<u8>(len)?, &mut ones, 0, Plus)?;
    assert!(ones.to_vec()?.into_iter().eq(0..len as u32));
    Ok(())
}

fn runs_of_few_items_and_of_nans<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const NAN: f32 = f32::NAN;
    for (items, expected) in
        [(&[][..], &[][..]), (&[6.0], &[1]), (&[NAN], &[1]), (&[6.0, 6.0, NAN, NAN], &[2, 1, 1])]
    {
        let mut counts = exec.upload(&[99u8; 4])?;
        let runs = exec.run_length_encode(&exec.upload(items)?, discard(), &mut counts)?;
        assert_same(&counts.to_vec()?[..runs], expected);
    }
    Ok(())
}

fn short_and_narrow_outputs_are_errors<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let keys = Words::store(exec, &Words::items(keys_of(&[3; 9000])))?;
    let reduce = |keys_len, totals_len| {
        let (mut out_keys, mut totals) =
            (Words::blank(exec, keys_len)?, Words::blank(exec, totals_len)?);
        let result = exec.reduce_by_key_by(
            keys.input(),
            keys.input(),
            out_keys.data(),
            totals.data(),
            Words::same_key(),
            Plus,
        );
        out_keys.read().and(totals.read()).and(result)
    };
    assert!(matches!(
        reduce(8999, 9000),
        Err(Error::OutputTooShort { needed: 9000, found: 8999, .. })
    ));
    assert!(matches!(reduce(9000, 0), Err(Error::OutputTooShort { needed: 9000, found: 0, .. })));
    let unequal = exec.inclusive_scan_by_key(constant(1, 2), constant(1, 3), discard(), Plus);
    assert!(matches!(unequal, Err(Error::LengthMismatch { expected: 2, found: 3, .. })));

    let mut counts = exec.vector::<u8>(3)?;
    let mut encode = |runs: [usize; 3]| {
        exec.run_length_encode(&exec.upload(&keys_of(&runs))?, discard(), &mut counts)
    };
    for runs in [[256, 1, 1], [255, 256, 255], [1, 1, 256]] {
        assert!(matches!(encode(runs), Err(Error::TooNarrow { value: 256, most: 255, .. })));
    }
    assert_eq!(encode([255; 3])?, 3);
    assert_holds(&counts, &[255; 3])
}
