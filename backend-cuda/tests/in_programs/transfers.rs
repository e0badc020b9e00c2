//! Pinned memory, and large copies from and to ordinary memory.

use impel_core::prelude::*;
use impel_core::{Error, Result};
use impel_cuda::{CudaPar, PinnedVector};

use super::{stall, twice, two_streams};

cases![
    pinned_memory_waits_for_its_upload,
    pinned_memory_waits_for_its_writer,
    pinned_memory_may_drop_while_in_use,
    pinned_memory_serves_the_host_and_copy,
    staged_copies_are_whole_at_any_offset,
    staged_copies_follow_queued_work,
    over_aligned_items_are_aligned,
];

const LEN: usize = 1_000_000;
const STAGED_LEN: usize = (19 << 20) + 12_345;

fn pinned_memory_waits_for_its_upload(gpu: &CudaPar) -> Result<()> {
    let (gpu, mut pinned, mut v) = (gpu.nosync(), PinnedVector::new(gpu, LEN)?, gpu.vector(LEN)?);
    twice(|_| {
        pinned.as_mut_slice()?.fill(3u32);
        stall(&gpu).and(gpu.copy(&pinned, &mut v))?;
        pinned.as_mut_slice()?.fill(4);
        assert_eq!(gpu.reduce(&v, 0, Plus)?, 3_000_000);
        Ok(())
    })
}

fn pinned_memory_waits_for_its_writer(gpu: &CudaPar) -> Result<()> {
    let ([a, _], mut pinned) = (two_streams(gpu)?, PinnedVector::new(gpu, 3)?);
    twice(|round| {
        stall(&a).and(a.inclusive_scan(constant(round, 3), &mut pinned, Plus))?;
        assert_eq!(pinned.as_slice()?, [round, 2 * round, 3 * round]);
        Ok(())
    })
}

fn pinned_memory_may_drop_while_in_use(gpu: &CudaPar) -> Result<()> {
    let (gpu, mut v) = (gpu.nosync(), gpu.vector(LEN)?);
    twice(|round| {
        let mut pinned = PinnedVector::new(&gpu, LEN)?;
        pinned.as_mut_slice()?.fill(round);
        stall(&gpu).and(gpu.copy(&pinned, &mut v))?;
        drop(pinned);
        assert!(v.to_vec()? == vec![round; LEN]);
        Ok(())
    })
}

fn pinned_memory_serves_the_host_and_copy(gpu: &CudaPar) -> Result<()> {
    let mut pinned = PinnedVector::<u16>::new(gpu, 4)?;
    assert_eq!(pinned.as_slice()?, [0; 4]);
    copy(&gpu.upload(&[1, 2, 3, 4])?, &mut pinned)?;
    Seq.inclusive_scan_in_place(pinned.as_mut_slice()?, Plus)?;
    gpu.fill(pinned.slice_mut(..1), 7)?;
    assert_eq!(gpu.collect(pinned.rev())?.to_vec()?, [10, 6, 3, 7]);
    assert!(format!("{pinned:?}").ends_with("[7, 3, 6, 10]"));

    assert!(PinnedVector::<u8>::new(gpu, 0)?.as_slice()?.is_empty());
    assert!(matches!(PinnedVector::<u8>::new(gpu, 1 << 60), Err(Error::OutOfMemory { .. })));
    Ok(())
}

fn staged_copies_are_whole_at_any_offset(gpu: &CudaPar) -> Result<()> {
    let items = Vec::from_iter((0..STAGED_LEN).map(|i| (i % 251) as u8 + 1));
    let (mut v, mut back) = (gpu.vector(STAGED_LEN + 9)?, vec![0; STAGED_LEN + 9]);
    copy(&items[1..], &mut v.slice_mut(7..STAGED_LEN + 6))?;
    copy(&v.slice(2..), &mut back[1..STAGED_LEN + 8])?;
    assert!(back == [&[0; 6], &items[1..], &[0; 4]].concat());
    Ok(())
}

fn staged_copies_follow_queued_work(gpu: &CudaPar) -> Result<()> {
    let ([a, b], mut v, mut last) = (two_streams(gpu)?, gpu.vector(STAGED_LEN)?, gpu.vector(1)?);
    twice(|round| {
        stall(&a).and(a.fill(v.slice_mut(..1), round))?;
        assert_eq!(v.to_vec()?[0], round);
        stall(&b).and(b.copy(v.slice(..1), &mut last))?;
        copy(&vec![9; STAGED_LEN], &mut v)?;
        assert_eq!(last.get(0)?, round);
        Ok(())
    })
}

#[derive(Clone, Copy, Element)]
#[repr(align(2048))]
struct Page(u8);

fn over_aligned_items_are_aligned(gpu: &CudaPar) -> Result<()> {
    for _ in 0..8 {
        let (_spacer, pinned) = (gpu.vector::<u8>(1)?, PinnedVector::<Page>::new(gpu, 2)?);
        assert!(gpu.vector::<Page>(2)?.ptr().raw().is_aligned());
        assert!(pinned.as_slice()?.as_ptr().is_aligned());
    }
    Ok(())
}
