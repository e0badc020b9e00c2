//! Calls along an axis of a row-major matrix of `f32`. The number in a case's name is the matrix's width.

use impel::Result;
use impel::prelude::*;
use ndarray::{Array1, ArrayView2, ArrayViewMut2, Zip};
use rayon::prelude::*;

use crate::cliffs::Cliff;
use crate::workloads::data::{checksum, float_bits, floats, widen};
use crate::workloads::{Timer, Workload};

const DOWN: ndarray::Axis = ndarray::Axis(0);
const ACROSS: ndarray::Axis = ndarray::Axis(1);

pub fn all<P: ExecutionPolicy>() -> Vec<Cliff<P>> {
    macro_rules! cases {
        ($($name:literal $widths:tt $workload:ident($extra:expr);)+) => { [$(cases!($name $widths $workload($extra))),+].concat() };
        ($name:literal [$($width:literal)+] $workload:ident($extra:expr)) => {
            vec![$((concat!($name, "_", $width), (|exec, len, time| $workload(exec, [len.div_ceil($width), $width], $extra, time)) as Workload<P>)),+]
        };
    }
    let mut cases = cases! {
        "row_sum" [4 64 1024 131072] sum(1);
        "column_sum" [4 64 1024 131072] sum(0);
        "row_scan" [4 64 1024 131072] scan(1);
        "column_scan" [4 64 1024 131072] scan(0);
        "transpose" [4 64 1024 131072] transpose(());
        "row_argsort" [4 64 1024 131072] argsort(1);
        "row_softmax" [4 64 1024 131072] softmax(1);
        "row_top_8_of" [64 1024] top(8);
        "row_top_50_of" [131072] top(50);
        // No vector or tile is a whole number of these.
        "row_sum" [3 129 50257] sum(1);
        "column_sum" [3 129 50257] sum(0);
        "row_scan" [3 129 50257] scan(1);
        "column_scan" [3 129 50257] scan(0);
        "row_top_1_of" [50257] top(1);
    };
    cases.push(("median_f32", median));
    cases.into_iter().map(|(name, workload)| Cliff { name, workload, twin: None }).collect()
}

type Shape = [usize; 2];

fn sum<P: ExecutionPolicy>(exec: &P, shape: Shape, axis: usize, time: Timer) -> Result<u64> {
    let (x, mut sums) = (floats(exec, shape[0] * shape[1])?, exec.vector(shape[1 - axis])?);
    time.run(|| exec.reduce_along(&x, Axis::new(&shape, axis), &mut sums, 0.0, Plus))?;
    checksum(exec, &sums, op!(float_bits))
}

fn scan<P: ExecutionPolicy>(exec: &P, shape: Shape, axis: usize, time: Timer) -> Result<u64> {
    let (x, mut sums) = (floats(exec, shape[0] * shape[1])?, exec.vector(shape[0] * shape[1])?);
    time.run(|| exec.inclusive_scan_along(&x, Axis::new(&shape, axis), &mut sums, Plus))?;
    checksum(exec, &sums, op!(float_bits))
}

fn transpose<P: ExecutionPolicy>(exec: &P, shape: Shape, (): (), time: Timer) -> Result<u64> {
    let (x, mut turned) = (floats(exec, shape[0] * shape[1])?, exec.vector(shape[0] * shape[1])?);
    time.run(|| exec.transpose(&x, shape, &mut turned))?;
    checksum(exec, &turned, op!(float_bits))
}

fn argsort<P: ExecutionPolicy>(exec: &P, shape: Shape, axis: usize, time: Timer) -> Result<u64> {
    let (x, mut order) = (floats(exec, shape[0] * shape[1])?, exec.vector(shape[0] * shape[1])?);
    time.run(|| exec.argsort_along(&x, Axis::new(&shape, axis), &mut order))?;
    checksum(exec, &order, op!(widen))
}

