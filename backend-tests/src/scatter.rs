//! `scatter` and `scatter_if`.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored};
use crate::support::{assert_holds, lengths, mix, random};

cases_of_kinds![
    [conditional_scatters],
    by_hand,
    a_permutation_at_every_length,
    a_repeated_index_gets_one_whole_item,
    bad_indices_are_errors
];

fn by_hand<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut output = exec.upload(&[1u8, 2, 3, 4])?;
    exec.scatter(&exec.upload(&[70, 80])?, &exec.upload(&[3u8, 1])?, (&mut output).rev())?;
    assert_holds(&output, &[70, 2, 80, 4])
}

fn a_permutation_at_every_length<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths() {
        let (values, mut indices) = (random(len, |bits| bits), Vec::from_iter(0..len as u32));
        indices.sort_by_key(|&index| mix(index.into()));
        let (mut output, mut expected) = (exec.vector(len)?, vec![0; len]);
        exec.scatter(&exec.upload(&values)?, &exec.upload(&indices)?, &mut output)?;
        indices.iter().zip(values).for_each(|(&index, value)| expected[index as usize] = value);
        assert_holds(&output, &expected)?;
    }
    Ok(())
}

fn a_repeated_index_gets_one_whole_item<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const PLACES: u64 = 67;
    let (mut wide, mut narrow) = (exec.vector(PLACES as usize)?, exec.vector(PLACES as usize)?);
    let sources = counting(0..200_000u64);
    exec.scatter(
        sources.map(op!(|i| ([i; 9], i))),
        sources.map(op!(|i| i % PLACES)),
        zip((&mut wide, &mut narrow)),
    )?;
    for (place, (wide, narrow)) in (0..).zip(wide.to_vec()?.into_iter().zip(narrow.to_vec()?)) {
        assert_eq!((wide, narrow % PLACES), ([narrow; 9], place));
    }
    Ok(())
}

fn bad_indices_are_errors<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (values, mut output) = (exec.upload(&[7u64, 8])?, exec.vector::<u64>(4)?);
    let past_the_part = exec.scatter(&values, &exec.upload(&[0u32, 2])?, output.slice_mut(..2));
    assert_eq!(past_the_part, Err(Error::IndexOutOfRange { index: 2, len: 2 }));
    assert_eq!(output.get(2)?, 0);
    let too_few = exec.scatter(&values, &exec.upload(&[0u32])?, &mut output);
    assert!(matches!(too_few, Err(Error::LengthMismatch { expected: 2, found: 1, .. })));
    let unequal = exec.scatter_if(constant(1, 2), constant(0u8, 2), constant(true, 3), discard());
    assert!(matches!(unequal, Err(Error::LengthMismatch { expected: 2, found: 3, .. })));
    exec.scatter(&values, &exec.upload(&[1u32, 0])?, &mut output)?;
    assert_holds(&output, &[8, 7, 0, 0])
}

fn conditional_scatters<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for len in K::lengths() {
        let (items, flags) = (K::random(len), random(len, |bits| bits % 3 > 0));
        let indices =
            Vec::from_iter((0..len).map(|at| if flags[at] { len - 1 - at } else { usize::MAX }));
        let (values, mut output) = (K::store(exec, &items)?, K::blank(exec, len)?);
        let mut expected = output.read()?;
        (0..len).filter(|&at| flags[at]).for_each(|at| expected[indices[at]] = items[at]);
        exec.scatter_if(
            values.input(),
            &exec.upload(&indices)?,
            &exec.upload(&flags)?,
            output.data(),
        )?;
        output.assert_starts_with(&expected)?;
    }
    Ok(())
}
