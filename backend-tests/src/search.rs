//! Searches, counts and extremes.

use impel_core::Result;
use impel_core::prelude::*;

use crate::kinds::{Kind, Stored, call};
use crate::support::capped;

cases_of_kinds!(
    [searches, extremes],
    searches_stop_early,
    a_hit_in_any_window_is_found,
    equality_is_that_of_floats,
    extremes_pass_over_nans_and_keep_infinities,
);

fn searches<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    let odd = K::has_odd_key();
    for len in K::lengths() {
        let evens = K::store(exec, &K::items(vec![0; len]))?;
        for first in [0, len / 3, len.saturating_sub(1), len] {
            let keys = (0..len).map(|at| u8::from(at == first || at > first && at % 3 == 0));
            let (count, found) =
                (keys.clone().map(usize::from).sum(), (first < len).then_some(first));
            let items = K::store(exec, &K::items(keys))?;
            assert_eq!(exec.find_if(items.input(), odd)?, found);
            assert_eq!(exec.count_if(items.input(), odd)?, count);
            assert_eq!(exec.any_of(items.input(), odd)?, count > 0);
            assert_eq!(exec.none_of(items.input(), odd)?, count == 0);
            assert_eq!(exec.all_of(items.input(), odd)?, count == len);
            assert_eq!(exec.mismatch_by(evens.input(), items.input(), K::same_key())?, found);
            assert_eq!(exec.equal_by(evens.input(), items.input(), K::same_key())?, count == 0);
            assert_eq!(
                exec.is_partitioned(items.input(), odd)?,
                count == 0 || first == 0 && count == 1
            );

            let sides = K::store(exec, &K::items((0..len).map(|at| u8::from(at < first))))?;
            assert!(exec.is_partitioned(sides.input(), odd)?);
            assert_eq!(exec.partition_point(sides.input(), odd)?, first);
        }
    }
    Ok(())
}

fn extremes<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    let less = |a: (usize, K::Item), b: (usize, K::Item)| call(K::lesser_key::<Host>(), (a.1, b.1));
    for len in K::lengths() {
        let items = K::random(len);
        let (stored, placed) = (K::store(exec, &items)?, items.into_iter().enumerate());
        let least = placed.clone().reduce(|best, next| if less(next, best) { next } else { best });
        let greatest = placed.reduce(|best, next| if less(best, next) { next } else { best });
        assert_eq!(exec.min_element_by(stored.input(), K::lesser_key())?, least);
        assert_eq!(exec.max_element_by(stored.input(), K::lesser_key())?, greatest);
        assert_eq!(exec.minmax_element_by(stored.input(), K::lesser_key())?, least.zip(greatest));
    }
    Ok(())
}

/// Going through all these items would take years.
fn searches_stop_early<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (endless, is_large) = (counting(0..u64::MAX), op!(|x: u64| x >= 1000));
    assert_eq!(exec.find_if(endless, is_large)?, Some(1000));
    assert!(exec.any_of(endless, is_large)? && !exec.all_of(endless, is_large)?);
    let level = endless.map(op!(|x: u64| x.min(77)));
    assert_eq!(exec.mismatch(endless, level)?, Some(78));
    assert!(!exec.equal(endless, level)?);
    assert_eq!(exec.partition_point(endless, op!(|x| x < 1 << 50))?, 1 << 50);
    Ok(())
}

fn a_hit_in_any_window_is_found<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let window = capped(1 << 22);
    for hit in [255, 256, 512, window - 1, window, window + 99] {
        assert_eq!(exec.find_if(counting(0..window + 100), op!(|x: usize| x >= hit))?, Some(hit));
    }
    Ok(())
}

fn equality_is_that_of_floats<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (a, b) = (exec.upload(&[0.0, 1.0, f32::NAN])?, exec.upload(&[-0.0, 1.0, f32::NAN])?);
    assert_eq!(exec.mismatch(&a, &b)?, Some(2));
    assert!(exec.equal(a.slice(..2), b.slice(..2))?);
    assert!(!exec.equal(a.slice(..1), b.slice(..2))?);
    assert_eq!(exec.mismatch(a.slice(..1), b.slice(..2))?, Some(1));
    Ok(())
}

fn extremes_pass_over_nans_and_keep_infinities<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const INFINITY: f32 = f32::INFINITY;
    assert_eq!(exec.min_element(&exec.upload(&[INFINITY; 3])?)?, Some((0, INFINITY)));
    assert_eq!(exec.max_element(&exec.upload(&[-INFINITY])?)?, Some((0, -INFINITY)));
    assert_eq!(exec.min_element(&exec.vector::<f32>(0)?)?, None);

    let mut items = vec![f32::NAN; 20_000];
    assert_eq!(exec.minmax_element(&exec.upload(&items)?)?.map(|(a, b)| (a.0, b.0)), Some((0, 0)));
    for (at, item) in [(9, 0.0), (5000, -0.0), (9000, 3.0), (19_000, 3.0)] {
        items[at] = item;
    }
    let items = exec.upload(&items)?;
    assert_eq!(
        (exec.min_element(&items)?, exec.max_element(&items)?),
        (Some((9, 0.0)), Some((9000, 3.0)))
    );
    assert_eq!(exec.minmax_element(&items)?, Some(((9, 0.0), (9000, 3.0))));

    // A comparator may capture values and vectors.
    let (weights, bias) = (exec.upload(&[5u32, 1, 9])?, 2);
    let lighter = op!(|a: usize, b: usize| weights[a] ^ bias < weights[b] ^ bias);
    assert_eq!(exec.minmax_element_by(counting(0..3), lighter)?, Some(((1, 1), (2, 2))));
    Ok(())
}
