// What every thread carries: the call's arguments, and the means to report a fault.

#include "generated/constants.cuh"
#include "generated/types.cuh"

// The next two mirror structs in runtime/report.rs and runtime/launch.rs.
struct Report {
  u64 site, index, len, kernel;
};

struct Launch {
  u64 len;
  u64* totals;  // published by tiles for each other
  u64* counts;  // likewise
  u64* result;  // in host memory
  u32* zeroes;  // scratch that starts zeroed
  u32* ticket;  // zero between launches
  u32* faulted_epoch;
  Report* report;  // in host memory
  u64 kernel;      // by which the host knows this kernel
  u32 epoch;       // differs from zero, and from that of every launch since `totals` was cleared
  bool seeded, exclusive;
};

// A fault never traps, which would ruin the CUDA context, and never leaves the kernel, where other
// tiles may be waiting. The operator returns zeroes instead, and the kernel runs to its end.
struct Context {
  const Args& args;
  const Launch& launch;
  bool faulted = false;

  // Only the first is reported: later ones may be the doing of its zeroes.
  INLINE void fault(u64 site, u64 index = 0, u64 len = 0) {
    faulted = true;
    const bool is_first = atomicExch(launch.faulted_epoch, launch.epoch) != launch.epoch;
    // An earlier kernel's report may still be waiting for the host.
    if (is_first && *(volatile u64*)&launch.report->site == 0) *launch.report = {site, index, len, launch.kernel};
    __threadfence();
  }

  // Operators' loops ask this on each round, since those zeroes could keep one going for ever.
  INLINE bool must_leave_loop(u32& rounds) {
    if (!MAY_FAULT || ++rounds % 1024 != 0) return false;
    return faulted = *(volatile u32*)launch.faulted_epoch == launch.epoch;
  }
};

#define KERNEL                                                               \
  extern "C" __global__ void __launch_bounds__(THREADS, MIN_BLOCKS) kernel( \
      const __grid_constant__ Args args, const __grid_constant__ Launch launch)
