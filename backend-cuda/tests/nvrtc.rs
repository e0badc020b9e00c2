//! Compiles every kernel family with the real NVRTC for the oldest, the tuned and the newest
//! architecture. The emulated driver plays each GPU, and runs nothing. Skipped without NVRTC, unless
//! `IMPEL_REQUIRE` names `nvrtc`.

mod emulator;

use std::sync::atomic::Ordering::{AcqRel, Relaxed};

use half::{bf16, f16};
use impel_core::ops::Greater;
use impel_core::prelude::*;
use impel_core::{Result, math};
use impel_cuda::CudaPar;
use libtest_mimic::Arguments;

#[derive(Clone, Copy, Element)]
#[repr(align(512))]
struct OverAligned(u8, u32);

type Family = fn(&CudaPar) -> Result<()>;

const FAMILIES: [(&str, Family); 25] = [
    ("enums_and_closures", scan_enums_with_closures),
    ("atomics", use_atomics_in_a_loop),
    ("methods", call_methods),
    ("calls_between_captures", scan_through_a_heavy_index),
    ("references_to_captures", choose_among_references),
    ("math", |gpu| call_math(gpu, 1f32).and_then(|()| call_math(gpu, 1f64))),
    ("scan_over_aligned", |gpu| {
        scan_and_reduce(gpu, OverAligned(1, 2), op!(|a, b| OverAligned(a.0, a.1 ^ b.1)))
    }),
    ("scan", |gpu| scan_and_reduce(gpu, 1f32, Plus)),
    ("scan_of_128_bits", |gpu| scan_and_reduce(gpu, 1i128, op!(|a, b| a / b + (a as f64 as i128)))),
    ("scan_of_halves", |gpu| {
        scan_and_reduce(gpu, (f16::ONE, bf16::ONE), op!(|a, b| (a.0 + b.0, a.1 % b.1)))
    }),
    ("scan_unstaged", |gpu| scan_and_reduce(gpu, [1u32; 256], Min)),
    ("copy", copy_through_every_view),
    ("scatter", scatter_words_and_tuples),
    ("segments", |gpu| by_key_and_offsets(gpu, 1f64, Plus)),
    ("segments_unstaged", |gpu| by_key_and_offsets(gpu, [1u32; 256], Min)),
    ("select", select),
    ("scatter_reduce", fold_into_few_places_and_many),
    ("sort_by_digits", sort_by_digits),
    ("sort_on_heavy_keys", sort_on_heavy_keys),
    ("sort_by_merging", sort_by_merging),
    ("merge", merge_and_search),
    ("axis", |gpu| along_an_axis(gpu, 1f32, Plus)),
    ("axis_of_faults", |gpu| along_an_axis(gpu, 1u8, op!(|a, b| a / b))),
    ("axis_of_wide_items", |gpu| along_an_axis(gpu, [1u64; 32], Min)),
    ("axis_sorts", sort_rows),
];

fn scan_and_reduce<T: Element>(
    gpu: &CudaPar,
    seed: T,
    op: impl OpOn<impel_cuda::Cuda, (T, T), Output = T> + Copy,
) -> Result<()> {
    // One length for each tuning.
    for bytes in [4 << 10, 4 << 20] {
        let (mut data, mut total) = (gpu.vector::<T>(bytes / size_of::<T>())?, gpu.vector(1)?);
        gpu.exclusive_scan_in_place(&mut data, seed, op)?;
        gpu.reduce_into(&data, &mut total, seed, op)?;
    }
    Ok(())
}

fn by_key_and_offsets<T: Element>(
    gpu: &CudaPar,
    seed: T,
    op: impl OpOn<impel_cuda::Cuda, (T, T), Output = T> + Copy,
) -> Result<()> {
    let (keys, values, mut out) = (gpu.vector::<u16>(4)?, gpu.vector::<T>(4)?, gpu.vector(4)?);
    gpu.exclusive_scan_by_key(&keys, &values, &mut out, seed, op)?;
    gpu.reduce_by_key(&keys, &values, discard(), discard().map_output(op!(|total: T| total)), op)?;
    gpu.segmented_inclusive_scan(&values, &keys, &mut out, op)?;
    gpu.segmented_reduce(&values, &keys, out.slice_mut(..3), seed, op)
}

fn along_an_axis<T: Element>(
    gpu: &CudaPar,
    seed: T,
    op: impl OpOn<impel_cuda::Cuda, (T, T), Output = T> + Copy,
) -> Result<()> {
    let (rows, mut data, mut totals) = (Axis::new(&[2, 2], 1), gpu.vector::<T>(4)?, gpu.vector(2)?);
    gpu.reduce_along(&data, rows, &mut totals, seed, op)?;
    gpu.exclusive_scan_along_in_place(&mut data, rows, seed, op)?;
    gpu.transpose(rows.broadcast(&totals), [2, 2], &mut data)
}

