//! What only a real GPU can show. Without one, each case is skipped.

use impel::backend::RequiredOnly;
use impel::ops::BitAnd;
use impel::prelude::*;
use impel::{Error, Result};
use libtest_mimic::Arguments;

/// A scan of each kind, and a reduction.
fn sums<P: ExecutionPolicy, T: Num>(exec: &P, items: &[T], seed: T) -> Result<[Vec<T>; 3]> {
    let (input, mut inclusive) = (exec.upload(items)?, exec.vector(items.len())?);
    let mut exclusive = input.try_clone()?;
    exec.inclusive_scan(&input, &mut inclusive, Plus)?;
    exec.exclusive_scan_in_place(&mut exclusive, seed, Plus)?;
    Ok([inclusive.to_vec()?, exclusive.to_vec()?, vec![exec.reduce(&input, seed, Plus)?]])
}

fn check_bits<T: Num>(gpu: &CudaPar, from_i32: fn(i32) -> T, to_bits: fn(T) -> u64) -> Result<()> {
    for len in [1000, (1 << 24) + 1, (1 << 26) + 12_345] {
        let items = Vec::from_iter(
            (0..len)
                .map(|i: i32| from_i32(i.wrapping_mul(i).wrapping_mul(1_664_525)) / from_i32(777)),
        );
        let seed = from_i32(3);
        let expected = sums(&Seq, &items, seed)?;
        let found = [
            sums(&Par::new(), &items, seed)?,
            sums(gpu, &items, seed)?,
            sums(&RequiredOnly(gpu.clone()), &items, seed)?,
        ];
        for (found, expected) in found.iter().flat_map(|found| found.iter().zip(&expected)) {
            assert!(
                found.iter().map(|&x| to_bits(x)).eq(expected.iter().map(|&x| to_bits(x))),
                "{len} items"
            );
        }
    }
    Ok(())
}

/// By key, by offsets and by selection, with runs of about `mean` items.
fn family<P: ExecutionPolicy>(exec: &P, items: &[f32], mean: u32) -> Result<Vec<Vec<f32>>> {
    let (values, len) = (exec.upload(items)?, items.len());
    let is_head =
        op!(|i: u32| (i.wrapping_mul(i).wrapping_mul(0x9E37_79B1) >> 4).is_multiple_of(mean));
    let (offsets, mut keys) = (exec.filter(counting(0..len as u32), is_head)?, exec.vector(len)?);
    exec.inclusive_scan(
        counting(0..len as u32).map(is_head).map(op!(|head: bool| head as u32)),
        &mut keys,
        Plus,
    )?;

    let mut outs = (0..7).map(|_| values.try_clone()).collect::<Result<Vec<_>>>()?;
    exec.inclusive_scan_by_key_in_place(&keys, &mut outs[0], Plus)?;
    exec.exclusive_scan_by_key(&keys, &values, &mut outs[1], 0.5, Plus)?;
    exec.reduce_by_key(&keys, &values, discard(), &mut outs[2], Plus)?;
    exec.segmented_exclusive_scan(&values, &offsets, &mut outs[3], 0.5, Plus)?;
    exec.segmented_reduce(&values, &offsets, outs[4].slice_mut(..offsets.len() - 1), 0.5, Plus)?;
    exec.partition(&mut outs[5], op!(|x| x > 0.0))?;
    let kept = exec.unique_by_key(&mut keys, &mut outs[6])?;
    outs[6].truncate(kept);
    outs.iter().map(Vector::to_vec).collect()
}

/// Long enough for the tunings of inputs that do not fit in the cache.
fn the_scan_family_has_the_hosts_bits(gpu: &CudaPar) -> Result<()> {
    let items = Vec::from_iter(
        (0..(1 << 24) + 54_321)
            .map(|i: i32| i.wrapping_mul(i).wrapping_mul(1_664_525) as f32 / 777.0),
    );
    for mean in [1, 3, 61, 5003, 3_000_017] {
        let expected = family(&Seq, &items, mean)?;
        assert!(family(gpu, &items, mean)? == expected, "runs of {mean}");
        assert!(family(&Par::new(), &items, mean)? == expected, "runs of {mean}");
        assert!(family(&RequiredOnly(gpu.clone()), &items, mean)? == expected, "runs of {mean}");
    }
    Ok(())
}

/// Long enough for the longest tiles, with items of each size that shapes them differently.
fn long_sorts_are_stable(gpu: &CudaPar) -> Result<()> {
    fn check<T: Element + PartialEq, K: Ordered + Ord>(
        gpu: &CudaPar,
        item: fn(u32) -> T,
        key: impl OpOn<Cuda, (T,), Output = K>,
        key_on_host: fn(&T) -> K,
    ) -> Result<()> {
        let word = |at: u32| at.wrapping_mul(at).wrapping_mul(0x9E37_79B1).rotate_left(13);
        let mut items = Vec::from_iter((0..(1 << 22) + 54_321).map(word).map(item));
        let mut data = gpu.upload(&items)?;
        gpu.sort_on(&mut data, key)?;
        items.sort_by_key(key_on_host);
        assert!(data.to_vec()? == items, "items of {} bytes", size_of::<T>());
        Ok(())
    }
    check(gpu, |word| word as u8, op!(|x: u8| x >> 2), |x| x >> 2)?;
    check(gpu, |word| word, op!(|x: u32| x % 100_003), |x| x % 100_003)?;
    check(gpu, |word| [word as u16, 1, (word >> 16) as u16], op!(|x: [u16; 3]| x[2]), |x| x[2])?;
    check(gpu, |word| (word as i16, word), op!(|x: (i16, u32)| x.0), |x| x.0)?;
    check(gpu, |word| -i128::from(word) << 60, op!(|x: i128| x), |&x| x)?;
    check(gpu, |word| [word; 10], op!(|x: [u32; 10]| x[9] >> 9), |x| x[9] >> 9)
}

