//! What a Rust program would use without impel: a plain loop, rayon, rayon-scan and rdst.

use std::hint::black_box;

use impel::{ExecutionPolicy, Par};
use rayon::prelude::*;
use rayon_scan::ScanParallelIterator;
use rdst::RadixSort;

use crate::CPU;
use crate::workloads::data::{mix, unit};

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
    type Sort = fn(&mut [u32]);
    let sorts: [(_, Sort); 2] =
        [("rayon", <[_]>::par_sort_unstable), ("rdst", <[_]>::radix_sort_unstable)];
    sorts.into_iter().filter(|_| crate::is_chosen("sort_u32", only)).try_for_each(|(peer, sort)| {
        let restore = |data: &mut Vec<u32>| Par::new().copy(&words, data);
        CPU.report("sort_u32", len, peer, |timer| {
            timer.run_restoring(&mut word_sums, restore, |data| {
                sort(data);
                Ok(())
            })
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
