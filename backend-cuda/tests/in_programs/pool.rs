//! The pool keeps the rule of docs/memory.md. Each case needs the GPU to itself, and scales with it.

use impel_core::prelude::*;
use impel_core::{Error, LimitedResource, Usage};
use impel_cuda::CudaPar;
use impel_cuda::cudarc_0_19::cudarc::driver::CudaContext;
use libtest_mimic::Failed;

use super::{stall, two_streams};

type Result<T = ()> = std::result::Result<T, Failed>;

cases![
    what_one_stream_drops_serves_another,
    a_growing_buffer_is_not_pinned_by_small_vectors,
    kept_vectors_do_not_pin_temporaries,
    scratch_and_refusals_leave_nothing_behind,
    a_stream_that_runs_ahead_takes_bounded_memory,
];

const MIB: usize = 1 << 20;

/// Watches the driver's own count, so that nothing that impel holds is missed.
struct Gauge {
    gpu: CudaPar,
    context: std::sync::Arc<CudaContext>,
    free: usize,
}

impl Gauge {
    fn new(gpu: &CudaPar) -> Result<Self> {
        let context = CudaContext::new(0)?;
        gpu.resource().trim()?;
        Ok(Self { gpu: gpu.clone(), free: context.mem_get_info()?.0, context })
    }

    fn held(&self) -> Result<usize> {
        Ok(self.free.saturating_sub(self.context.mem_get_info()?.0))
    }

    #[track_caller]
    fn assert_trims_to(&self, in_use: usize) -> Result {
        self.gpu.resource().trim()?;
        let (held, Usage { reserved, .. }) = (self.held()?, self.gpu.resource().usage().unwrap());
        println!(
            "{} MiB held and {} MiB reserved for {} MiB",
            held / MIB,
            reserved / MIB,
            in_use / MIB
        );
        assert!(held.max(reserved) <= in_use + in_use / 4 + 64 * MIB, "{held} held for {in_use}");
        Ok(())
    }
}

fn what_one_stream_drops_serves_another(gpu: &CudaPar) -> Result {
    let (gauge, [a, b]) = (Gauge::new(gpu)?, two_streams(gpu)?);
    for more in [0, gauge.free / 80] {
        stall(&a)?;
        drop(a.vector::<u8>(gauge.free / 4 * 3)?);
        let vector = b.vector::<u8>(gauge.free / 4 * 3 + more)?;
        assert_eq!(vector.get(vector.len() - 1)?, 0);
    }
    gauge.assert_trims_to(0)
}

fn a_growing_buffer_is_not_pinned_by_small_vectors(gpu: &CudaPar) -> Result {
    let gauge = Gauge::new(gpu)?;
    let (mut buffer, mut kept) = (gpu.vector::<u8>(MIB)?, Vec::new());
    while buffer.len() < gauge.free / 5 * 2 {
        buffer = gpu.vector(buffer.len() + buffer.len() / 20)?;
        kept.push(gpu.vector::<u8>(1000)?);
        let total = gauge.context.mem_get_info()?.1;
        assert!(gauge.held()? <= 2 * buffer.len() + total / 8 + 64 * MIB);
    }
    gauge.assert_trims_to(buffer.len() + 1000 * kept.len())
}

fn kept_vectors_do_not_pin_temporaries(gpu: &CudaPar) -> Result {
    let gauge = Gauge::new(gpu)?;
    for (small, large) in
        [(256, 16 * MIB), (300_000, 3 * MIB), (MIB + 1, 7 * MIB), (9 * MIB, 40 * MIB)]
    {
        let keep_one = |_| gpu.vector::<u8>(large).and_then(|_temporary| gpu.vector::<u8>(small));
        let kept = (0..3000.min(gauge.free / large)).map(keep_one);
        let kept = kept.collect::<impel_core::Result<Vec<_>>>()?;
        gauge.assert_trims_to(small * kept.len())?;
    }
    Ok(())
}

fn scratch_and_refusals_leave_nothing_behind(gpu: &CudaPar) -> Result {
    let gauge = Gauge::new(gpu)?;
    let limited = gpu.with_resource(LimitedResource::bytes(gpu.resource(), gauge.free));
    for gpu in [gpu, &limited] {
        let in_use = || gpu.resource().usage().unwrap().in_use;
        let mut places = gpu.vector::<[u8; 3]>(gauge.free / 9)?;
        gpu.scatter(constant([1, 2, 3], 4), counting(0..4u32), &mut places)?;
        assert!(in_use() < 3 * places.len() + MIB);
        drop(places);
        gpu.inclusive_scan(constant(1u64, gauge.free / 4096), discard(), Plus)?;
        for bytes in [gauge.free + MIB, gauge.free / 4 * 5] {
            assert!(matches!(gpu.vector::<u8>(bytes), Err(Error::OutOfMemory { .. })));
        }
        gauge.assert_trims_to(0)?;
        assert_eq!(in_use(), 0);
    }
    Ok(())
}

fn a_stream_that_runs_ahead_takes_bounded_memory(gpu: &CudaPar) -> Result {
    let (gauge, [maker, user]) = (Gauge::new(gpu)?, two_streams(gpu)?);
    let mut firsts = gpu.vector::<u32>(100)?;
    stall(&user)?;
    for at in 0..firsts.len() {
        let mut batch = maker.vector(MIB / 2)?;
        maker.fill(batch.slice_mut(..1), at as u32)?;
        user.copy(batch.slice(..1), firsts.slice_mut(at..=at))?;
    }
    assert!(gauge.gpu.resource().usage().unwrap().reserved <= 40 * MIB);
    assert!(firsts.to_vec()?.into_iter().eq(0..100));
    Ok(())
}