fn sort_rows(gpu: &CudaPar) -> Result<()> {
    let (items, rows) = (gpu.vector::<f32>(4096)?, Axis::new(&[1, 4096], 1));
    gpu.top_k_along(&items, rows, 1, discard(), &mut gpu.vector::<usize>(1)?)?;
    gpu.top_k_along(&items, rows, 16, &mut gpu.vector(16)?, &mut gpu.vector::<u32>(16)?)
}

fn select(gpu: &CudaPar) -> Result<()> {
    gpu.unique_copy(&gpu.vector::<u32>(4)?, discard())?;
    let is_first = op!(|block: [u32; 256]| block[0] == 0);
    gpu.remove_if(&mut gpu.vector(4)?, is_first)?;
    gpu.expand(&gpu.vector::<u8>(4)?, &mut gpu.vector::<(u32, u32)>(4)?)
}

/// More than one block sorts at once.
const SWEPT: usize = 50_000;

fn sort_by_digits(gpu: &CudaPar) -> Result<()> {
    gpu.sort(&mut gpu.vector::<u32>(5 << 20)?)?;
    gpu.sort(&mut gpu.vector::<f64>(5 << 20)?)?;
    gpu.sort(&mut gpu.vector::<(i8, f16, [f32; 3])>(SWEPT)?)?;
    gpu.sort_by_key_by(&mut gpu.vector::<i128>(SWEPT)?, &mut gpu.vector::<u8>(SWEPT)?, Greater)
}

/// The lanes of a warp part ways in each of these.
fn sort_on_heavy_keys(gpu: &CudaPar) -> Result<()> {
    let (mut floats, mut words) = (gpu.vector::<f32>(SWEPT)?, gpu.vector::<u64>(SWEPT)?);
    gpu.sort_on(&mut floats, op!(|x: f32| if x < 0.0 { x.sin() } else { -x }))?;
    gpu.sort_on(&mut floats, op!(|x: f32| 1.0 / x))?;
    let steps = op!(|mut x: u64| {
        let mut steps = 0u8;
        while x > 1 {
            (x, steps) = (if x % 2 == 0 { x / 2 } else { x / x.ilog2() as u64 }, steps + 1);
        }
        steps
    });
    gpu.sort_on(&mut words, steps)
}

fn sort_by_merging(gpu: &CudaPar) -> Result<()> {
    gpu.sort_by(&mut gpu.vector(SWEPT)?, op!(|a: u64, b: u64| (a as u32) < b as u32))?;
    gpu.sort(&mut gpu.vector::<[u64; 16]>(3 * SWEPT)?)?;
    gpu.top_k(&gpu.vector::<f32>(4)?, &mut gpu.vector(2)?)?;
    gpu.sort(&mut gpu.vector::<[u32; 256]>(4)?)
}

fn merge_and_search(gpu: &CudaPar) -> Result<()> {
    let (sorted, mut output) = (gpu.vector::<f64>(4)?, gpu.vector(8)?);
    gpu.merge(&sorted, sorted.rev(), &mut output)?;
    gpu.set_union(&sorted, sorted.rev(), discard())?;
    gpu.upper_bound(&sorted, &output, &mut gpu.vector::<u32>(8)?)?;
    gpu.shuffle(&mut output, 1)?;
    gpu.segmented_sort(&mut output, &gpu.upload(&[0u8, 8])?)
}

fn fold_into_few_places_and_many(gpu: &CudaPar) -> Result<()> {
    let (samples, mut counts) = (gpu.vector::<f32>(4)?, gpu.vector::<u32>(4)?);
    gpu.histogram_even(&samples, &mut counts, 0.0..1.0)?;
    gpu.scatter_reduce(constant(1i8, 4), &counts, &mut gpu.vector(100_000)?, Plus)?;
    gpu.scatter_reduce(constant(1i8, 4), &counts, &mut gpu.vector(100)?, Times)?;
    gpu.scatter_reduce(constant([1f64; 6], 4), &counts, &mut gpu.vector(6)?, Plus)?;
    gpu.scatter_reduce(constant(1i64, 4), &counts, &mut gpu.vector(1000)?, Min)
}

fn copy_through_every_view(gpu: &CudaPar) -> Result<()> {
    const TABLE: [f32; 2] = [0.5, 1.5];
    let (bytes, mut floats) = (gpu.vector::<u8>(9)?, gpu.vector::<f32>(8)?);
    let input = zip((
        bytes.pairs().rev().slice(4..),
        gather(&bytes, counting(0..2u32).chain(constant(1, 2))),
    ));
    let output = zip((
        (&mut floats).step_by(2).map_output(op!(|x: u8| TABLE[x as usize].sqrt())),
        discard(),
    ));
    gpu.transform(input, output, op!(|(pair, x)| (pair.0.rotate_left(3), x)))
}