/// Runs `work` on four streams at once.
fn on_four_streams(work: impl Fn(&CudaPar) -> Result<()> + Sync) -> Result<()> {
    std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| work(&CudaPar::new(0)?)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a thread panicked"))
    })
}

fn rounding_repeats_on_busy_streams(_: &CudaPar) -> Result<()> {
    let items = [16_777_216f32, 1.0, 1.0, -16_777_216.0].repeat(1 << 18);
    let [expected, ..] = sums(&Seq, &items, 0.0)?;
    on_four_streams(|gpu| {
        let (input, expected, mut output) =
            (gpu.upload(&items)?, gpu.upload(&expected)?, gpu.vector(items.len())?);
        for _ in 0..100 {
            gpu.fill(&mut output, -1.0)?;
            gpu.inclusive_scan(&input, &mut output, Plus)?;
            assert!(gpu.equal(&output, &expected)?);
            gpu.fill(&mut output, -1.0)?;
            gpu.inclusive_scan_by_key(constant(7u8, items.len()), &input, &mut output, Plus)?;
            assert!(gpu.equal(&output, &expected)?);
        }
        Ok(())
    })
}

fn long_scans_end_on_four_streams(_: &CudaPar) -> Result<()> {
    const LEN: usize = 1 << 26;
    on_four_streams(|gpu| {
        let (mut narrow, mut wide) = (gpu.vector(LEN)?, gpu.vector(LEN)?);
        for step in 1..=200u32 {
            gpu.inclusive_scan(constant(step, LEN), &mut narrow, Plus)?;
            let add = op!(|a: [u64; 3], b: [u64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
            gpu.inclusive_scan(constant([1, step.into(), 3], LEN), &mut wide, add)?;
            let is_right = op!(|(n, narrow, wide): (u64, u32, [u64; 3])| {
                narrow == (n as u32).wrapping_mul(step) && wide == [n, n * step as u64, 3 * n]
            });
            assert!(gpu.reduce(
                zip((counting(1..LEN as u64 + 1), &narrow, &wide)).map(is_right),
                true,
                BitAnd
            )?);
        }
        Ok(())
    })
}

fn a_vector_outlives_its_policy(gpu: &CudaPar) -> Result<()> {
    let vector = CudaPar::new(0)?.collect(counting(0..1u64 << 20))?;
    let gpu = gpu.clone();
    let sum = std::thread::spawn(move || gpu.reduce(&vector, 0, Plus));
    assert_eq!(sum.join().expect("the thread panicked")?, 549_755_289_600);
    Ok(())
}

fn earlier_failures_leave_no_trace(gpu: &CudaPar) -> Result<()> {
    assert!(matches!(CudaPar::new(999), Err(Error::NoDevice(_))));
    for bytes in [1 << 60, 1 << 41] {
        assert!(matches!(gpu.vector::<u8>(bytes), Err(Error::OutOfMemory { .. })));
    }
    assert_eq!(gpu.reduce(&gpu.upload(&[4, 5, 6])?, 0, Plus)?, 15);
    Ok(())
}

fn auto_picks_the_gpu_and_copies_across_systems(gpu: &CudaPar) -> Result<()> {
    let auto = Auto::new()?;
    assert_eq!((auto.name(), auto.why_not_gpu()), ("cuda", None));
    let (host, mut on_gpu, mut on_auto) =
        (Seq.upload(&[4, 5, 6])?, gpu.vector(3)?, auto.vector(3)?);
    copy(&host, &mut on_gpu)?;
    copy(&on_gpu, &mut on_auto)?;
    assert_eq!(auto.reduce(&on_auto, 0, Plus)?, 15);
    Ok(())
}

fn main() {
    let trial = |name, case: fn(&CudaPar) -> Result<()>| {
        impel_backend_tests::trial(name, "cuda", || CudaPar::new(0), case)
    };
    let trials = vec![
        trial("f32_bits_equal_the_hosts", |gpu| {
            check_bits(gpu, |n| n as f32, |x| x.to_bits().into())
        }),
        trial("f64_bits_equal_the_hosts", |gpu| check_bits(gpu, f64::from, f64::to_bits)),
        trial("the_scan_family_has_the_hosts_bits", the_scan_family_has_the_hosts_bits),
        trial("long_sorts_are_stable", long_sorts_are_stable),
        trial("rounding_repeats_on_busy_streams", rounding_repeats_on_busy_streams),
        trial("long_scans_end_on_four_streams", long_scans_end_on_four_streams),
        trial("a_vector_outlives_its_policy", a_vector_outlives_its_policy),
        trial("earlier_failures_leave_no_trace", earlier_failures_leave_no_trace),
        trial(
            "auto_picks_the_gpu_and_copies_across_systems",
            auto_picks_the_gpu_and_copies_across_systems,
        ),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
