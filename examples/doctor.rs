//! Says which backends work here, and what to install for those that do not.
//!
//!     cargo run --release --features cuda,vulkan --example doctor

use impel::prelude::*;

/// Runs a small scan, which on a GPU also compiles a kernel.
fn try_out(exec: &impl ExecutionPolicy) -> impel::Result<()> {
    let mut ones = exec.upload(&[1u32; 100_000])?;
    exec.inclusive_scan_in_place(&mut ones, Plus)?;
    match ones.to_vec()?.into_iter().eq(1..=100_000) {
        true => Ok(()),
        false => Err(impel::Error::Backend("a scan gave a wrong result".into())),
    }
}

fn report(backend: &str, outcome: impel::Result<String>) {
    match outcome {
        Ok(details) => println!("{backend:10}works: {details}"),
        Err(reason) => println!("{backend:10}does not work: {reason}"),
    }
}

#[cfg(not(all(feature = "cpu", feature = "cuda-unversioned", feature = "vulkan")))]
fn report_left_out(backend: &str) {
    println!("{backend:10}is left out of this build: add `--features {backend}`");
}

#[cfg(any(feature = "cuda-unversioned", feature = "vulkan"))]
fn report_gpus<P>(count: impel::Result<usize>, open: fn(usize) -> impel::Result<P>)
where
    P: ExecutionPolicy + std::fmt::Debug,
{
    let count = match count {
        Ok(count) => count,
        Err(reason) => return report(P::NAME, Err(reason)),
    };
    for ordinal in 0..count.max(1) {
        let outcome = open(ordinal).and_then(|gpu| try_out(&gpu).map(|()| format!("{gpu:?}")));
        report(&format!("{} {ordinal}", P::NAME), outcome);
    }
}

fn main() {
    report("seq", try_out(&Seq).map(|()| "one thread".into()));

    #[cfg(feature = "cpu")]
    report("cpu", try_out(&Par::new()).map(|()| "rayon's global pool".into()));
    #[cfg(not(feature = "cpu"))]
    report_left_out("cpu");

    #[cfg(feature = "cuda-unversioned")]
    report_gpus(impel::cuda::device_count(), CudaPar::new);
    #[cfg(not(feature = "cuda-unversioned"))]
    report_left_out("cuda");

    #[cfg(feature = "vulkan")]
    report_gpus(impel::vulkan::device_count(), VulkanPar::new);
    #[cfg(not(feature = "vulkan"))]
    report_left_out("vulkan");

    let choice = |auto: Auto| match auto.why_not_gpu() {
        Some(reason) => format!("it picks {}, and no GPU: {reason}", auto.name()),
        None => format!("it picks {}", auto.name()),
    };
    report("auto", Auto::new().map(choice));
}
