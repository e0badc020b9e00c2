//! Sizes past 32 bits, and long runs of calls.

use impel_core::Result;
use impel_core::ops::BitAnd;
use impel_core::prelude::*;

use crate::support::{assert_same, mix};

cases![
    a_scan_past_2_to_the_32_items,
    a_reduction_past_2_to_the_32_items,
    a_selection_past_2_to_the_32_items,
    runs_past_2_to_the_32_items,
    counts_past_2_to_the_32,
    sorts_around_2_to_the_32_items,
    a_sort_of_many_digits_past_2_to_the_30_items,
    a_merge_past_2_to_the_32_items,
    a_union_past_2_to_the_32_items,
    lines_past_2_to_the_32_items,
    byte_offsets_past_2_to_the_32,
    many_scans_from_four_threads,
    sorts_and_segments_on_both_sides_of_short
];

const LEN: u64 = (1 << 32) + 100_003;

/// The sum of `j % 251` for `j` from 0 to `last`.
#[device]
fn sum_through(last: u64) -> u64 {
    let (rounds, rest) = (last / 251, last % 251);
    rounds * (250 * 251 / 2) + rest * (rest + 1) / 2
}

fn a_scan_past_2_to_the_32_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut data = exec.collect(counting(0..LEN).map(op!(|i| (i % 251) as u8)))?;
    exec.inclusive_scan_in_place(&mut data, Plus)?;
    for at in [0, (1 << 31) + 5, (1 << 32) - 1, 1 << 32, LEN - 1] {
        assert_eq!(data.get(at as usize)?, sum_through(at) as u8, "item {at}");
    }
    assert!(exec.reduce(
        data.enumerate().map(op!(|(i, sum)| sum == sum_through(i as u64) as u8)),
        true,
        BitAnd
    )?);
    Ok(())
}

fn a_reduction_past_2_to_the_32_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let data = exec.collect(counting(0..LEN).map(op!(|i| (i % 251) as u8)))?;
    assert_eq!(exec.reduce(data.map(op!(|x| x as u64)), 0, Plus)?, sum_through(LEN - 1));
    Ok(())
}

fn a_selection_past_2_to_the_32_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    // More than 2^32 are kept, too.
    const KEPT: u64 = LEN - 3;
    let is_kept = op!(|(i, _): (usize, u8)| i >= 3);
    let (data, mut kept) = (
        exec.collect(counting(0..LEN).map(op!(|i| (i % 251) as u8)))?,
        exec.vector(KEPT as usize)?,
    );
    let output = kept.map_output(op!(|(_, x): (usize, u8)| x));
    assert_eq!(exec.copy_if(data.enumerate(), output, is_kept)?, KEPT as usize);
    assert_eq!(exec.mismatch(&kept, data.slice(3..))?, None);
    kept.set(KEPT as usize - 1, 255)?;
    assert_eq!(exec.find_if(&kept, op!(|x| x == 255))?, Some(KEPT as usize - 1));
    Ok(())
}

fn runs_past_2_to_the_32_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    // All but the last run have one item, so there are more than 2^32 runs too.
    const RUNS: u64 = LEN - 50_000;
    let keys = counting(0..LEN).map(op!(|i| (i.min(RUNS - 1) % 251) as u8));
    let (mut firsts, mut sums) = (exec.vector(RUNS as usize)?, exec.vector(RUNS as usize)?);
    assert_eq!(
        exec.reduce_by_key(keys, constant(3u8, LEN as usize), &mut firsts, &mut sums, Plus)?,
        RUNS as usize
    );
    assert_eq!(exec.mismatch(&firsts, keys.slice(..RUNS as usize))?, None);
    assert_eq!(exec.find_if(&sums, op!(|x| x != 3))?, Some(RUNS as usize - 1));
    assert_eq!(sums.get(RUNS as usize - 1)?, (3 * 50_001) as u8);
    Ok(())
}

fn counts_past_2_to_the_32<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (items, mut counts) =
        (counting(0..LEN).map(op!(|i| (i < 5) as u8)), exec.vector::<u64>(2)?);
    assert_eq!(exec.count_if(items, op!(|x| x == 0))? as u64, LEN - 5);
    exec.histogram_even(items, &mut counts, 0..2)?;
    assert_eq!(counts.to_vec()?, [LEN - 5, 5]);
    exec.segmented_reduce(
        constant(1, LEN as usize),
        &exec.upload(&[0, LEN - 9, LEN])?,
        &mut counts,
        0,
        Plus,
    )?;
    assert_eq!(counts.to_vec()?, [LEN - 9, 9]);
    Ok(())
}

fn sorts_around_2_to_the_32_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (less, quarter) = (op!(|a: u8, b: u8| a < b), 1u64 << 30);
    for (len, each, by_digits) in [
        ((1u64 << 32) - 1, quarter, true),
        ((1 << 32) + 3, quarter + 1, true),
        ((1 << 32) + 3, quarter + 1, false),
    ] {
        let mut data = exec.collect(counting(0..len).map(op!(|i| (i % 4) as u8)))?;
        if by_digits { exec.sort(&mut data) } else { exec.sort_by(&mut data, less) }?;
        assert_eq!(exec.mismatch(&data, counting(0..len).map(op!(|i| (i / each) as u8)))?, None);
    }
    Ok(())
}

fn a_sort_of_many_digits_past_2_to_the_30_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: u64 = (1 << 30) + 1000;
    // The step shares no factor with the length, so each number comes once.
    let mut data = exec.collect(counting(0..LEN).map(op!(|i| (i * 1_000_000_007 % LEN) as u32)))?;
    exec.sort(&mut data)?;
    assert_eq!(exec.mismatch(&data, counting(0..LEN as u32))?, None);
    Ok(())
}

