//! Copies between the host and the GPU, beside the driver's plain copy of the same memory.

use std::error::Error;

use impel::prelude::*;
use impel_cuda::cudarc_0_19::cudarc::driver::{CudaContext, result};
use impel_cuda::{CudaPar, PinnedVector};

use crate::workloads::data::mix;
use crate::{GPU, is_chosen};

pub fn time(gpu: &CudaPar, len: usize, only: &str) -> Result<(), Box<dyn Error>> {
    let report = |case: &str, len, peer: &str, call: &mut dyn FnMut() -> impel::Result<()>| {
        if is_chosen(case, only) {
            GPU.report(case, len, peer, |timer| timer.run(call))
        } else {
            Ok(())
        }
    };
    let mut one = gpu.vector::<u32>(1)?;
    report("get", 1, "launch", &mut || gpu.fill(&mut one, 1))?;
    report("get", 1, "impel", &mut || one.get(0).map(drop))?;
    if !is_chosen("upload_u8 download_u8", only) {
        return Ok(());
    }

    let items = Vec::from(Par::new().collect(counting(0..len).map(|i| mix(i) as u8))?);
    let (mut vector, mut back) = (gpu.vector(len)?, vec![1; len]);
    let (_context, address) = (CudaContext::new(0)?, vector.ptr().raw() as u64);
    // SAFETY: the vector has room for the items, and nothing else is using it.
    report("upload_u8", len, "memcpy", &mut || unsafe {
        result::memcpy_htod_sync(address, &items).and(result::ctx::synchronize()).map_err(failed)
    })?;
    // SAFETY: as above.
    report("download_u8", len, "memcpy", &mut || unsafe {
        result::memcpy_dtoh_sync(&mut back, address).map_err(failed)
    })?;

    back.fill(0);
    report("upload_u8", len, "impel", &mut || gpu.upload(&items).map(|new| vector = new))?;
    report("download_u8", len, "impel", &mut || copy(&vector, &mut back))?;
    copy(&vector, &mut back)?;
    if is_chosen("upload_u8", only) && back != items {
        return Err("the items changed on their way to the GPU and back".into());
    }

    let mut pinned = PinnedVector::new(gpu, len)?;
    report("download_u8", len, "impel-pinned", &mut || copy(&vector, &mut pinned))?;
    Ok(report("upload_u8", len, "impel-pinned", &mut || copy(&pinned, &mut vector))?)
}

fn failed(error: result::DriverError) -> impel::Error {
    impel::Error::Backend(error.to_string())
}
