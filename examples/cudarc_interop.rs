//! impel inside a program that has its own stream, memory and kernel. Nothing is copied.

use anyhow::{Context, Result};
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use impel::cuda::cudarc_0_19::{input, output, stream, with_view};
use impel::prelude::*;

const KERNEL: &str = r#"
extern "C" __global__ void collatz(const unsigned* starts, unsigned* steps, unsigned len) {
  unsigned at = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
  if (at >= len) return;
  for (unsigned long long n = starts[at]; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) count++;
  steps[at] = count;
}"#;

/// The number below `end` whose Collatz sequence is longest, its steps, and the median of all steps.
fn longest_sequence(end: u32) -> Result<(u32, u32, u32)> {
    // cudarc panics where there is no driver, and this says what to install.
    impel::cuda::device_count()?;
    let context = CudaContext::new(0)?;
    let module = context.load_module(cudarc::nvrtc::compile_ptx(KERNEL)?)?;
    let (collatz, theirs) = (module.load_function("collatz")?, context.new_stream()?);
    let gpu = CudaPar::from(stream(&theirs)?);

    // The program's kernel reads a vector of impel's.
    let (starts, len) = (gpu.collect(counting(1..end))?, end - 1);
    let mut steps = theirs.alloc_zeros::<u32>(starts.len())?;
    with_view(&starts, &theirs, |starts| {
        let mut launch = theirs.launch_builder(&collatz);
        launch.arg(starts).arg(&mut steps).arg(&len);
        // SAFETY: these are the kernel's parameters, and both buffers hold `len` items.
        unsafe { launch.launch(LaunchConfig::for_num_elems(len)) }
    })??;

    // impel reads the program's buffer, and sorts it in place.
    let (at, most) = gpu.max_element(input(&gpu, &steps)?)?.context("there are no numbers")?;
    gpu.sort(output(&gpu, &mut steps)?)?;
    Ok((starts.get(at)?, most, theirs.clone_dtoh(&steps.slice(steps.len() / 2..))?[0]))
}

fn main() -> Result<()> {
    let (start, most, median) = longest_sequence(1_000_000)?;
    println!("{start} takes {most} steps; the median is {median}");
    Ok(())
}

#[test]
#[ignore = "it needs a GPU"]
fn agrees_with_a_loop() -> Result<()> {
    let next = |&n: &u64| (n != 1).then(|| if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
    let steps = |start| std::iter::successors(Some(start), next).count() as u32 - 1;
    let mut all = Vec::from_iter((1..100_000).map(steps));
    all.sort();
    assert_eq!(longest_sequence(100_000)?, (77_031, 350, all[all.len() / 2]));
    Ok(())
}
