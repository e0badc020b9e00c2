//! A fault in queued work is reported once, by the next call that waits on its stream.

use impel_core::prelude::*;
use impel_core::view::SliceMut;
use impel_core::{Error, LimitedResource, Result};
use impel_cuda::cudarc_0_19::cudarc::driver::CudaContext;
use impel_cuda::cudarc_0_19::output;
use impel_cuda::{Cuda, CudaPar, PinnedVector, Stream};

use super::two_streams;

cases![
    the_first_fault_is_reported_once,
    reading_a_result_reports_its_fault,
    a_fault_reaches_the_reader_by_any_way,
    reading_another_vector_leaves_the_fault,
    an_earlier_fault_stops_no_call_halfway,
    other_streams_hear_nothing,
    a_fault_is_heard_in_every_epoch,
];

const DIVISION_LINE: u32 = line!() + 2;
fn divide_by_zero(gpu: &CudaPar, out: &mut Vector<u32, Cuda>) -> Result<()> {
    gpu.transform(constant(0u32, out.len()), out, op!(|x| 1 / x))
}

fn is_that_fault<T>(result: Result<T>) -> bool {
    matches!(result, Err(Error::Fault { line: DIVISION_LINE, .. }))
}

fn the_first_fault_is_reported_once(gpu: &CudaPar) -> Result<()> {
    let (queued, mut out) = (gpu.nosync(), gpu.vector(5000)?);
    divide_by_zero(&queued, &mut out)?;
    queued.copy(gather(&out, constant(9999u32, 1)), discard())?;
    queued.fill(&mut out, 1)?;
    assert!(is_that_fault(gpu.synchronize()));
    assert_eq!(gpu.synchronize(), Ok(()));

    queued.copy(gather(&out, constant(9999u32, 1)), discard())?;
    assert_eq!(
        queued.reduce(&out, 0, Plus),
        Err(Error::IndexOutOfRange { index: 9999, len: 5000 })
    );
    assert_eq!(queued.reduce(&out, 0, Plus), Ok(5000));
    Ok(())
}

fn reading_a_result_reports_its_fault(gpu: &CudaPar) -> Result<()> {
    // The longer one is read through the staging threads.
    for len in [10, 3 << 20] {
        let ([other, _], mut out) = (two_streams(gpu)?, gpu.vector(len)?);
        other.transform(constant(0u32, 1), out.slice_mut(..1), op!(|x| 1 % x))?;
        assert!(matches!(out.to_vec(), Err(Error::Fault { .. })));
        assert_eq!(other.synchronize(), Ok(()));
    }
    Ok(())
}

fn a_fault_reaches_the_reader_by_any_way(gpu: &CudaPar) -> Result<()> {
    let [a, b] = two_streams(gpu)?;
    let mut out = a.vector(4)?;
    b.fill(&mut out, 1).and(divide_by_zero(&a, &mut out))?;
    assert!(is_that_fault(out.to_vec()));

    // Dropping pinned memory waits for the stream, which must not hide the fault.
    let (from, mut to) = (PinnedVector::new(&a, 4)?, PinnedVector::new(&a, 4)?);
    a.copy(&from, &mut out).and(divide_by_zero(&a, &mut out)).and(a.copy(&out, &mut to))?;
    drop(from);
    assert!(is_that_fault(to.as_slice()));

    let limited = a.with_resource(LimitedResource::bytes(a.resource(), 1 << 20));
    divide_by_zero(&limited.on(Stream::new(0)?), &mut out)?;
    assert!(is_that_fault(out.try_clone()));
    out.to_vec().map(drop)
}

fn reading_another_vector_leaves_the_fault(gpu: &CudaPar) -> Result<()> {
    let (mut out, mut other) = (gpu.vector(4)?, gpu.upload(&[7u32])?);
    divide_by_zero(&gpu.nosync(), &mut out)?;
    other.set(0, other.get(0)? + 1)?;
    assert_eq!(other.to_vec()?, [8]);
    assert!(is_that_fault(gpu.synchronize()));
    Ok(())
}

fn an_earlier_fault_stops_no_call_halfway(gpu: &CudaPar) -> Result<()> {
    /// Says whether it gives a count, without which finished work is of no use.
    type Call = fn(&CudaPar, SliceMut<u32, Cuda>) -> Result<bool>;
    let calls: [Call; 7] = [
        |gpu, data| gpu.partition(data, op!(|x| x % 3 == 0)).map(|_| true),
        |gpu, data| gpu.remove_if(data, op!(|x| x % 3 == 0)).map(|_| true),
        |gpu, data| gpu.unique_by(data, op!(|a, b| a / 2 == b / 2)).map(|_| true),
        |gpu, data| gpu.sort(data).map(|()| false),
        |gpu, data| gpu.sort_by(data, op!(|a, b| a % 7 < b % 7)).map(|()| false),
        |gpu, data| {
            let short_then_long = counting(0..3u32).map(op!(|at| [0u32, 100, 20_000][at as usize]));
            gpu.segmented_sort(data, short_then_long).map(|()| false)
        },
        |gpu, data| {
            let offsets = counting(0..20_001u32).map(op!(|at| at / 2));
            gpu.segmented_reduce(counting(0..10_000), offsets, data, 5, Plus).map(|()| false)
        },
    ];
    let (items, theirs) = (Vec::from_iter((0..20_000).rev()), CudaContext::new(0).unwrap());
    let (theirs, mut other) = (theirs.default_stream(), gpu.vector(1)?);
    for (number, call) in calls.into_iter().enumerate() {
        let mut finished = gpu.upload(&items)?;
        let gives_a_count = call(gpu, finished.slice_mut(..))?;
        let finished = finished.to_vec()?;
        for (gpu, is_lent) in [(gpu, false), (&gpu.nosync(), false), (&gpu.nosync(), true)] {
            let (mut own, mut lent) = (gpu.upload(&items)?, theirs.clone_htod(&items).unwrap());
            divide_by_zero(&gpu.nosync(), &mut other)?;
            let data = if is_lent { output(gpu, &mut lent)? } else { own.slice_mut(..) };
            assert!(is_that_fault(call(gpu, data).and_then(|_| gpu.synchronize())));
            let left = if is_lent { theirs.clone_dtoh(&lent).unwrap() } else { own.to_vec()? };
            assert!(left == items || !gives_a_count && left == finished, "call {number}");
        }
    }
    Ok(())
}

fn other_streams_hear_nothing(gpu: &CudaPar) -> Result<()> {
    let ([a, b], mut out) = (two_streams(gpu)?, gpu.vector(10)?);
    divide_by_zero(&a, &mut out)?;
    b.fill(&mut out, 2)?;
    assert_eq!(b.reduce(&out, 0, Plus), Ok(20));
    assert!(is_that_fault(a.synchronize()));
    Ok(())
}

fn a_fault_is_heard_in_every_epoch(gpu: &CudaPar) -> Result<()> {
    let (queued, mut out) = (gpu.nosync(), gpu.vector(1)?);
    for _ in 0..2 {
        assert!(is_that_fault(divide_by_zero(gpu, &mut out)));
        (1..4096).try_for_each(|_| queued.copy(constant(0u8, 1), discard()))?;
    }
    Ok(())
}
