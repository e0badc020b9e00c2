//! The algorithms that write each item from the items at one position.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored, call};
use crate::support::{assert_holds, lengths, random};

cases_of_kinds![
    [rearrangements],
    lengths_are_checked,
    transform_at_every_length,
    transform_in_place_at_every_length,
    copy_and_fill_at_every_alignment,
    a_wrong_length_writes_nothing
];

fn transform_at_every_length<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths() {
        let (x, y, alpha) = (
            random(len, |bits| bits as i16 as f32 / 7.0),
            random(len, |bits| (bits >> 40) as f32),
            0.3,
        );
        let mut output = exec.vector(len)?;
        exec.transform(
            zip((&exec.upload(&x)?, &exec.upload(&y)?)),
            &mut output,
            op!(|(x, y)| alpha * x + y),
        )?;
        assert_holds(&output, &Vec::from_iter(x.iter().zip(&y).map(|(x, y)| alpha * x + y)))?;
    }
    Ok(())
}

fn transform_in_place_at_every_length<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths() {
        let (a, b) = (random(len, |bits| bits as u32), random(len, |bits| (bits >> 32) as u32));
        let (mut on_a, mut on_b) = (exec.upload(&a)?, exec.upload(&b)?);
        exec.transform_in_place(zip((&mut on_a, &mut on_b)), op!(|(a, b)| (b, a ^ b)))?;
        assert_holds(&on_a, &b)?;
        assert_holds(&on_b, &Vec::from_iter(a.iter().zip(&b).map(|(a, b)| a ^ b)))?;
    }
    Ok(())
}

fn copy_and_fill_at_every_alignment<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: usize = 40_000;
    let items = random(LEN + 16, |bits| bits as u8);
    let input = exec.upload(&items)?;
    for (from, to) in (0..=16).flat_map(|offset| [(offset, 0), (0, offset), (offset, offset)]) {
        let (mut output, mut expected) = (exec.vector(LEN + 32)?, vec![0; LEN + 32]);
        exec.fill(output.slice_mut(from..LEN + 31), 0xEE)?;
        expected[from..LEN + 31].fill(0xEE);
        exec.copy(input.slice(from..from + LEN), output.slice_mut(to..to + LEN))?;
        expected[to..to + LEN].copy_from_slice(&items[from..from + LEN]);
        assert_holds(&output, &expected)?;
    }
    Ok(())
}

fn a_wrong_length_writes_nothing<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (input, mut output) = (exec.upload(&[1u32, 2, 3])?, exec.upload(&[7u32, 8])?);
    let mismatch = |expected| Err(Error::LengthMismatch { what: "the output", expected, found: 2 });
    assert_eq!(exec.copy(&input, &mut output), mismatch(3));
    assert_eq!(exec.copy(input.slice(..0), &mut output), mismatch(0));
    assert_eq!(exec.inclusive_scan(&input, &mut output, Plus), mismatch(3));
    assert_eq!(exec.reduce_into(&input, &mut output, 0, Plus), mismatch(1));
    assert_holds(&output, &[7, 8])
}

fn rearrangements<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for len in K::lengths() {
        let (items, new) = (K::random(len), K::item(2, 7));
        let (mut data, mut other) = (K::store(exec, &items)?, K::blank(exec, len)?);

        exec.adjacent_difference(data.input(), other.data(), K::join())?;
        let joined = items.windows(2).map(|pair| call(K::join::<Host>(), (pair[1], pair[0])));
        let differences = Vec::from_iter(items.first().copied().into_iter().chain(joined));
        exec.swap_ranges(data.data(), other.data())?;
        data.assert_starts_with(&differences)?;

        exec.reverse(other.data())?;
        exec.replace_if(other.data(), new, K::has_odd_key())?;
        let replace =
            |&item: &K::Item| if call(K::has_odd_key::<Host>(), (item,)) { new } else { item };
        other.assert_starts_with(&Vec::from_iter(items.iter().rev().map(replace)))?;
    }
    Ok(())
}

fn lengths_are_checked<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut three, mut two) = (exec.upload(&[1u32, 2, 3])?, exec.vector::<u32>(2)?);
    let is_mismatch =
        |result| matches!(result, Err(Error::LengthMismatch { expected: 3, found: 2, .. }));
    assert!(is_mismatch(exec.swap_ranges(&mut three, &mut two)));
    assert!(is_mismatch(exec.adjacent_difference(&three, &mut two, Plus)));
    assert_eq!(
        exec.reverse(three.slice_mut(1..4)),
        Err(Error::BadRange { start: 1, end: 4, len: 3 })
    );
    Ok(())
}