fn a_merge_past_2_to_the_32_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (evens, odds) = (counting(0..LEN).step_by(2), counting(1..LEN).step_by(2));
    let mut low_bytes = exec.vector(LEN as usize)?;
    exec.merge(evens, odds, low_bytes.map_output(op!(|i: u64| (i % 251) as u8)))?;
    assert_eq!(exec.mismatch(&low_bytes, counting(0..LEN).map(op!(|i| (i % 251) as u8)))?, None);

    let mut place = exec.vector::<u64>(1)?;
    exec.lower_bound(counting(0..LEN), constant(LEN - 5, 1), &mut place)?;
    assert_eq!(place.get(0)?, LEN - 5);
    Ok(())
}

fn a_union_past_2_to_the_32_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut low_bytes = exec.vector(LEN as usize)?;
    let output = low_bytes.map_output(op!(|i: u64| (i % 241) as u8));
    assert_eq!(
        exec.set_union(counting(0..LEN).step_by(2), counting(1..LEN), output)?,
        LEN as usize
    );
    assert_eq!(exec.mismatch(&low_bytes, counting(0..LEN).map(op!(|i| (i % 241) as u8)))?, None);
    Ok(())
}

fn lines_past_2_to_the_32_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const SIDE: u64 = 1 << 16;
    let (shape, len) = ([SIDE as usize + 3, SIDE as usize], (SIDE + 3) * SIDE);
    let (rows, columns) = (Axis::new(&shape, 1), Axis::new(&[shape[1], shape[0]], 0));
    let (items, mut sums) =
        (counting(0..len).map(op!(|i| (i % 251) as u8)), exec.vector(shape[0])?);
    let sum_before = op!(|end: u64| if end == 0 { 0 } else { sum_through(end - 1) as u8 });
    exec.reduce_along(items, rows, &mut sums, 0, Plus)?;
    let totals = counting(0..len + 1).step_by(shape[1]).map(sum_before).pairs();
    assert_eq!(
        exec.mismatch(&sums, totals.map(op!(|(start, end)| end.wrapping_sub(start))))?,
        None
    );

    // Each column repeats one of those sums, so its prefixes are multiples of it.
    let mut data = exec.collect(columns.broadcast(&sums))?;
    exec.inclusive_scan_along_in_place(&mut data, columns, Plus)?;
    let multiple =
        op!(|i: u64| sums[(i % (SIDE + 3)) as usize].wrapping_mul((i / (SIDE + 3) + 1) as u8));
    assert_eq!(exec.mismatch(&data, counting(0..len).map(multiple))?, None);

    exec.transpose(items, shape, &mut data)?;
    let turned = op!(|i: u64| ((i % (SIDE + 3) * SIDE + i / (SIDE + 3)) % 251) as u8);
    assert_eq!(exec.mismatch(&data, counting(0..len).map(turned))?, None);
    Ok(())
}

fn byte_offsets_past_2_to_the_32<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut data = exec.collect(counting(0..(1u32 << 30) + 1000))?;
    exec.transform_in_place(&mut data, op!(|x| x + 1))?;
    assert_eq!(data.get(data.len() - 1)?, 1_073_742_824);
    assert_eq!(exec.reduce(data.map(op!(|x| x as u64)), 0, Plus)?, 576_461_826_582_618_900);
    Ok(())
}

fn many_scans_from_four_threads<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let rounds = || {
        let (ones, mut sums) = (exec.collect(constant(1u32, 1 << 26))?, exec.vector(1 << 26)?);
        for round in 0..50 {
            exec.inclusive_scan_from(&ones, &mut sums, round, Plus)?;
            assert!(exec.reduce(
                sums.enumerate().map(op!(|(i, sum)| sum == i as u32 + 1 + round)),
                true,
                BitAnd
            )?);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(rounds))
            .into_iter()
            .try_for_each(|thread| thread.join().expect("a thread panicked"))
    })
}

/// A GPU changes its method at 16 MiB and at 64.
fn sorts_and_segments_on_both_sides_of_short<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    fn results<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<[Vec<u32>; 4]> {
        let (items, less) = (
            counting(0..len).map(op!(|at: usize| mix(at as u64) as u32)),
            op!(|a: u32, b: u32| a >> 12 < b >> 12),
        );
        let lengths = (0..).map(|at| mix(at) as usize % (2 << mix(!at).trailing_zeros().min(16)));
        let ends = lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)));
        let offsets = exec.adopt(Vec::from_iter(ends.take_while(|&end| end <= len)))?;
        let (mut whole, mut segments, mut sums) =
            (exec.collect(items)?, exec.collect(items)?, exec.vector(offsets.len() - 1)?);
        let mut merged = exec.vector(len)?;
        exec.segmented_reduce(
            &whole,
            &offsets,
            &mut sums,
            1,
            op!(|a: u32, b: u32| a.rotate_left(7) ^ b.wrapping_add(a >> 3)),
        )?;
        exec.segmented_sort_by(&mut segments, &offsets, less)?;
        exec.sort_by(&mut whole, less)?;
        exec.merge_by(whole.slice(1..).step_by(2), whole.step_by(2), &mut merged, less)?;
        Ok([whole.into_vec()?, segments.into_vec()?, sums.into_vec()?, merged.into_vec()?])
    }
    // Not generic, so that it is optimised with this crate.
    fn expected(len: usize) -> Result<[Vec<u32>; 4]> {
        results(&Seq, len)
    }
    for len in [1 << 22, (1 << 22) + 1, 1 << 24, (1 << 24) + 1] {
        results(exec, len)?
            .iter()
            .zip(expected(len)?)
            .for_each(|(found, expected)| assert_same(found, &expected));
    }
    Ok(())
}
