//! What a Rust program would use without impel: a plain loop, rayon, rayon-scan and rdst.

use std::hint::black_box;

use impel::{Element, ExecutionPolicy, Par};
use rayon::prelude::*;
use rayon_scan::ScanParallelIterator;
use rdst::RadixSort;

use crate::CPU;
use crate::workloads::data::{mix, sorted_words, unit};

pub fn time(len: usize, only: &str) -> impel::Result<()> {
    let report = |case: &str, peer: &str, call: &mut dyn FnMut()| {
        if !crate::is_chosen(case, only) {
            return Ok(());
        }
        CPU.report(case, len, peer, |timer| {
            timer.run(|| {
                call();
                Ok(())
            })
        })
    };
    let (words, floats) =
        (Vec::from_iter((0..len).map(|i| mix(i) as u32)), Vec::from_iter((0..len).map(unit)));
    let (mut word_sums, mut float_sums) = (words.clone(), floats.clone());

    report("scan_u32", "loop", &mut || plain_scan(&words, &mut word_sums, u32::wrapping_add))?;
    report("scan_f32", "loop", &mut || plain_scan(&floats, &mut float_sums, |a, b| a + b))?;
    report("scan_u32", "rayon-scan", &mut || {
        word_sums.clear();
        word_sums.par_extend(words.par_iter().copied().scan(|a, b| a.wrapping_add(*b), 0));
    })?;
    report("copy_if_u32", "rayon", &mut || {
        word_sums.clear();
        word_sums.par_extend(words.par_iter().filter(|&&word| word % 2 == 1));
    })?;
    report("reduce_f32", "rayon", &mut || {
        black_box(floats.par_iter().sum::<f32>());
    })?;

    word_sums.resize(len, 0);
    if crate::is_chosen("lower_bound_u32", only) {
        let sorted = sorted_words(&Par::new(), len..2 * len)?;
        let sorted = sorted.as_slice();
        report("lower_bound_u32", "rayon", &mut || {
            (&words, &mut word_sums).into_par_iter().with_min_len(1024).for_each(
                |(query, place)| *place = sorted.partition_point(|item| item < query) as u32,
            );
        })?;
    }

    if crate::is_chosen("sort_u32", only) {
        time_sort("sort_u32", "rayon", &words, <[_]>::par_sort_unstable)?;
        time_sort("sort_u32", "rdst", &words, <[_]>::radix_sort_unstable)?;
    }
    if crate::is_chosen("sort_f32", only) {
        time_sort("sort_f32", "rayon", &floats, |data| data.par_sort_unstable_by(f32::total_cmp))?;
        time_sort("sort_f32", "rdst", &floats, <[_]>::radix_sort_unstable)?;
    }
    Ok(())
}

fn time_sort<T: Element>(
    case: &str,
    peer: &str,
    input: &[T],
    sort: fn(&mut [T]),
) -> impel::Result<()> {
    let restore = |data: &mut Vec<T>| Par::new().copy(input, data);
    CPU.report(case, input.len(), peer, |timer| {
        timer.run_restoring(&mut input.to_vec(), restore, |data| {
            sort(data);
            Ok(())
        })
    })
}

fn plain_scan<T: Copy + Default>(items: &[T], sums: &mut [T], op: impl Fn(T, T) -> T) {
    let mut sum = T::default();
    for (&item, place) in items.iter().zip(&mut *sums) {
        sum = op(sum, item);
        *place = sum;
    }
    black_box(sums);
}
