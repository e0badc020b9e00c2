//! Times impel on the peers' workloads, and prints `case,n,peer,median_us`.

mod axis;
mod cliffs;
mod math;
mod programs;
mod rust_peers;
mod sweep;
mod transfers;
#[path = "../workloads/mod.rs"]
mod workloads;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use cliffs::Cliff;
use impel::backend::Backend;
use impel::prelude::*;
use impel_cuda::CudaPar;
use impel_vulkan::VulkanPar;
use workloads::{Steps, Timer, Workload, time_once};

/// Times impel on the workloads of gpu_peers and cpu_peers.
#[derive(Parser)]
struct Options {
    side: Side,
    /// Sizes, as powers of two [default: 10 16 20 24 28 on the GPU, 16 20 26 on the CPU]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=30))]
    log2_n: Vec<u32>,
    /// Only the cases whose names contain this, or one of several parts separated by |
    #[arg(long, default_value = "")]
    only: String,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Side {
    Gpu,
    Cpu,
    /// The cases of `gpu`, through Vulkan
    Vulkan,
    /// Whole programs, each at its own sizes
    GpuPrograms,
    /// The same beside rayon
    CpuPrograms,
    /// Unfriendly inputs, each beside a friendly twin [default size: 26]
    GpuCliffs,
    /// The same for the CPU's cases [default size: 24]
    CpuCliffs,
    /// Calls along an axis of a matrix [default size: 26]
    GpuAxis,
    /// The same beside ndarray
    CpuAxis,
    /// Transforms by the functions of `impel::math` [default size: 26]
    GpuMath,
    /// The same beside std's functions [default size: 24]
    CpuMath,
    /// Every family over skewed, constant, sorted and misaligned inputs, and items of many sizes [default size: 24]
    GpuSweep,
    /// The same on the CPU [default size: 22]
    CpuSweep,
    /// Copies between the host and the GPU [default size: 30]
    Transfers,
    /// The first GPU call of each case, which compiles its kernel or reads it from the disk cache
    FirstUse,
}

/// How often a call runs, as in the peers' programs.
#[derive(Clone, Copy)]
struct Method {
    warm_up: usize,
    /// After those, it goes on warming up for this long.
    warm_up_time: Duration,
    repeats_when_small: usize,
    repeats: usize,
    /// The time is given for one of this many parts of the call.
    parts: usize,
}

const GPU: Method = Method {
    warm_up: 3,
    warm_up_time: Duration::ZERO,
    repeats_when_small: 101,
    repeats: 15,
    parts: 1,
};
const CPU: Method = Method { warm_up: 1, repeats_when_small: 31, ..GPU };
/// NVIDIA's driver lowers the clock of a GPU that Vulkan leaves idle, as it is while a result is checked.
const VULKAN: Method = Method { warm_up_time: Duration::from_secs(1), ..GPU };
const ONCE: Method = Method { warm_up: 0, repeats_when_small: 1, repeats: 1, ..GPU };

impl Method {
    /// Gives `workload` a timer that prints this row.
    fn report<R>(self, case: &str, len: usize, peer: &str, workload: impl FnOnce(Timer) -> R) -> R {
        workload(Timer(&mut |steps| self.measure(case, len, peer, steps)))
    }

