//! Devices, limits, tunings and scratch.

use impel_core::backend::{DeviceId, RequiredOnly};
use impel_core::prelude::*;
use impel_core::{Error, LimitedResource, Result};
use impel_cuda::CudaPar;

use crate::emulator::{self, HOPPER, TURING};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        a_vector_of_another_gpu_is_refused,
        copies_cross_systems_and_gpus,
        limits_are_named,
        endless_calls_are_refused_at_once,
        recursion_is_refused,
        every_tuning_gives_the_same_bits,
        derived_algorithms_run_on_the_gpu,
        scratch_is_under_one_percent,
    ]
}

fn a_vector_of_another_gpu_is_refused() -> Result<()> {
    let (gpu, other) = (emulator::policy(HOPPER)?, emulator::policy(TURING)?);
    let (own, mut stray) = (gpu.upload(&[1u32, 2])?, other.upload(&[7u32, 8])?);
    let wrong = Error::WrongDevice {
        expected: DeviceId::new("cuda", HOPPER),
        found: DeviceId::new("cuda", TURING),
    };
    assert_eq!(
        wrong.to_string(),
        "the data is on cuda device 1 but the policy runs on cuda device 0; move it with `copy`"
    );
    assert_eq!(gpu.reduce(&stray, 0, Plus), Err(wrong.clone()));
    assert_eq!(gpu.inclusive_scan(&own, &mut stray, Plus), Err(wrong.clone()));
    assert_eq!(gpu.reduce(&own, 0, op!(|a, b| a + b + stray[0])), Err(wrong.clone()));
    // SAFETY: the vector has an item there.
    assert_eq!(unsafe { gpu.get_value(stray.ptr()) }, Err(wrong.clone()));
    assert_eq!(stray.to_vec()?, [7, 8]);
    assert_eq!(gpu.on(other.stream()).reduce(&stray, 0, Plus)?, 15);
    assert_eq!(gpu.with_resource(other.resource()).vector::<u8>(1).err(), Some(wrong));
    assert_eq!(impel_cuda::device_count()?, 5);
    Ok(())
}

fn copies_cross_systems_and_gpus() -> Result<()> {
    // More than one piece of the copy between GPUs.
    const LEN: usize = 17_000_001;
    let (host, mut back) = (Seq.collect(counting(0..LEN as u32))?, Seq.vector(LEN)?);
    let (mut first, mut second) =
        (emulator::policy(HOPPER)?.vector(LEN)?, emulator::policy(TURING)?.vector(LEN)?);
    copy(&host, &mut first)?;
    copy(&first, &mut second)?;
    copy(&second, &mut back)?;
    assert!(host.as_slice() == back.as_slice());
    Ok(())
}

fn limits_are_named() -> Result<()> {
    let gpu = emulator::policy(HOPPER)?;
    let (a, b) = ([1u8; 2000], [2u8; 2000]);
    let too_many = gpu.collect(counting(0..1).map(op!(|i| a[i] + b[i])));
    assert!(
        matches!(too_many, Err(Error::LimitExceeded { limit: 4000, found: 4024, .. })),
        "{too_many:?}"
    );
    let too_large = gpu.copy(&gpu.vector::<[u8; 4097]>(1)?, discard());
    assert!(matches!(too_large, Err(Error::LimitExceeded { limit: 4096, found: 4097, .. })));
    let too_long = gpu.copy(counting(0..u64::MAX), discard());
    assert!(matches!(too_long, Err(Error::LimitExceeded { found: usize::MAX, .. })));
    Ok(())
}

fn endless_calls_are_refused_at_once() -> Result<()> {
    let (gpu, all) = (emulator::policy(HOPPER)?, counting(0..u64::MAX));
    let (mut counts, is_five) = (gpu.vector::<u64>(4)?, op!(|x: u64| x == 5));
    let refusals = [
        gpu.count_if(all, is_five).map(drop),
        gpu.filter(all, is_five).map(drop),
        gpu.histogram_even(all, &mut counts, 0..4),
        gpu.scatter_reduce(all, all.map(op!(|x| x % 4)), &mut counts, Max),
    ];
    for refusal in refusals {
        assert!(matches!(refusal, Err(Error::LimitExceeded { found: usize::MAX, .. })));
    }
    assert_eq!(gpu.find_if(all, is_five)?, Some(5));
    Ok(())
}

#[device]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[device]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

