//! Says which backends work here, and what to install for those that do not.
//!
//!     cargo run --release --features cuda --example doctor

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
        Ok(details) => println!("{backend:8}works: {details}"),
        Err(reason) => println!("{backend:8}does not work: {reason}"),
    }
}

#[cfg(not(all(feature = "cpu", feature = "cuda-unversioned")))]
fn report_left_out(backend: &str) {
    println!("{backend:8}is left out of this build: add `--features {backend}`");
}

#[cfg(feature = "cuda-unversioned")]
fn report_gpus() {
    let count = match impel::cuda::device_count() {
        Ok(count) => count,
        Err(reason) => return report("cuda", Err(reason)),
    };
    for ordinal in 0..count.max(1) {
        let outcome =
            CudaPar::new(ordinal).and_then(|gpu| try_out(&gpu).map(|()| format!("{gpu:?}")));
        report(&format!("cuda {ordinal}"), outcome);
    }
}

fn main() {
    report("seq", try_out(&Seq).map(|()| "one thread".into()));

    #[cfg(feature = "cpu")]
    report("cpu", try_out(&Par::new()).map(|()| "rayon's global pool".into()));
    #[cfg(not(feature = "cpu"))]
    report_left_out("cpu");

    #[cfg(feature = "cuda-unversioned")]
    report_gpus();
    #[cfg(not(feature = "cuda-unversioned"))]
    report_left_out("cuda");

    report("auto", Auto::new().map(|auto| format!("it picks {}", auto.name())));
}
