//! Searches of sorted input.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored, sorted, sorted_pairs};
use crate::support::{assert_holds, random};

cases_of_kinds!([searches], a_long_input_is_searched_through_samples, a_narrow_output_is_an_error);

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

fn a_narrow_output_is_an_error<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let narrow =
        exec.lower_bound(counting(0..256u32), constant(256, 1), &mut exec.vector::<u8>(1)?);
    assert_eq!(
        narrow,
        Err(Error::TooNarrow { what: "the number of sorted items", value: 256, most: 255 })
    );
    Ok(())
}
