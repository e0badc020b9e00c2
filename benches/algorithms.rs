//! Criterion benchmarks of every workload on every backend that works here.

mod workloads;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use impel::prelude::*;
use impel_cuda::CudaPar;
use workloads::{Steps, Timer};

fn measure<P: ExecutionPolicy>(criterion: &mut Criterion, exec: &P) {
    for (name, workload) in workloads::all::<P>() {
        let mut group = criterion.benchmark_group(name);
        for len in [1 << 12, 1 << 24] {
            group.throughput(Throughput::Elements(len as u64));
            group.bench_function(BenchmarkId::new(exec.name(), len), |bencher| {
                let mut time = |steps: Steps| {
                    bencher.iter_custom(|times| {
                        (0..times)
                            .map(|_| workloads::time_once(steps).expect("the call failed"))
                            .sum()
                    });
                    Ok(())
                };
                workload(exec, len, Timer(&mut time)).expect("the workload failed");
            });
        }
    }
}

fn every_backend(criterion: &mut Criterion) {
    measure(criterion, &Seq);
    measure(criterion, &Par::new());
    match CudaPar::new(0) {
        Ok(gpu) => measure(criterion, &gpu),
        Err(reason) => eprintln!("skipping cuda: {reason}"),
    }
}

/// The same calls with a plain closure and with `op!`, on items that fit in the cache.
fn operator_cost(criterion: &mut Criterion) {
    let (x, mut y, k) = (
        Vec::from_iter((0..4096).map(workloads::data::unit)),
        vec![0.0; 4096],
        std::hint::black_box(0.3f32),
    );
    let mut group = criterion.benchmark_group("operator_cost");
    group.bench_function("transform/closure", |bencher| {
        bencher.iter(|| Seq.transform(&x, &mut y, move |x: f32| k * x + x.sqrt()))
    });
    group.bench_function("transform/op", |bencher| {
        bencher.iter(|| Seq.transform(&x, &mut y, op!(|x| k * x + x.sqrt())))
    });
    group.bench_function("scan/closure", |bencher| {
        bencher.iter(|| Seq.inclusive_scan(&x, &mut y, |a: f32, b: f32| a + b))
    });
    group.bench_function("scan/op", |bencher| {
        bencher.iter(|| Seq.inclusive_scan(&x, &mut y, op!(|a, b| a + b)))
    });
}

criterion_group!(benches, every_backend, operator_cost);
criterion_main!(benches);
