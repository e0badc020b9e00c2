//! Criterion benchmarks of every workload on every backend that works here.

mod workloads;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use impel::prelude::*;
use impel_cuda::CudaPar;

fn measure<P: ExecutionPolicy>(criterion: &mut Criterion, exec: &P) {
    for (name, workload) in workloads::all::<P>() {
        let mut group = criterion.benchmark_group(name);
        for len in [1 << 12, 1 << 24] {
            group.throughput(Throughput::Elements(len as u64));
            group.bench_function(BenchmarkId::new(exec.name(), len), |bencher| {
                let mut time = |call: &mut dyn FnMut() -> impel::Result<()>| {
                    call().map(|()| bencher.iter(|| call().expect("the call failed")))
                };
                workload(exec, len, &mut time).expect("the workload failed");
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

criterion_group!(benches, every_backend);
criterion_main!(benches);
