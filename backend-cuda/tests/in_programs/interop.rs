//! Sharing streams and memory with cudarc.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use impel_core::Error;
use impel_core::prelude::*;
use impel_cuda::CudaPar;
use impel_cuda::cudarc_0_19::cudarc::driver::{CudaContext, CudaStream, DevicePtrMut, result, sys};
use impel_cuda::cudarc_0_19::{input, output, stream, with_view, with_view_mut};
use libtest_mimic::Failed;

use super::{stall, twice};

type Result<T = ()> = std::result::Result<T, Failed>;

cases![
    algorithms_run_on_the_callers_slices_in_any_context,
    calls_follow_cudarcs_work_on_other_streams,
    calls_on_the_callers_memory_wait,
    large_copies_and_loans_of_the_callers_memory_wait,
    vectors_are_lent_in_order,
    a_loan_survives_a_panic,
    raw_pointers_are_wrapped,
    the_threads_context_is_left_as_it_was,
    the_per_thread_stream_is_each_threads_own,
    a_stream_that_is_being_captured_is_refused,
];

fn policy_on(theirs: &Arc<CudaStream>) -> Result<CudaPar> {
    Ok(stream(theirs)?.into())
}

fn algorithms_run_on_the_callers_slices_in_any_context(own: &CudaPar) -> Result {
    let (primary, other) = (CudaContext::new(0)?, CudaContext::new_non_primary(0, 0)?);
    for theirs in [primary.default_stream(), primary.new_stream()?, other.new_stream()?] {
        let gpu = policy_on(&theirs)?;
        let (items, mut sums) = (theirs.clone_htod(&[1u32; 20_000])?, theirs.alloc_zeros(20_000)?);
        let (part, mut room) = (items.slice(3..), sums.slice_mut(1..19_998));
        gpu.inclusive_scan(input(&gpu, &part)?, output(&gpu, &mut room)?, Plus)?;
        assert!(theirs.clone_dtoh(&sums)?.into_iter().eq((0..19_998).chain([0, 0])));

        let (table, mut back) = (input(&gpu, &sums)?, [0; 2]);
        let picked = gpu.collect(own.upload(&[5usize, 7])?.map(op!(|i| table[i])))?;
        assert_eq!(own.reduce(&picked, 0, Plus)?, 12);
        copy(&picked, &mut output(&gpu, &mut sums)?.slice(..2))?;
        copy(&input(&gpu, &sums)?.slice(1..3), &mut back)?;
        assert_eq!(back, [7, 2]);
        assert_eq!(gpu.reduce(input(&gpu, &theirs.alloc_zeros::<u32>(0)?)?, 5, Plus)?, 5);
    }
    Ok(())
}

fn calls_follow_cudarcs_work_on_other_streams(gpu: &CudaPar) -> Result {
    let context = CudaContext::new(0)?;
    let (maker, writer) = (context.new_stream()?, context.new_stream()?);
    let (busy, mut items) = (policy_on(&writer)?, maker.alloc_zeros::<u8>(100)?);
    twice(|round| {
        let (source, mut seen) = (maker.clone_htod(&[round; 100])?, maker.alloc_zeros::<u8>(100)?);
        stall(&busy)?;
        writer.memcpy_dtod(&source, &mut items)?;
        assert_eq!(gpu.reduce(input(gpu, &items)?, 0, Plus)?, 100 * round);

        stall(&busy)?;
        writer.memcpy_dtod(&items, &mut seen)?;
        gpu.fill(output(gpu, &mut items)?, 9)?;
        assert_eq!(writer.clone_dtoh(&seen)?, [round; 100]);
        Ok(())
    })
}

fn calls_on_the_callers_memory_wait(gpu: &CudaPar) -> Result {
    let (gpu, theirs) = (gpu.nosync(), CudaContext::new(0)?.new_stream()?);
    let mut items = theirs.alloc_zeros::<u8>(100)?;
    twice(|round| {
        stall(&gpu).and(gpu.fill(output(&gpu, &mut items)?, round))?;
        assert_eq!(theirs.clone_dtoh(&items)?, [round; 100]);
        let source = gpu.upload(&[round + 5; 100])?;
        stall(&gpu).and(gpu.copy(&source, output(&gpu, &mut items)?))?;
        assert_eq!(theirs.clone_dtoh(&items)?, [round + 5; 100]);
        Ok(())
    })
}

fn large_copies_and_loans_of_the_callers_memory_wait(gpu: &CudaPar) -> Result {
    const LEN: usize = 9 << 20;
    let context = CudaContext::new(0)?;
    let (theirs, third) = (context.new_stream()?, context.new_stream()?);
    let (busy, also_busy) = (policy_on(&theirs)?, policy_on(&third)?);
    twice(|round| {
        let (mut items, mut back) = (theirs.clone_htod(&vec![round; LEN])?, vec![9; LEN]);
        stall(&busy)?;
        theirs.memset_zeros(&mut items.slice_mut(..1))?;
        copy(&input(gpu, &items)?, &mut back)?;
        assert_eq!(back[..2], [0, round]);

        stall(&also_busy)?;
        with_view_mut(&mut output(gpu, &mut items)?, &third, |view| third.memset_zeros(view))??;
        assert_eq!(theirs.clone_dtoh(&items.slice(..2))?, [0, 0]);
        Ok(())
    })
}