    fn measure(self, case: &str, len: usize, peer: &str, steps: Steps) -> impel::Result<()> {
        let repeats = if len <= 1 << 20 { self.repeats_when_small } else { self.repeats };
        (0..self.warm_up).try_for_each(|_| time_once(steps).map(drop))?;
        let start = Instant::now();
        while start.elapsed() < self.warm_up_time {
            time_once(steps)?;
        }
        let mut times =
            (0..repeats).map(|_| time_once(steps)).collect::<impel::Result<Vec<_>>>()?;
        times.sort();
        println!(
            "{case},{len},{peer},{:.2}",
            times[repeats / 2].as_secs_f64() * 1e6 / self.parts as f64
        );
        Ok(())
    }
}

fn is_chosen(case: &str, only: &str) -> bool {
    only.split('|').any(|part| case.contains(part))
}

type Outcome = Result<(), Box<dyn Error>>;

/// Times a workload on one policy, and holds its result to that on another.
fn time_and_check<P: ExecutionPolicy, R: ExecutionPolicy>(
    (exec, workload): (&P, Workload<P>),
    (reference, again): (&R, Workload<R>),
    method: Method,
    (case, peer): (&str, &str),
    len: usize,
) -> Outcome {
    let checksum = method.report(case, len, peer, |timer| workload(exec, len, timer))?;
    if checksum != again(reference, len, Timer(&mut |steps| time_once(steps).map(drop)))? {
        return Err(format!("{case} ({peer}) on {len} items differs from {}", R::NAME).into());
    }
    Ok(())
}

fn time_impel<P: ExecutionPolicy, R: ExecutionPolicy>(
    (exec, reference): (&P, &R),
    method: Method,
    len: usize,
    only: &str,
) -> Outcome {
    let both = workloads::all::<P>().into_iter().zip(workloads::all::<R>());
    both.filter(|((case, _), _)| is_chosen(case, only)).try_for_each(
        |((case, workload), (_, again))| {
            time_and_check((exec, workload), (reference, again), method, (case, "impel"), len)
        },
    )
}

fn time_programs<P: ExecutionPolicy, R: ExecutionPolicy>(
    exec: &P,
    reference: &R,
    only: &str,
) -> Outcome {
    println!("case,n,peer,median_us");
    let both = programs::all::<P>().into_iter().zip(programs::all::<R>());
    for (it, again) in both.filter(|(it, _)| is_chosen(it.name, only)) {
        let len = 1 << it.log2_n;
        if P::NAME == Par::NAME {
            let Some(rayon) = it.rayon else { continue };
            it.method.report(it.name, len, "rayon", |timer| rayon(len, timer))?;
        }
        let row = (it.name, "impel");
        time_and_check((exec, it.workload), (reference, again.workload), it.method, row, len)?;
    }
    Ok(())
}

fn time_cliffs<P: ExecutionPolicy, R: ExecutionPolicy>(
    (exec, cliffs): (&P, Vec<Cliff<P>>),
    (reference, checks): (&R, Vec<Cliff<R>>),
    method: Method,
    lengths: &[usize],
    only: &str,
) -> Outcome {
    println!("case,n,peer,median_us");
    for (it, again) in cliffs.iter().zip(&checks).filter(|(it, _)| is_chosen(it.name, only)) {
        let twins = it.twin.zip(again.twin).map(|both| ("friendly", both));
        for (peer, both) in [("impel", (it.workload, again.workload))].into_iter().chain(twins) {
            for &len in lengths {
                time_and_check((exec, both.0), (reference, both.1), method, (it.name, peer), len)?;
            }
        }
    }
    Ok(())
}

fn run(Options { side, log2_n, only, .. }: Options) -> Outcome {
    let lengths = |default: &[u32]| {
        Vec::from_iter(
            if log2_n.is_empty() { default } else { &log2_n }.iter().map(|log2_n| 1 << log2_n),
        )
    };
    match side {
        Side::Cpu => {
            println!("# {} threads\ncase,n,peer,median_us", rayon::current_num_threads());
            for len in lengths(&[16, 20, 26]) {
                time_impel((&Par::new(), &Seq), CPU, len, &only)?;
                rust_peers::time(len, &only)?;
            }
        }
        Side::Vulkan => {
            let gpu = VulkanPar::new(0)?;
            println!("# {gpu:?}\ncase,n,peer,median_us");
            lengths(&[10, 16, 20, 24, 28])
                .into_iter()
                .try_for_each(|len| time_impel((&gpu, &Par::new()), VULKAN, len, &only))?;
        }
        Side::GpuPrograms => time_programs(&CudaPar::new(0)?, &Par::new(), &only)?,
        Side::CpuPrograms => time_programs(&Par::new(), &Seq, &only)?,
        Side::GpuCliffs => {
            let (gpu, par) =
                ((&CudaPar::new(0)?, cliffs::of_gpus()), (&Par::new(), cliffs::of_gpus()));
            time_cliffs(gpu, par, GPU, &lengths(&[26]), &only)?;
        }
        Side::CpuCliffs => {
            let (par, seq) = ((&Par::new(), cliffs::of_cpus()), (&Seq, cliffs::of_cpus()));
            time_cliffs(par, seq, CPU, &lengths(&[24]), &only)?;
        }
        Side::GpuAxis => {
            let (gpu, par) = ((&CudaPar::new(0)?, axis::all()), (&Par::new(), axis::all()));
            time_cliffs(gpu, par, GPU, &lengths(&[26]), &only)?;
        }
        Side::CpuAxis => {
            let (par, seq) = ((&Par::new(), axis::all()), (&Seq, axis::all()));
            time_cliffs(par, seq, CPU, &lengths(&[26]), &only)?;
            lengths(&[26]).into_iter().try_for_each(|len| axis::time_ndarray(len, &only))?;
        }
        Side::GpuMath => {
            let (gpu, par) = ((&CudaPar::new(0)?, math::all()), (&Par::new(), math::all()));
            time_cliffs(gpu, par, GPU, &lengths(&[26]), &only)?;
        }
        Side::CpuMath => {
            let (par, seq) = ((&Par::new(), math::all()), (&Seq, math::all()));
            time_cliffs(par, seq, CPU, &lengths(&[24]), &only)?;
            lengths(&[24]).into_iter().try_for_each(|len| math::time_std(len, &only))?;
        }
        Side::GpuSweep => sweep::time(&CudaPar::new(0)?, &lengths(&[24]), &only)?,
        Side::CpuSweep => sweep::time(&Par::new(), &lengths(&[22]), &only)?,
        Side::Transfers => {
            let gpu = CudaPar::new(0)?;
            println!("# {gpu:?}\ncase,n,peer,median_us");
            lengths(&[30]).into_iter().try_for_each(|len| transfers::time(&gpu, len, &only))?;
        }
        Side::Gpu | Side::FirstUse => {
            let (method, default) = if let Side::Gpu = side {
                (GPU, &[10, 16, 20, 24, 28][..])
            } else {
                (ONCE, &[26][..])
            };
            let gpu = CudaPar::new(0)?;
            println!("# {gpu:?}\ncase,n,peer,median_us");
            lengths(default)
                .into_iter()
                .try_for_each(|len| time_impel((&gpu, &Par::new()), method, len, &only))?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    run(Options::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
