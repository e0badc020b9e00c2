//! Sizes past 32 bits, and long runs of calls.

use impel_core::Result;
use impel_core::ops::BitAnd;
use impel_core::prelude::*;

cases![
    a_scan_past_2_to_the_32_items,
    a_reduction_past_2_to_the_32_items,
    byte_offsets_past_2_to_the_32,
    many_scans_from_four_threads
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
