//! Set operations.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored, Words, sorted_pairs};
use crate::sort::wary_less;
use crate::support::within_cap;

cases_of_kinds!(
    [set_operations],
    items_match_across_the_cuts_between_tiles,
    set_operations_see_only_real_items,
    a_short_output_is_an_error
);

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
pub fn set_operation<P: ExecutionPolicy, T: Element, D: Stored<P::System, T>>(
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

/// One item has no match, so every even cut falls within a pair. Some leave the last tile nothing.
fn items_match_across_the_cuts_between_tiles<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in [3969, 8193, 20_000].into_iter().filter(within_cap) {
        let items = Vec::from_iter((1..=len as u32).map(|at| 3 * at));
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

fn a_short_output_is_an_error<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (a, b) = (Words::store(exec, &[1, 2, 2, 2, 5])?, Words::store(exec, &[2, 2, 3, 5, 5])?);
    let mut short = Words::blank(exec, 1)?;
    for (number, needed) in [7, 3, 2, 4].into_iter().enumerate() {
        let outcome = set_operation(exec, number, (&a, &b), &mut short, Words::lesser_key());
        assert_eq!(outcome, Err(Error::OutputTooShort { what: "the output", needed, found: 1 }));
    }
    short.read().map(drop)
}
