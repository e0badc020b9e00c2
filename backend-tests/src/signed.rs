//! Signed indices, offsets and counts, of which a negative one is an error.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::support::assert_holds;

cases![indices_may_be_signed, offsets_and_counts_may_be_signed];

fn indices_may_be_signed<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    // As an unsigned byte, -2 would be in range.
    let (mut indices, mut data) = (exec.upload(&[127i8, 0])?, exec.collect(counting(0..300u32))?);
    let (values, mut pair) = (exec.upload(&[1000u32, 2000])?, exec.vector(2)?);
    let mut calls = |indices: &Vector<i8, _>| {
        [
            exec.scatter(&values, indices, &mut data),
            exec.scatter_reduce(&values, indices, &mut data, Plus),
            exec.copy(gather(&data, indices), &mut pair),
        ]
    };
    indices.set(1, -2)?;
    let refused = Error::IndexOutOfRange { index: -2i8 as usize, len: 300 };
    assert!(refused.to_string().starts_with("index -2 "), "{refused}");
    assert_eq!(calls(&indices), [(); 3].map(|()| Err(refused.clone())));
    indices.set(1, 0)?;
    calls(&indices).into_iter().collect::<Result<()>>()?;
    assert_holds(&pair, &[2000, 4000])?;

    indices.set(1, -2)?;
    let endless = exec.copy(gather(constant(1u32, usize::MAX), &indices), &mut pair);
    assert!(matches!(endless, Err(Error::IndexOutOfRange { .. })), "{endless:?}");
    Ok(())
}

fn offsets_and_counts_may_be_signed<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (values, mut offsets, mut sums) =
        (exec.upload(&[1u32, 2, 3])?, exec.vector::<i32>(3)?, exec.vector(2)?);
    assert_eq!(exec.counts_to_offsets(&exec.upload(&[1i32, 2])?, &mut offsets)?, 3);
    exec.segmented_reduce(&values, &offsets, &mut sums, 0, Plus)?;
    assert_holds(&sums, &[1, 5])?;

    let negative = exec.counts_to_offsets(&exec.upload(&[5, -1])?, &mut offsets);
    assert_eq!(negative, Err(Error::NegativeCount { index: 1 }));
    let too_many = exec.counts_to_offsets(&exec.upload(&[i32::MAX, 1])?, &mut offsets);
    assert!(matches!(too_many, Err(Error::TooNarrow { .. })), "{too_many:?}");
    assert!(exec.expand::<_, _, u32, u32>(&exec.upload(&[-3, -2])?, discard()).is_err());
    for bad in [[-1, 1, 3], [0, -1, 3], [0, 1, -1], [-3, -2, -1]] {
        let outcome = exec.segmented_reduce(&values, &exec.upload(&bad)?, &mut sums, 0, Plus);
        assert!(
            matches!(outcome, Err(Error::Unsorted { .. } | Error::OffsetPastEnd { .. })),
            "{bad:?}: {outcome:?}"
        );
    }
    Ok(())
}
