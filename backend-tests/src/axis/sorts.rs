use impel_core::ops::Greater;
use impel_core::prelude::*;
use impel_core::{Error, Result};

use super::shapes::{Array, small_arrays, some_arrays};
use crate::support::{mix, random, within_cap};

/// Many tie, and differ all the same.
fn float(bits: u64) -> f32 {
    let special = [0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e-40];
    special.get(bits as usize % 64).copied().unwrap_or((bits >> 54) as f32 - 512.0)
}

fn bits(floats: Vec<f32>) -> Vec<u32> {
    floats.into_iter().map(f32::to_bits).collect()
}

/// The host counts ranks in rows of up to 128. On a GPU, a thread takes up to 16, and a block up to 2,304.
fn sorted_arrays() -> impl Iterator<Item = Array> {
    let rows = [4, 5, 16, 17, 128, 129, 2303, 2304, 2305]
        .map(|width| Array::new(&[2 + 300 / width, width], 1));
    small_arrays().chain(some_arrays()).chain(rows)
}

pub fn sorted_lines<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for array in sorted_arrays() {
        let items = random(array.len(), float);
        let (mut data, mut order) = (exec.upload(&items)?, exec.vector::<u32>(items.len())?);
        exec.argsort_along(&data, array.axis(), &mut order)?;
        array.check(&items, &order.into_vec()?, &|line| {
            let mut order = vec![0; line.len()];
            Seq.argsort(&line, &mut order).map(|()| order)
        });
        exec.sort_along(&mut data, array.axis())?;
        array.check(&items, &bits(data.into_vec()?), &|mut line| {
            Seq.sort(&mut line).map(|()| bits(line))
        });
    }
    Ok(())
}

/// The positions of a line's items, when those with greater high bits go first.
fn by_high_bits(line: &[u32]) -> Vec<u32> {
    let mut order = Vec::from_iter(0..line.len() as u32);
    order.sort_by_key(|&at| !line[at as usize] >> 28);
    order
}

fn high_bits_are_less<S>(is_mirrored: bool) -> impl OpOn<S, (u32, u32), Output = bool> {
    op!(|a: u32, b: u32| if is_mirrored { b >> 28 < a >> 28 } else { a >> 28 < b >> 28 })
}

pub fn ties_keep_their_order<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for array in some_arrays() {
        let (items, axis, k) =
            (random(array.len(), |bits| bits as u32), array.axis(), array.line_len().min(5));
        let (mut data, mut order) = (exec.upload(&items)?, exec.vector(k * array.count())?);
        exec.top_k_along_by(&data, axis, k, discard(), &mut order, high_bits_are_less(false))?;
        array.check(&items, &order.into_vec()?, &|line| Ok(by_high_bits(&line)[..k].to_vec()));
        let mut order = exec.vector(items.len())?;
        exec.argsort_along_by(&data, axis, &mut order, high_bits_are_less(true))?;
        array.check(&items, &order.into_vec()?, &|line| Ok(by_high_bits(&line)));
        exec.sort_along_by(&mut data, axis, high_bits_are_less(true))?;
        array.check(&items, &data.into_vec()?, &|line| {
            Ok(by_high_bits(&line).iter().map(|&at| line[at as usize]).collect())
        });
    }
    Ok(())
}

fn check_top<P: ExecutionPolicy>(exec: &P, array: &Array, items: &[f32], k: usize) -> Result<()> {
    let (mut best, mut places) =
        (exec.vector(k * array.count())?, exec.vector::<u32>(k * array.count())?);
    exec.top_k_along(&exec.upload(items)?, array.axis(), k, &mut best, &mut places)?;
    array.check(items, &bits(best.into_vec()?), &|line| {
        let mut best = vec![0.0; k];
        Seq.top_k(&line, &mut best).map(|()| bits(best))
    });
    array.check(items, &places.into_vec()?, &|line| {
        let mut order = vec![0; line.len()];
        Seq.argsort_by(&line, &mut order, Greater).map(|()| order[..k].to_vec())
    });
    Ok(())
}

pub fn top_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    // Around the longest rows that go to one thread of a GPU, and that are never shortlisted there.
    let rows = [63, 64, 65, 2048, 2049].map(|width| Array::new(&[3, width], 1));
    let many_rows = [Array::new(&[17_000, 65], 1)].into_iter().filter(|it| within_cap(&it.len()));
    for array in small_arrays().chain(some_arrays()).chain(rows) {
        let (items, len) = (random(array.len(), float), array.line_len());
        let counts = [0, 1, 2, 8, 16, 17, len].into_iter().filter(|&k| k <= len);
        counts.into_iter().try_for_each(|k| check_top(exec, &array, &items, k))?;
    }
    many_rows
        .into_iter()
        .try_for_each(|array| check_top(exec, &array, &random(array.len(), float), 7))
}

/// The largest items crowd into one chunk, or into the ends that no chunk covers, or all tie.
pub fn top_items_anywhere<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let patterns: [fn(usize) -> f32; 4] =
        [|at| at as f32, |at| -(at as f32), |_| 1.0, |at| -(at.abs_diff(1111) as f32)];
    // The last is wide enough for its chunks to be put in chunks.
    for (width, pattern) in [2051, 4096, 24_601]
        .into_iter()
        .filter(within_cap)
        .flat_map(|width| patterns.map(|it| (width, it)))
    {
        let items = Vec::from_iter((0..3 * width).map(|at| pattern(at % width)));
        [3, 50]
            .into_iter()
            .try_for_each(|k| check_top(exec, &Array::new(&[3, width], 1), &items, k))?;
    }
    Ok(())
}

pub fn large_items_in_order<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let array = Array::new(&[70, 3], 0);
    let items = random(array.len(), |bits| [bits % 50; 17]);
    let mut places = exec.vector::<u32>(2 * 3)?;
    exec.top_k_along(&exec.upload(&items)?, array.axis(), 2, discard(), &mut places)?;
    array.check(&items, &places.into_vec()?, &|line| {
        let mut order = Vec::from_iter(0..line.len() as u32);
        order.sort_by_key(|&at| !line[at as usize][0]);
        Ok(order[..2].to_vec())
    });
    Ok(())
}

pub fn any_comparator_keeps_the_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for array in some_arrays() {
        let (items, k) = (exec.collect(counting(0..array.len() as u32))?, array.line_len().min(5));
        let (mut places, no_order) = (
            exec.vector::<u32>(k * array.count())?,
            op!(|a: u32, b: u32| mix(a as u64 * 7 + b as u64) & 1 == 0),
        );
        match exec.top_k_along_by(&items, array.axis(), k, discard(), &mut places, no_order) {
            Err(Error::BrokenOrder) => continue,
            outcome => outcome?,
        }
        let mut results = array.clone();
        results.shape[array.number] = k;
        for mut line in results.lines(&places.into_vec()?) {
            line.sort();
            assert!(
                line.is_sorted_by(|a, b| a < b) && line[k - 1] < array.line_len() as u32,
                "{line:?} of {array:?}"
            );
        }
    }
    Ok(())
}
