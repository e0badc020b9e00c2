//! What only a real GPU can show. Without one, each case is skipped.

use impel::backend::RequiredOnly;
use impel::ops::BitAnd;
use impel::prelude::*;
use impel::{Error, Result};
use libtest_mimic::{Arguments, Completion, Trial};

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
            assert!(gpu.reduce(
                zip((&output, &expected)).map(op!(|(a, b)| a.to_bits() == b.to_bits())),
                true,
                BitAnd
            )?);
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
    let trial = |name: &str, case: fn(&CudaPar) -> Result<()>| {
        Trial::ignorable_test(name, move || match CudaPar::new(0) {
            Err(error) if !impel_backend_tests::is_required("cuda") => {
                Ok(Completion::ignored_with(error))
            }
            gpu => Ok(case(&gpu?).map(|()| Completion::Completed)?),
        })
    };
    let trials = vec![
        trial("f32_bits_equal_the_hosts", |gpu| {
            check_bits(gpu, |n| n as f32, |x| x.to_bits().into())
        }),
        trial("f64_bits_equal_the_hosts", |gpu| check_bits(gpu, f64::from, f64::to_bits)),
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
