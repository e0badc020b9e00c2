//! `scatter_reduce`.

use std::fmt::Debug;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::ops::{BitAnd, BitOr, BitXor};
use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Guarded, Kind, Stored, Words, call, scan_runs};
use crate::support::{RUNS_LARGE_CASES, assert_holds, capped, if_supported, mix, random};

cases_of_kinds!(
    [reducing_scatters],
    every_exact_operator_is_atomic,
    any_spread_of_indices_is_counted,
    short_items_are_folded_into_busy_and_lonely_places,
    strided_data_is_folded_into,
    a_bad_index_is_an_error,
    only_flagged_items_are_folded,
    few_places_keep_the_combining_order,
    places_that_are_hit_often_may_come_late,
);

/// What the data should hold afterwards, from the definition.
fn folded<T: Copy>(
    mut data: Vec<T>,
    mut moves: Vec<(u16, T)>,
    op: impl Fn(T, T) -> T + Copy,
) -> Vec<T> {
    moves.sort_by_key(|it| it.0);
    let runs = Vec::from_iter(moves.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len));
    let prefixes = scan_runs(&Vec::from_iter(moves.iter().map(|it| it.1)), &runs, op);
    for &end in &crate::kinds::offsets_of(&runs)[1..] {
        let place = &mut data[usize::from(moves[end - 1].0)];
        *place = op(*place, prefixes[end - 1]);
    }
    data
}

fn reducing_scatters<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    let host = |a, b| call(K::join::<Host>(), (a, b));
    for (len, places) in K::lengths()
        .into_iter()
        .filter(|&len| len < 40_000)
        .zip([3, 1, 40, 1, 700].into_iter().cycle())
    {
        let (items, indices) = (K::random(len), random(len, |bits| (bits % places as u64) as u16));
        let mut data = K::store(exec, &K::random(places))?;
        exec.scatter_reduce(
            K::store(exec, &items)?.input(),
            &exec.upload(&indices)?,
            data.data(),
            K::join(),
        )?;
        data.assert_starts_with(&folded(
            K::random(places),
            indices.into_iter().zip(items).collect(),
            host,
        ))?;
    }
    Ok(())
}

/// Even, sorted, all in one place, and with places so rare that a block of their items spans the input.
const SPREADS: [fn(u64, u64) -> u64; 4] = [
    |at, places| mix(at) % places,
    |at, places| at / 100 % places,
    |_, places| places - 1,
    |at, places| (mix(at) % places) >> if mix(!at).is_multiple_of(300) { 0 } else { 16 },
];

fn few_places_keep_the_combining_order<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    fn check<P: ExecutionPolicy, T: Element + PartialEq + Debug>(
        exec: &P,
        (len, places): (usize, usize),
        from_bits: fn(u64) -> T,
        op: impl OpOn<P::System, (T, T), Output = T> + Copy,
    ) -> Result<()> {
        let (items, flags) = (random(len, from_bits), random(len, |bits| bits % 7 > 0));
        for spread in SPREADS {
            let indices =
                Vec::from_iter((0..len as u64).map(|at| spread(at, places as u64) as u16));
            let mut data = Guarded::new(exec, &random(places, from_bits))?;
            exec.scatter_reduce_if(
                &exec.upload(&items)?,
                &exec.upload(&indices)?,
                &exec.upload(&flags)?,
                data.data(),
                op,
            )?;
            let moves =
                (0..len).filter(|&at| flags[at]).map(|at| (indices[at], items[at])).collect();
            data.assert_starts_with(&folded(random(places, from_bits), moves, |a, b| {
                call(op, (a, b))
            }))?;
        }
        Ok(())
    }
    // Any other grouping or order changes its result.
    let hash =
        op!(|a: u32, b: u32| a.rotate_left(7).wrapping_mul(0x9E37_79B1) ^ b.wrapping_add(a >> 3));
    let long = if RUNS_LARGE_CASES.load(Relaxed) { 5_000_011 } else { capped(70_001) };
    for shape in
        [(7, 2), (1024, 1), (3000, 5), (long, 2), (9000, 64), (long, 65), (long, 256), (9000, 257)]
    {
        check(exec, shape, |bits| bits as u32, hash)?;
    }
    let terms = |bits: u64| {
        [0, 8, 16, 24, 32, 40].map(|shift| 1.0 / f64::from(1 + (bits >> shift) as u8 as u16))
    };
    [6, 200].into_iter().try_for_each(|places| check(exec, (long / 4, places), terms, Plus))
}

fn places_that_are_hit_often_may_come_late<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let index = |at: u64| if at < 100_000 { mix(at) % 90_000 } else { mix(at) % 2 * 65_537 };
    let indices = Vec::from_iter((0..capped(400_000) as u64).map(|at| index(at) as u32));
    check_exact(exec, (&indices, 90_000), |bits| bits as u32, Plus)
}

