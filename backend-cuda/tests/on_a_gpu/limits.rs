//! What only the real driver can show.

use impel_core::prelude::*;
use impel_core::{Error, Usage};
use impel_cuda::cudarc_0_19::cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use impel_cuda::cudarc_0_19::{with_view, with_view_mut};
use impel_cuda::{CudaPar, Stream};
use libtest_mimic::Failed;

cases![a_full_gpu_is_survived, the_pool_is_reused_and_trimmed, the_callers_kernel_runs_on_vectors,];

const GIB: usize = 1 << 30;

fn usage(gpu: &CudaPar) -> Usage {
    gpu.resource().usage().expect("the pool keeps count")
}

fn a_full_gpu_is_survived(gpu: &CudaPar) -> Result<(), Failed> {
    let (mut kept, other) = (gpu.upload(&[(1u32, 2u32); 1000])?, gpu.on(Stream::new(0)?));
    gpu.scatter(constant((1, 2), 1), constant(0u8, 1), &mut kept)?;
    let mut hoard = Vec::new();
    for bytes in [GIB, GIB >> 5, GIB >> 10, GIB >> 15] {
        let refused = loop {
            match gpu.vector::<u8>(bytes) {
                Ok(vector) => hoard.push(vector),
                Err(error) => break error,
            }
        };
        assert!(
            matches!(refused, Error::OutOfMemory { bytes: asked, .. } if asked == bytes as u128)
        );
    }
    println!("filled {} GiB", hoard.iter().map(Vector::len).sum::<usize>() / GIB);

    // This scan needs megabytes of scratch.
    let (first, mut rest) = hoard[0].split_at_mut(GIB / 2);
    let long = other.inclusive_scan(constant(1u64, 1 << 32), discard(), Plus);
    assert!(matches!(long, Err(Error::OutOfMemory { .. })), "{long:?}");
    gpu.copy(&first, &mut rest)?;
    assert!(matches!(kept.resize(1 << 24, (0, 0)), Err(Error::OutOfMemory { .. })));
    assert_eq!(kept.to_vec()?, [(1, 2); 1000]);

    drop(hoard);
    other.inclusive_scan(constant(1u64, 1 << 32), discard(), Plus)?;
    assert_eq!(other.vector::<u8>(4 * GIB)?.get(GIB)?, 0);
    Ok(gpu.resource().trim()?)
}

fn the_pool_is_reused_and_trimmed(gpu: &CudaPar) -> Result<(), Failed> {
    let (queued, context) = (gpu.nosync(), CudaContext::new(0)?);
    gpu.resource().trim()?;
    let (before, free) = (usage(gpu), context.mem_get_info()?.0);
    let vector = gpu.vector::<u8>(GIB)?;
    assert_eq!(usage(gpu).in_use, before.in_use + GIB);
    drop(vector);
    let reserved = usage(gpu).reserved;
    assert!(reserved >= GIB);

    // The host runs far ahead here, and still each vector takes the last one's place.
    (0..200).try_for_each(|i| queued.vector::<u8>(GIB - (i << 20)).map(drop))?;
    assert_eq!(usage(gpu).reserved, reserved);
    gpu.resource().trim()?;
    assert_eq!((usage(gpu), context.mem_get_info()?.0 >> 26), (before, free >> 26));
    Ok(())
}

/// `to[i] = 2 * from[i]`, for one block of threads.
const DOUBLE: &str = ".version 7.0\n.target sm_75\n.address_size 64
    .visible .entry double(.param .u64 from, .param .u64 to) {
        .reg .u64 %from, %to, %offset;
        .reg .u32 %x;
        ld.param.u64 %from, [from];
        ld.param.u64 %to, [to];
        mov.u32 %x, %tid.x;
        mul.wide.u32 %offset, %x, 4;
        add.u64 %from, %from, %offset;
        add.u64 %to, %to, %offset;
        ld.u32 %x, [%from];
        add.u32 %x, %x, %x;
        st.u32 [%to], %x;
        ret;
    }";

fn the_callers_kernel_runs_on_vectors(gpu: &CudaPar) -> Result<(), Failed> {
    let (gpu, context) = (gpu.nosync(), CudaContext::new(0)?);
    let (theirs, double) =
        (context.new_stream()?, context.load_module(DOUBLE.into())?.load_function("double")?);
    let (from, mut to) = (gpu.collect(counting(0..1024u32))?, gpu.vector::<u32>(1024)?);
    with_view(&from, &theirs, |from| {
        with_view_mut(&mut to, &theirs, |to| {
            // SAFETY: the kernel takes two arrays, with an item for each thread.
            unsafe {
                theirs
                    .launch_builder(&double)
                    .arg(from)
                    .arg(to)
                    .launch(LaunchConfig::for_num_elems(1024))
            }
        })
    })???;
    assert_eq!(gpu.reduce(&to, 0, Plus)?, 1023 * 1024);
    Ok(())
}
