//! The tunings, scratch and waits of sorts.

use impel_core::backend::RequiredOnly;
use impel_core::prelude::*;
use impel_core::{LimitedResource, Result};

use crate::emulator::{self, HOPPER, TURING, count};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        every_tuning_sorts_within_a_copy_and_a_tenth,
        sorts_wait_once_or_never,
        long_merges_lose_no_item,
        the_derived_sort_runs_on_the_gpu,
    ]
}

#[device]
fn scrambled(at: u32) -> u32 {
    at.wrapping_mul(0x9E37_79B1).rotate_left(11)
}

/// The suite's lengths reach only the H100's tuning for short sweeps.
fn every_tuning_sorts_within_a_copy_and_a_tenth() -> Result<()> {
    fn check<T: Ordered>(ordinal: usize, items: &[T]) -> Result<()> {
        // The counts of the digits' values do not grow with the data.
        const FIXED_BYTES: usize = 64 << 10;
        let (gpu, mut expected) = (emulator::policy(ordinal)?, items.to_vec());
        let limit = size_of_val(items) * 11 / 10 + FIXED_BYTES;
        let mut data = gpu.upload(items)?;
        gpu.with_resource(LimitedResource::bytes(gpu.resource(), limit)).sort(&mut data)?;
        Seq.sort(&mut expected)?;
        assert!(data.to_vec()? == expected);
        Ok(())
    }
    let words = |len: u32| (0..len).map(scrambled);
    check(HOPPER, &Vec::from_iter(words((1 << 22) + 9).map(|word| word & 0xFF00_00FF)))?;
    check(HOPPER, &Vec::from_iter(words(3_000_000).map(|word| word as u8)))?;
    check(TURING, &Vec::from_iter(words(50_000).map(|word| (word as u8, f64::from(word)))))?;
    check(TURING, &Vec::from_iter(words(9000).map(|word| [word; 32])))
}

fn sorts_wait_once_or_never() -> Result<()> {
    let gpu = emulator::policy(HOPPER)?;
    for (len, gpu, waits) in
        [(100, gpu.nosync(), 0), (30_000, gpu.nosync(), 0), (30_000, gpu.clone(), 1)]
    {
        let mut data = gpu.collect(counting(0..len).map(op!(scrambled)))?;
        let descending = op!(|a: u32, b: u32| a > b);
        let by_digits = count(|| gpu.sort(&mut data))?;
        let by_merging = count(|| gpu.sort_by(&mut data, descending))?;
        assert_eq!((by_digits.waits, by_merging.waits), (waits, waits));
        // One block sorts a short input where it lies.
        let frugal = gpu.with_resource(LimitedResource::bytes(gpu.resource(), 256));
        assert_eq!(frugal.sort_by(&mut data, descending).is_ok(), len == 100);
    }
    Ok(())
}

/// The suite's words are too few for a table of cuts, whatever the order.
fn long_merges_lose_no_item() -> Result<()> {
    const LEN: u32 = (1 << 18) + 1;
    let (gpu, items) = (emulator::policy(TURING)?, Vec::from_iter((0..LEN).map(scrambled)));
    let (offsets, mut all) = (gpu.upload(&[0, 20, 40, 90_000, LEN])?, items.clone());
    all.sort_unstable();
    for is_broken in [false, true] {
        let less =
            op!(|a: u32, b: u32| if is_broken { scrambled(a ^ b >> 1) >> 31 == 0 } else { a < b });
        let (mut data, mut merged) = (gpu.upload(&items)?, gpu.vector(items.len())?);
        gpu.segmented_sort_by(&mut data, &offsets, less)?;
        assert_eq!(gpu.is_sorted(data.slice(40..90_000))?, !is_broken);
        gpu.sort_by(&mut data, less)?;
        gpu.merge_by(data.step_by(2), data.slice(1..).step_by(2), &mut merged, less)?;
        let mut found = merged.into_vec()?;
        assert_eq!(found.is_sorted(), !is_broken);
        found.sort_unstable();
        assert!(found == all);
    }
    Ok(())
}

fn the_derived_sort_runs_on_the_gpu() -> Result<()> {
    let gpu = RequiredOnly(emulator::policy(HOPPER)?);
    let mut data = gpu.upload(&[3u8, 1, 4, 1, 5, 9, 2])?;
    gpu.sort(&mut data)?;
    assert_eq!(data.to_vec()?, [1, 1, 2, 3, 4, 5, 9]);
    Ok(())
}
