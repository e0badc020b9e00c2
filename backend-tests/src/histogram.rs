//! Histograms.

use std::ops::RangeBounds;

use half::f16;
use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Guarded, Stored};
use crate::support::{assert_holds, assert_same, capped, if_supported, random};

cases![
    integer_bins_are_exact,
    bins_of_128_bit_integers_are_exact,
    float_bins_follow_the_formula,
    edges_mark_out_bins,
    every_item_may_hit_one_bin,
    counts_start_afresh_for_any_number_of_bins,
    bad_bins_are_errors,
];

fn even<P: ExecutionPolicy, T: Num>(
    exec: &P,
    items: &[T],
    bins: usize,
    range: impl RangeBounds<T>,
) -> Result<Vec<u32>> {
    let mut counts = Guarded::new(exec, &vec![99; bins])?;
    let bounds = (range.start_bound().cloned(), range.end_bound().cloned());
    exec.histogram_even(Guarded::new(exec, items)?.input(), counts.data(), bounds)?;
    counts.read()
}

fn tally(bins: usize, hits: impl Iterator<Item = usize>) -> Vec<u32> {
    let mut counts = vec![0; bins];
    hits.for_each(|bin| counts[bin] += 1);
    counts
}

/// Tries random items, and those on each side of every bin's start.
fn check_integers<P: ExecutionPolicy, T: Num + Into<i128> + TryFrom<i128>>(
    exec: &P,
    lo: T,
    last: T,
) -> Result<()> {
    let (start, width) = (lo.into(), last.into() - lo.into() + 1);
    for bins in [1, 3, 256, 1000, capped(10_007) as i128] {
        let near_starts =
            (0..=bins).flat_map(|bin| [-1, 0, 1].map(|step| start + bin * width / bins + step));
        let all =
            near_starts.chain(random(capped(20_000), |bits| start + i128::from(bits) % width));
        let items = Vec::from_iter(all.filter_map(|item| T::try_from(item).ok()));
        let inside = items
            .iter()
            .map(|&item| item.into() - start)
            .filter(|distance| (0..width).contains(distance));
        let expected =
            tally(bins as usize, inside.map(|distance| (distance * bins / width) as usize));
        assert_same(&even(exec, &items, bins as usize, lo..=last)?, &expected);
    }
    Ok(())
}

fn integer_bins_are_exact<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert_eq!(even(exec, &Vec::from_iter(-1..=10), 4, 0..10)?, [3, 2, 3, 2]);
    assert_eq!(even(exec, &[0u8, 127, 128, 255], 2, ..)?, [2, 2]);
    assert_eq!(even(exec, &[0u8; 0], 2, 0..9)?, [0, 0]);
    check_integers(exec, 0, u8::MAX).and(check_integers(exec, 7u8, 7))?;
    check_integers(exec, -100i8, 26)?;
    check_integers(exec, i32::MIN, i32::MAX).and(check_integers(exec, -5, 2_000_000_011))?;
    check_integers(exec, i64::MIN, i64::MAX).and(check_integers(exec, -3, i64::MAX - 77))?;
    check_integers(exec, 10i64, 15)
}

fn bins_of_128_bit_integers_are_exact<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const THIRD: u128 = u128::MAX / 3;
    let items = [0, THIRD, THIRD + 1, 2 * THIRD, 2 * THIRD + 1, u128::MAX];
    assert_eq!(even(exec, &items, 3, 0..=u128::MAX)?, [2, 2, 2]);
    assert_eq!(even(exec, &items, 3, 0..u128::MAX)?, [1, 2, 2]);
    assert_eq!(even(exec, &Vec::from_iter(4..=15u128), 4, 5..15)?, [3, 2, 3, 2]);
    Ok(())
}

fn float_bins_follow_the_formula<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (lo, hi) = (-0.3f32, 0.7f32);
    let mut items = random(capped(50_000), |bits| (bits >> 40) as f32 / 8e6 - 0.9);
    items.extend([lo, hi, hi.next_down(), lo.next_down(), f32::NAN, f32::INFINITY, -0.0]);
    let bin =
        |x: f32| ((f64::from(x) - f64::from(lo)) * 10.0 / (f64::from(hi) - f64::from(lo))) as usize;
    let inside = items.iter().filter(|x| (lo..hi).contains(x));
    let mut expected = tally(10, inside.map(|&x| bin(x).min(9)));
    assert_same(&even(exec, &items, 10, lo..hi)?, &expected);
    expected[9] += items.iter().filter(|&&x| x == hi).count() as u32;
    assert_same(&even(exec, &items, 10, lo..=hi)?, &expected);
    // Each side of every edge, as far out as an estimate in `f32` could err.
    for (bins, lo, hi) in [
        (1, 0.1f32, 0.3f32),
        (256, 0.0, 1.0),
        (1000, -7e20, 3e21),
        (capped(4000), 0.999, 1.7),
        (7, 0.0, 1e-39),
    ] {
        let (start, width) = (f64::from(lo), f64::from(hi) - f64::from(lo));
        let edges = (0..=bins).map(|bin| start + width * bin as f64 / bins as f64);
        let items = Vec::from_iter(edges.flat_map(|edge| {
            (-9..=9).map(move |step| (edge + f64::from(step) * width / 16e6) as f32)
        }));
        let bin =
            |&x: &f32| (((f64::from(x) - start) * bins as f64 / width) as usize).min(bins - 1);
        assert_same(
            &even(exec, &items, bins, lo..hi)?,
            &tally(bins, items.iter().filter(|x| (lo..hi).contains(x)).map(bin)),
        );
    }
    assert_eq!(even(exec, &[f16::ONE, f16::ZERO, f16::NAN], 2, f16::ZERO..=f16::ONE)?, [1, 1]);

    // The formula's terms overflow here.
    assert_eq!(even(exec, &[1e307, 9e307], 2, 0.0..1e308)?, [1, 1]);
    let items = [f64::MIN, -1e308, -1e307, 0.0, 5e-324, 1e308, f64::MAX, f64::INFINITY, f64::NAN];
    assert_eq!(even(exec, &items, 4, ..)?, [2, 1, 2, 2]);
    Ok(())
}