fn recursion_is_refused() -> Result<()> {
    let refused = emulator::policy(HOPPER)?.copy(counting(0..4).map(op!(is_even)), discard());
    assert_eq!(refused, Err(Error::Unsupported("the recursive function `is_even`".into())));
    Ok(())
}

/// The suite's lengths reach only the H100's tuning for short scans.
fn every_tuning_gives_the_same_bits() -> Result<()> {
    let hash =
        op!(|a: u32, b: u32| a.rotate_left(7).wrapping_mul(0x9E37_79B1) ^ b.wrapping_add(a >> 3));
    for (ordinal, len) in [(TURING, 33 * 4096 + 5), (HOPPER, (1 << 24) + 8191)] {
        let (gpu, mut expected) = (emulator::policy(ordinal)?, Seq.collect(counting(0..len))?);
        let mut found = gpu.upload(expected.as_slice())?;
        assert_eq!(gpu.reduce(&found, 1, hash)?, Seq.reduce(&expected, 1, hash)?);
        gpu.inclusive_scan_in_place(&mut found, hash)?;
        Seq.inclusive_scan_in_place(&mut expected, hash)?;
        assert!(found.to_vec()? == expected.as_slice());
        let offsets = Vec::from_iter((0..len as usize).step_by(1001));
        let (mut sums, mut expected_sums) =
            (gpu.vector(offsets.len() - 1)?, vec![0; offsets.len() - 1]);
        gpu.segmented_reduce(&found, &gpu.upload(&offsets)?, &mut sums, 1, hash)?;
        Seq.segmented_reduce(&expected, &offsets, &mut expected_sums, 1, hash)?;
        assert!(sums.to_vec()? == expected_sums);
        let kept = Seq.remove_if(&mut expected, op!(|x| x % 3 == 0))?;
        assert_eq!(gpu.remove_if(&mut found, op!(|x| x % 3 == 0))?, kept);
        assert!(found.to_vec()?[..kept] == expected.as_slice()[..kept]);
    }
    Ok(())
}

fn derived_algorithms_run_on_the_gpu() -> Result<()> {
    let gpu = RequiredOnly(emulator::policy(HOPPER)?);
    let mut total = gpu.vector(1)?;
    gpu.reduce_into(counting(0..10_000u32), &mut total, 7, Plus)?;
    assert_eq!(total.get(0)?, 49_995_007);
    let (keys, mut sums) = (gpu.upload(&[4u8, 4, 9, 4])?, gpu.vector::<u32>(3)?);
    assert_eq!(gpu.reduce_by_key(&keys, counting(1..5), discard(), &mut sums, Plus)?, 3);
    assert_eq!(sums.to_vec()?, [3, 3, 4]);
    gpu.segmented_reduce(counting(1..5), &gpu.upload(&[1u8, 1, 3, 4])?, &mut sums, 10, Plus)?;
    assert_eq!(sums.to_vec()?, [10, 15, 14]);
    Ok(())
}

fn scratch_is_under_one_percent() -> Result<()> {
    fn of<T: Ordered>() -> Result<()> {
        const BYTES: usize = 2 << 20;
        let (gpu, len) = (emulator::policy(HOPPER)?, BYTES / size_of::<T>());
        let (data, offsets) = (gpu.vector::<T>(len)?, gpu.upload(&[0, 1, len])?);
        let (keys, seed) = (constant(0u8, len), data.get(0)?);
        type Call<'a> = &'a dyn Fn(&CudaPar) -> Result<()>;
        let calls: [Call; 6] = [
            &|gpu| gpu.reduce_unseeded(&data, Min).map(drop),
            &|gpu| gpu.inclusive_scan(&data, discard(), Min),
            &|gpu| gpu.exclusive_scan_by_key(keys, &data, discard(), seed, Min),
            &|gpu| gpu.reduce_by_key(keys, &data, discard(), discard(), Min).map(drop),
            &|gpu| gpu.segmented_inclusive_scan(&data, &offsets, discard(), Min),
            &|gpu| gpu.unique_copy(&data, discard()).map(drop),
        ];
        for (number, call) in calls.into_iter().enumerate() {
            let within = |bytes| gpu.with_resource(LimitedResource::bytes(gpu.resource(), bytes));
            assert!(call(&within(0)).is_err());
            assert_eq!(call(&within(BYTES / 100)), Ok(()), "call {number} on {len} items");
        }
        Ok(())
    }
    of::<u8>().and(of::<f32>()).and(of::<[u64; 16]>()).and(of::<[u64; 128]>())
}