fn check_exact<P: ExecutionPolicy, T: Element + PartialEq + Debug>(
    exec: &P,
    (indices, places): (&[u32], usize),
    from_bits: fn(u64) -> T,
    op: impl OpOn<P::System, (T, T), Output = T> + Copy,
) -> Result<()> {
    let (items, mut expected) = (random(indices.len(), from_bits), random(places, from_bits));
    let mut data = Guarded::new(exec, &expected)?;
    for (&index, &item) in indices.iter().zip(&items) {
        expected[index as usize] = call(op, (expected[index as usize], item));
    }
    exec.scatter_reduce(&exec.upload(&items)?, &exec.upload(indices)?, data.data(), op)?;
    data.assert_starts_with(&expected)
}

fn every_exact_operator_is_atomic<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for places in [5, 20_000] {
        let indices = random(capped(50_000), |bits| (bits >> 20) as u32 % places as u32);
        let spread = (&indices[..], places);
        check_exact(exec, spread, |bits| bits as i8, Min)?;
        check_exact(exec, spread, |bits| bits as i64, Max)?;
        check_exact(exec, spread, |bits| bits as i16 | 1, Times)?;
        check_exact(exec, spread, |bits| bits % 9000 == 0, BitOr)?;
        check_exact(exec, spread, |bits| !(1u64 << (bits % 61)), BitAnd)?;
        check_exact(exec, spread, |bits| bits as u32, BitXor)?;
    }
    check_exact(exec, (&[1, 0, 1], 2), |bits| i128::from(bits) << 60, Plus)
}

fn any_spread_of_indices_is_counted<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let spreads: [fn(u64, u64) -> u64; 4] = [
        |_, places| places - 1,
        |at, places| at / 100 % places,
        |at, places| mix(at) % places,
        |at, places| (mix(at) % places) >> (at % 16),
    ];
    for places in [1, 256, 257, 2048, 8192, 8193, 49_152, 49_153, 200_000] {
        for spread in spreads {
            let indices =
                Vec::from_iter((0..capped(70_001) as u64).map(|at| spread(at, places) as u32));
            check_exact(exec, (&indices, places as usize), |bits| bits as u32, Plus)?;
        }
    }
    Ok(())
}

fn short_items_are_folded_into_busy_and_lonely_places<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for places in [9000, 1 << 19] {
        let index = |at| if at < 8000 { mix(at) % places } else { places - 1 - at % 3 };
        let indices = Vec::from_iter((0..20_000).map(|at| index(at) as u32));
        let spread = (&indices[..], places as usize);
        check_exact(exec, spread, |bits| bits as i8, Min)?;
        check_exact(exec, spread, |bits| bits as i8, Max)?;
        check_exact(exec, spread, |bits| bits as i8, Plus)?;
        check_exact(exec, spread, |bits| !(1i8 << (bits % 5)), BitAnd)?;
    }
    Ok(())
}

fn strided_data_is_folded_into<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut data, thirds) =
        (exec.upload(&[1u32; 6])?, counting(0..60_001u32).map(op!(|at| at % 3)));
    exec.scatter_reduce(constant(2, 60_001), thirds, (&mut data).rev().step_by(2), Plus)?;
    assert_holds(&data, &[1, 40_001, 1, 40_001, 1, 40_003])
}

fn a_bad_index_is_an_error<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for (len, index) in [(0, 0), (5, 5), (20_000, u32::MAX)] {
        let moves = capped(50_000);
        let mut indices = exec.vector::<u32>(moves)?;
        indices.set(moves * 2 / 3, index)?;
        let expected = Err(Error::IndexOutOfRange { index: index as usize, len });
        let (mut sums, mut floats) =
            (Guarded::new(exec, &vec![0u32; len])?, exec.vector::<f32>(len)?);
        assert_eq!(
            exec.scatter_reduce(&exec.vector(moves)?, &indices, sums.data(), Plus),
            expected
        );
        assert_eq!(
            if_supported(exec.scatter_reduce(constant(1.0, moves), &indices, &mut floats, Plus))?,
            expected
        );
        sums.read()?;
    }
    Ok(())
}

fn only_flagged_items_are_folded<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for (len, places) in [(0, 1), (9, 3), (capped(20_011), 700), (capped(20_011), 20_000)] {
        // An index that is not flagged is far out of range.
        let items = Words::random(len);
        let indices = Vec::from_iter(
            items.iter().map(|item| if item % 2 == 1 { item / 2 % places } else { !item }),
        );
        let (mut sums, mut lasts) = (vec![0u32; places as usize], vec![0; places as usize]);
        let (mut found_sums, mut found_lasts) = (exec.upload(&sums)?, exec.upload(&lasts)?);
        for (&item, &index) in items.iter().zip(&indices).filter(|(item, _)| *item % 2 == 1) {
            (sums[index as usize], lasts[index as usize]) =
                (sums[index as usize].wrapping_add(item), item);
        }
        let (items, indices) = (exec.upload(&items)?, exec.upload(&indices)?);
        let flags = || items.map(Words::has_odd_key::<P::System>());
        exec.scatter_reduce_if(&items, &indices, flags(), &mut found_sums, Plus)?;
        exec.scatter_reduce_if(&items, &indices, flags(), &mut found_lasts, op!(|_, later| later))?;
        assert_holds(&found_sums, &sums).and(assert_holds(&found_lasts, &lasts))?;
    }
    Ok(())
}
