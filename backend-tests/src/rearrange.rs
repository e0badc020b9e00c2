//! The element-wise algorithms that move or compare items.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored, call};

cases_of_kinds!([rearrangements], lengths_are_checked);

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