fn vectors_are_lent_in_order(gpu: &CudaPar) -> Result {
    let (gpu, context) = (gpu.nosync(), CudaContext::new(0)?);
    let (theirs, third) = (context.new_stream()?, context.new_stream()?);
    let busy = policy_on(&third)?;
    twice(|round| {
        let (mut vector, mut seen) = (gpu.vector(4)?, third.alloc_zeros(4)?);
        stall(&gpu).and(gpu.fill(&mut vector, round))?;
        assert_eq!(with_view(&vector, &theirs, |view| third.clone_dtoh(view))??, [round; 4]);

        stall(&busy)?;
        with_view_mut(&mut vector.slice_mut(1..3), &theirs, |view| third.memset_zeros(view))??;
        assert_eq!(gpu.reduce(&vector, 0, Plus)?, 2 * round);

        stall(&busy)?;
        with_view(&vector, &third, |view| third.memcpy_dtod(view, &mut seen))??;
        drop(vector);
        gpu.vector::<u8>(4).and(gpu.synchronize())?;
        assert_eq!(third.clone_dtoh(&seen)?, [round, 0, 0, round]);
        Ok(())
    })
}

fn a_loan_survives_a_panic(gpu: &CudaPar) -> Result {
    let (theirs, mut vector) = (CudaContext::new(0)?.new_stream()?, gpu.upload(&[1u8, 2])?);
    let lend = AssertUnwindSafe(|| {
        with_view_mut(&mut vector, &theirs, |view| {
            resume_unwind(Box::new(theirs.memset_zeros(view)))
        })
    });
    assert!(catch_unwind(lend).is_err());
    assert_eq!(vector.to_vec()?, [0, 0]);
    Ok(())
}

fn raw_pointers_are_wrapped(other: &CudaPar) -> Result {
    let theirs = CudaContext::new(0)?.new_stream()?;
    let (gpu, mut items) = (policy_on(&theirs)?, theirs.clone_htod(&[1u64; 4])?);
    let address = items.device_ptr_mut(&theirs).0;
    stall(&gpu)?;
    // SAFETY: the four items are ours alone, and all earlier work on them is on this stream.
    unsafe {
        result::memset_d8_async(address, 0, 8, theirs.cu_stream())?;
        let data = gpu.stream().slice_from_raw_parts_mut(address as *mut u64, 4);
        other.inclusive_scan_in_place(data, Plus)?;
    }
    assert_eq!(theirs.clone_dtoh(&items)?, [0, 1, 2, 3]);
    Ok(())
}

fn the_threads_context_is_left_as_it_was(gpu: &CudaPar) -> Result {
    let context = CudaContext::new_non_primary(0, 0)?;
    assert_eq!(gpu.reduce(&gpu.upload(&[1u32, 2])?, 0, Plus)?, 3);
    assert_eq!(result::ctx::get_current()?, Some(context.cu_ctx()));

    let on_a_new_thread = || {
        assert_eq!(CudaPar::new(0)?.reduce(&gpu.upload(&[1u32, 2])?, 0, Plus)?, 3);
        assert_eq!(result::ctx::get_current()?, None);
        Ok(())
    };
    std::thread::scope(|scope| scope.spawn(on_a_new_thread).join().expect("the thread panicked"))
}

fn the_per_thread_stream_is_each_threads_own(_: &CudaPar) -> Result {
    let theirs = CudaContext::new(0)?.per_thread_stream();
    let gpu = policy_on(&theirs)?.nosync();
    let (mut vector, mut seen) = (gpu.vector::<u8>(4)?, theirs.alloc_zeros::<u8>(4)?);
    // Bare addresses, so that only the stream keeps the order.
    let (ours, copy) = (vector.ptr().raw().addr() as u64, seen.device_ptr_mut(&theirs).0);
    theirs.synchronize()?;
    let mut round = |round: u8| {
        theirs.context().bind_to_thread()?;
        stall(&gpu).and(gpu.fill(&mut vector, round))?;
        // SAFETY: both hold four bytes, and all other work on them is in order with this stream.
        unsafe {
            result::memcpy_dtod_async(copy, ours, 4, theirs.cu_stream())?;
            result::memset_d8_async(ours, 10 * round, 4, theirs.cu_stream())?;
        }
        assert_eq!(gpu.reduce(&vector, 0, Plus)?, 40 * round);
        assert_eq!(gpu.reduce(input(&gpu, &seen)?, 0, Plus)?, 4 * round);
        Ok(())
    };
    twice(|number| std::thread::scope(|scope| scope.spawn(|| round(number)).join().unwrap()))
}

fn a_stream_that_is_being_captured_is_refused(own: &CudaPar) -> Result {
    let theirs = CudaContext::new(0)?.new_stream()?;
    let (gpu, mut items) = (policy_on(&theirs)?.nosync(), theirs.clone_htod(&[1u32; 10])?);
    let (mut queued, mut idle) = (gpu.vector::<u32>(10)?, own.vector::<u32>(10)?);
    own.fill(&mut idle, 1).and(gpu.fill(&mut queued, 1))?;

    theirs.begin_capture(sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
    let refusals = [
        input(own, &items).map(drop),
        output(own, &mut items).map(drop),
        with_view(&idle, &theirs, |_| ()),
        with_view_mut(&mut idle, &theirs, |_| ()),
        gpu.fill(&mut idle, 2),
        gpu.synchronize(),
        own.fill(&mut queued, 2),
        queued.get(0).map(drop),
    ];
    theirs.end_capture(
        sys::CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH,
    )?;
    for (number, refusal) in refusals.into_iter().enumerate() {
        let names_it =
            matches!(&refusal, Err(Error::Backend(words)) if words.contains("CUDA graph"));
        assert!(names_it, "call {number} gave {refusal:?}");
    }
    assert_eq!(own.reduce(idle.chain(&queued).chain(input(own, &items)?), 0, Plus)?, 30);
    Ok(())
}
