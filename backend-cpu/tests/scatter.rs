//! Scatters on both sides of each length at which the host changes its method.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use impel_backend_tests::mix;
use impel_core::prelude::*;
use impel_core::{Error, Result};
use impel_cpu::Par;

fn par(threads: usize) -> Par {
    Par::in_pool(Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()))
}

/// Uniform, skewed, ascending, and two far apart.
fn spreads(len: u64, places: u64) -> [Vec<u32>; 4] {
    let spreads: [&dyn Fn(u64) -> u64; 4] = [
        &|at| mix(at) % places,
        &|at| (mix(at) % places) >> (at % 16),
        &|at| at * places / len,
        &|at| mix(at) % 2 * (places - 1),
    ];
    spreads.map(|spread| (0..len).map(|at| spread(at) as u32).collect())
}

/// Any other grouping or order of its operands gives other bits.
fn tangle(a: u64, b: u64) -> u64 {
    (a ^ a >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(b)
}

#[test]
fn few_places_get_the_bits_that_sorting_gives() -> Result<()> {
    let pools = [par(1), par(5)];
    let few = [(1, 1), (6, 7), (7, 7), (16_384, 3), (16_385, 15), (70_001, 1), (70_001, 16)];
    let more = [(70_001, 300), (140_001, 1025), (20_000, 16_384), (20_000, 16_385)];
    for (len, places) in few.into_iter().chain(more) {
        for indices in spreads(len, places) {
            let values = Vec::from_iter((0..len).map(mix));
            let is_kept = |value: u64| value % 9 != 4;
            let mut kept = Vec::from_iter(indices.iter().zip(&values).filter(|it| is_kept(*it.1)));
            kept.sort_by_key(|it| it.0);
            let (keys, sorted): (Vec<u32>, Vec<u64>) = kept.into_iter().unzip();
            let (mut hit, mut totals) = (vec![0; keys.len()], vec![0; keys.len()]);
            let runs = Seq.reduce_by_key(&keys, &sorted, &mut hit, &mut totals, tangle)?;
            let mut expected = Vec::from_iter(0..places);
            for (&place, &total) in hit.iter().zip(&totals).take(runs) {
                expected[place as usize] = tangle(place.into(), total);
            }
            for par in &pools {
                let mut data = Vec::from_iter(0..places);
                par.scatter_reduce_if(&values, &indices, values.map(is_kept), &mut data, tangle)?;
                assert!(data == expected, "{len} moves to {places} places");
            }
        }
    }
    Ok(())
}

#[test]
fn impure_indices_fold_only_real_values() -> Result<()> {
    const LEN: u64 = 70_001;
    let (calls, twins) = (AtomicU64::new(0), counting(1..LEN + 1).map(|at: u64| (at, !at)));
    let later = |a: (u64, u64), b: (u64, u64)| {
        assert!(a.0 == !a.1 && b.0 == !b.1 && b.0 > 0);
        b
    };
    for par in [par(1), par(4)] {
        // From this call on, the indices are others. Past 40 they are out of range.
        for (honest_calls, places) in [(0, 40), (LEN, 1), (2 * LEN - 1, 1), (LEN, 41)] {
            calls.store(0, Relaxed);
            let indices = counting(0..LEN).map(|at: u64| match calls.fetch_add(1, Relaxed) {
                call if call < honest_calls => 1 + at % 39,
                call => mix(call) % places,
            });
            let mut data = [(0, !0); 40];
            let outcome = par.scatter_reduce(twins, indices, &mut data, later);
            let error = Error::IndexOutOfRange { index: 40, len: 40 };
            assert_eq!(outcome, if places > 40 { Err(error) } else { Ok(()) });
            assert!(data.iter().all(|it| it.0 == !it.1));
        }
    }
    Ok(())
}

#[test]
fn exact_sums_reach_any_number_of_places() -> Result<()> {
    let tabled = [(16_384, 5), (16_385, 5), (40_000, 20_000), (40_001, 20_000), (300_007, 131_072)];
    let routed = [(98_303, 131_073), (98_304, 131_073), (300_007, 1 << 20)];
    let par = par(3);
    for (len, places) in tabled.into_iter().chain(routed) {
        let values = Vec::from_iter((0..len).map(|at| mix(at) as u32 >> 20));
        for mut indices in spreads(len, places) {
            let (mut sums, mut expected) = (vec![7; places as usize], vec![7; places as usize]);
            indices.iter().zip(&values).for_each(|(&at, value)| expected[at as usize] += value);
            par.scatter_reduce(&values, &indices, &mut sums, Plus)?;
            assert!(sums == expected, "{len} moves to {places} places");

            indices[len as usize / 2] = places as u32;
            let error = Error::IndexOutOfRange { index: sums.len(), len: sums.len() };
            assert_eq!(par.scatter_reduce(&values, &indices, &mut sums, Plus), Err(error));
        }
    }
    Ok(())
}

#[test]
fn a_place_that_is_named_often_gets_one_of_its_values() -> Result<()> {
    const LEN: u32 = 160_000;
    let par = par(3);
    for (named, places) in
        [(9, 10_000), (10_000, 10_000), (9, 10_001), (3000, 1 << 18), (1 << 18, 1 << 18)]
    {
        for indices in spreads(LEN.into(), named) {
            let (mut sources, mut is_named) = (vec![LEN; places], vec![false; places]);
            indices.iter().for_each(|&place| is_named[place as usize] = true);
            par.scatter(counting(0..LEN), &indices, &mut sources)?;
            for (place, (source, is_named)) in (0..).zip(sources.into_iter().zip(is_named)) {
                assert_eq!(indices.get(source as usize), is_named.then_some(&place));
            }
        }
    }
    Ok(())
}

/// The skewed spreads wrap their bytes many times, and the first key lies outside the range.
#[test]
fn counts_in_bytes_carry_into_words() -> Result<()> {
    let pools = [par(1), par(3), par(5)];
    let few = [(16_383, 8192), (16_384, 8192), (70_001, 8191), (70_001, 8192), (70_001, 10_001)];
    let many = [((1 << 19) - 1, 1 << 20), (1 << 20, 1 << 20), (1 << 20, (1 << 20) + 1)];
    for (len, bins) in few.into_iter().chain(many) {
        for mut keys in spreads(len, bins) {
            let mut expected = vec![0u32; bins as usize];
            keys[0] = bins as u32;
            keys[1..].iter().for_each(|&key| expected[key as usize] += 1);
            for par in &pools {
                let mut counts = vec![7; bins as usize];
                par.histogram_even(&keys, &mut counts, 0..bins as u32)?;
                assert!(counts == expected, "{len} keys in {bins} bins");
            }
        }
    }
    Ok(())
}