fn edges_mark_out_bins<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let edges = [f32::NEG_INFINITY, -1.0, 0.0, 0.0, 0.25, 7.0];
    let mut items = random(capped(50_000), |bits| (bits % 41) as f32 / 4.0 - 2.0);
    items.extend([f32::NAN, -0.0, f32::NEG_INFINITY]);
    let mut counts = exec.vector::<u64>(5)?;
    exec.histogram_range(&exec.upload(&items)?, &exec.upload(&edges)?, &mut counts)?;
    let count =
        |pair: &[f32]| items.iter().filter(|x| (pair[0]..pair[1]).contains(x)).count() as u64;
    assert_holds(&counts, &Vec::from_iter(edges.windows(2).map(count)))?;

    let (bytes, steps) = (exec.upload(&[-9i8, -8, 0, 7, 8])?, exec.upload(&[1u8, 0, 0, 1, 1])?);
    let items = zip((&bytes, &steps)).map(op!(|(byte, step)| byte + step as i8));
    exec.histogram_range(items, counting(-2..4i8).map(op!(|edge| 4 * edge)), &mut counts)?;
    assert_holds(&counts, &[2, 0, 1, 0, 2])
}

fn every_item_may_hit_one_bin<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let len = capped(300_000);
    assert_eq!(even(exec, &vec![200u8; len], 2, ..)?, [0, len as u32]);
    assert_eq!(even(exec, &vec![49_999; len], 50_000, 0..50_000)?[49_998..], [0, len as u32]);
    Ok(())
}

fn counts_start_afresh_for_any_number_of_bins<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let items = random(capped(70_001), |bits| (bits % 60_000) as u32);
    let bytes = Vec::from_iter(items.iter().map(|&item| item as u8));
    for bins in [256, 257, 49_152, 49_153, 3, 32_768, 32_769] {
        let inside = items.iter().map(|&item| item as usize).filter(|&item| item < bins);
        assert_same(&even(exec, &items, bins, 0..bins as u32)?, &tally(bins, inside));
        let spread = bytes.iter().map(|&byte| usize::from(byte) * bins / 256);
        assert_same(&even(exec, &bytes, bins, ..)?, &tally(bins, spread));
        // A GPU keeps this call's claims where it keeps the counts.
        exec.scatter(constant((1u32, 2u8), 999), counting(0..999u32), &mut exec.vector(999)?)?;
    }
    Ok(())
}

fn bad_bins_are_errors<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let cause = |result: Result<Vec<u32>>| match result {
        Err(Error::BadBins(cause)) => cause,
        other => panic!("{other:?}"),
    };
    assert!(cause(even(exec, &[1], 0, 0..9)).contains("no bins"));
    assert!(cause(even(exec, &[1], 2, 4..4)).contains("empty"));
    assert!(cause(even(exec, &[1f32], 2, 2.0..=1.0)).contains("empty"));
    assert!(cause(even(exec, &[1f32], 2, 0.0..f32::NAN)).contains("NaN"));
    assert!(cause(even(exec, &[1f32], 2, 0.0..f32::INFINITY)).contains("too wide"));

    let (items, mut counts) = (exec.upload(&[1f32; 256])?, exec.upload(&[7u8; 2])?);
    let mut between =
        |edges: &[f32]| exec.histogram_range(&items, &exec.upload(edges)?, &mut counts);
    assert_eq!(
        if_supported(between(&[0.0, 2.0, 1.0]))?,
        Err(Error::Unsorted { what: "edge", index: 2 })
    );
    assert_eq!(between(&[0.0, f32::NAN, 1.0]), Err(Error::Unsorted { what: "edge", index: 1 }));
    assert!(matches!(
        between(&[0.0, 1.0]),
        Err(Error::LengthMismatch { expected: 3, found: 2, .. })
    ));
    assert!(matches!(
        between(&[0.0, 1.0, 2.0]),
        Err(Error::TooNarrow { value: 256, most: 255, .. })
    ));
    assert_holds(&counts, &[7, 7])
}