fn call_methods(gpu: &CudaPar) -> Result<()> {
    let methods = op!(|seed: u64| {
        let mut random = impel_core::random::Philox::new(seed, 0);
        let (short, wide) = (random.next_u32() as i16, u128::from(random.next_u64()));
        (
            random.normal_f32().is_normal(),
            random.normal_f64().powi(3),
            short.checked_abs().unwrap_or(0),
            wide.saturating_pow(3).trailing_zeros(),
        )
    });
    gpu.copy(counting(0..1).map(methods), &mut gpu.vector(1)?)
}

/// The index is too heavy to inline, and captured values are read around each call of it.
fn scan_through_a_heavy_index(gpu: &CudaPar) -> Result<()> {
    let (width, height) = (61usize, 37usize);
    let (image, places) = (gpu.vector::<u8>(width * height)?, counting(0..width * height));
    let turned = places.map(op!(|at| at % height * width + at / height));
    let (columns, pixels) = (places.map(op!(|at| at / height)), image.map(op!(u64::from)));
    gpu.inclusive_scan_by_key(columns, gather(pixels, turned), &mut gpu.vector(image.len())?, Plus)
}

fn choose_among_references(gpu: &CudaPar) -> Result<()> {
    let (fallback, steps) = (1u32, [2u32; 40]);
    let least = op!(|len: u32| {
        let mut best = &fallback;
        for step in &steps[..len as usize] {
            if *step ^ len < *best {
                best = step;
            }
        }
        *best
    });
    gpu.reduce_into(gpu.vector(1 << 22)?.map(least), &mut gpu.vector(1)?, 0, Plus)
}

fn scan_enums_with_closures(gpu: &CudaPar) -> Result<()> {
    #[derive(Clone, Copy, PartialEq, Element)]
    #[repr(u8)]
    enum Sample {
        Missing,
        One(f32),
        Many { counts: [u16; 3], mean: f64 },
    }
    let weights = gpu.vector::<f32>(4)?;
    let op = op!(|mut a: Sample, b| {
        let total =
            |scale: f32| weights.iter().filter(|it| **it > 0.0).map(|it| it * scale).sum::<f32>();
        match (&mut a, b) {
            (Sample::One(x), Sample::One(y)) => *x = total(*x) + total(y),
            (Sample::Many { counts, mean }, _) => counts[*mean as usize] += 1,
            _ => {}
        }
        if a == b { Sample::Missing } else { a }
    });
    gpu.inclusive_scan_in_place(
        &mut gpu.upload(&[Sample::One(1.0), Sample::Many { counts: [0; 3], mean: 0.0 }])?,
        op,
    )
}

fn call_math<T: Float>(gpu: &CudaPar, x: T) -> Result<()> {
    let functions = op!(|x: T| {
        let exponentials = math::exp(x) + math::exp2(x) + math::exp_m1(x) + math::tanh(x);
        let logarithms = math::ln(x) + math::log2(x) + math::log10(x) + math::ln_1p(x);
        let ratios = math::sin(x) + math::cos(x) + math::tan(x);
        let angles = math::atan(x) + math::asin(x) + math::acos(x) + math::atan2(x, ratios);
        math::powf(exponentials, logarithms) + math::cbrt(angles) + math::erf(x)
    });
    gpu.copy(constant(x, 1).map(functions), &mut gpu.vector(1)?)
}

fn use_atomics_in_a_loop(gpu: &CudaPar) -> Result<()> {
    let (mut integers, mut floats, table) =
        (gpu.vector::<i64>(4)?, gpu.vector::<f32>(4)?, gpu.vector::<f32>(4)?);
    let (least, sums) = (integers.atomic(), floats.atomic());
    let body = op!(|end: usize| {
        let mut sum = 0.0;
        for item in &table[..end] {
            sum += item;
        }
        let old = least[end].fetch_min(sums[end].fetch_add(sum, Relaxed) as i64, AcqRel);
        if least[0].compare_exchange(old, 1, AcqRel, Relaxed).is_err() {
            least[1].fetch_nand(old, Relaxed);
        }
    });
    gpu.for_each(counting(0..4), body)
}

fn scatter_words_and_tuples(gpu: &CudaPar) -> Result<()> {
    gpu.scatter(constant(1u64, 1), constant(0u8, 1), &mut gpu.vector(1)?)?;
    gpu.scatter(constant((1u64, 2u8), 1), constant(0u8, 1), &mut gpu.vector(1)?)
}

fn main() {
    // SAFETY: there is no other thread yet. Without the cache, every kernel really is compiled.
    unsafe { std::env::set_var("IMPEL_CACHE_DIR", "") };

    let mut trials = Vec::new();
    for (architecture, ordinal) in
        [(75, emulator::TURING), (90, emulator::HOPPER), (120, emulator::BLACKWELL)]
    {
        for (name, family) in FAMILIES {
            let start = move || {
                emulator::load_driver(&[]);
                CudaPar::new(ordinal)
            };
            let name = format!("sm_{architecture}::{name}");
            let trial = impel_backend_tests::trial(name, "nvrtc", start, family);
            trials.push(trial.with_ignored_flag(!emulator::IS_SUPPORTED));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