fn softmax<P: ExecutionPolicy>(exec: &P, shape: Shape, axis: usize, time: Timer) -> Result<u64> {
    let (x, mut y) = (floats(exec, shape[0] * shape[1])?, exec.vector::<f32>(shape[0] * shape[1])?);
    let (mut tops, mut sums) = (exec.vector(shape[1 - axis])?, exec.vector(shape[1 - axis])?);
    let lines = Axis::new(&shape, axis);
    time.run(|| {
        exec.batch(|exec| {
            exec.reduce_along(&x, lines, &mut tops, f32::NEG_INFINITY, Max)?;
            let weights = zip((&x, lines.broadcast(&tops))).map(op!(|(x, top)| (x - top).exp()));
            exec.reduce_along(weights, lines, &mut sums, 0.0, Plus)?;
            exec.transform(
                zip((weights, lines.broadcast(&sums))),
                &mut y,
                op!(|(weight, sum)| weight / sum),
            )
        })
    })?;
    // The last bits of `exp` differ between backends, so this counts the lines that add up to 1.
    exec.reduce_along(&y, lines, &mut sums, 0.0, Plus)?;
    let whole = exec.count_if(&sums, op!(|sum| (sum - 1.0).abs() < 1e-5))?;
    Ok(checksum(exec, &tops, op!(float_bits))? ^ whole as u64)
}

fn top<P: ExecutionPolicy>(exec: &P, shape: Shape, k: usize, time: Timer) -> Result<u64> {
    let x = floats(exec, shape[0] * shape[1])?;
    let (mut best, mut places) = (exec.vector(k * shape[0])?, exec.vector(k * shape[0])?);
    time.run(|| exec.top_k_along(&x, Axis::new(&shape, 1), k, &mut best, &mut places))?;
    Ok(checksum(exec, &best, op!(float_bits))? ^ checksum(exec, &places, op!(widen))?)
}

fn median<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (x, mut median) = (floats(exec, len)?, 0.0);
    time.run(|| exec.nth_smallest(&x, (len - 1) / 2).map(|found| median = found))?;
    Ok(float_bits(median))
}

/// The same work by ndarray and rayon, which may add in any order.
pub fn time_ndarray(len: usize, only: &str) -> Result<()> {
    type Peer = fn(ArrayView2<f32>, ArrayViewMut2<f32>);
    let peers: [(&str, Peer); 3] =
        [("row_sum", sum_rows), ("column_sum", sum_columns), ("column_scan", scan_columns)];
    for (width, (name, peer)) in [4, 1024].into_iter().flat_map(|width| peers.map(|it| (width, it)))
    {
        let (case, shape) = (format!("{name}_{width}"), [len.div_ceil(width), width]);
        if crate::is_chosen(&case, only) {
            // impel's vectors, so that both sides have huge pages.
            let (x, mut y) =
                (floats(&Par::new(), shape[0] * width)?, Seq.vector(shape[0] * width)?);
            let x = ArrayView2::from_shape(shape, x.as_slice()).expect("the shape fits");
            let mut y = ArrayViewMut2::from_shape(shape, y.as_mut_slice()).expect("the shape fits");
            crate::CPU.report(&case, len, "ndarray", |timer| {
                timer.run(|| {
                    peer(x, y.view_mut());
                    Ok(())
                })
            })?;
        }
    }
    Ok(())
}

fn sum_rows(x: ArrayView2<f32>, room: ArrayViewMut2<f32>) {
    let sums = &mut room.into_slice().expect("it is row-major")[..x.nrows()];
    Zip::from(sums).and(x.rows()).par_for_each(|sum, row| *sum = row.sum());
}

fn sum_columns(x: ArrayView2<f32>, mut room: ArrayViewMut2<f32>) {
    let bands = x.axis_chunks_iter(DOWN, x.nrows().div_ceil(8 * rayon::current_num_threads()));
    let sums = bands.into_par_iter().map(|band| band.sum_axis(DOWN));
    room.row_mut(0).assign(&sums.reduce(|| Array1::zeros(x.ncols()), |a, b| a + b));
}

/// Each thread takes a band of columns in one pass. No two bands share a cache line.
fn scan_columns(x: ArrayView2<f32>, mut y: ArrayViewMut2<f32>) {
    let width = x.ncols().div_ceil(rayon::current_num_threads()).next_multiple_of(16);
    let bands = x.axis_chunks_iter(ACROSS, width).into_par_iter();
    bands.zip(y.axis_chunks_iter_mut(ACROSS, width)).for_each(|(x, mut y)| {
        let mut sums = Array1::<f32>::zeros(x.ncols());
        Zip::from(x.rows()).and(y.rows_mut()).for_each(|x, y| {
            Zip::from(&mut sums).and(x).and(y).for_each(|sum, x, y| {
                *sum += x;
                *y = *sum;
            });
        });
    });
}
