// What every thread carries: the call's arguments, and the means to report a fault.

#include "language/hardware.cuh"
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
  u32* ticket;  // zero between launches, as is the count of finished blocks after it; then the epoch of an alarm
  u32* faulted_epoch;
  Report* report;  // in host memory
  u32* is_done;    // in host memory, or null if the host is not watching
  u64 kernel;      // by which the host knows this kernel
  u32 epoch;       // differs from zero, and from that of every launch since `totals` was cleared
  bool seeded, exclusive;
  bool starts_whole;  // the GPU has room for all its blocks at once
};

// A fault never traps, which would ruin the CUDA context, and never leaves the kernel, where other
// tiles may be waiting. The operator returns zeroes instead, and the kernel runs to its end.
//
// A function that is not inlined gets a copy. If it could change the kernel's own, `args` would be a choice of
// addresses after each call, and NVRTC 12.1 to 13.2 crash on some dozens of those.
struct Context {
  const Args& args;
  const Launch& launch;
  bool& faulted;

  // Only the first is reported: later ones may be the doing of its zeroes.
  INLINE void fault(u64 site, u64 index = 0, u64 len = 0) {
    faulted = true;
    const bool is_first = atomicExch(launch.faulted_epoch, launch.epoch) != launch.epoch;
    // An earlier kernel's report may still be waiting for the host.
    if (is_first && *(volatile u64*)&launch.report->site == 0) *launch.report = {site, index, len, launch.kernel};
    __threadfence();
  }

  // Operators' loops ask this on each round, since those zeroes could keep one going for ever. So could
  // an earlier kernel's, whose report is far slower to read.
  INLINE bool must_leave_loop(u32& rounds) {
    if (!MAY_UNWIND || ++rounds % 1024 != 0) return false;
    if (rounds % (1 << 20) == 0 && *(volatile u64*)&launch.report->site != 0) *(volatile u32*)launch.faulted_epoch = launch.epoch;
    return faulted = *(volatile u32*)launch.faulted_epoch == launch.epoch;
  }
};

// For the loops of codegen/ahead.rs. `way_out` keeps the last number that it was given while `live`.
INLINE void leave_if(bool condition, u32 number, bool& live, u32& way_out) {
  way_out = live ? number : way_out;
  live &= !condition;
}

// The host sees this word sooner than the driver would tell it of the kernel's end. One thread calls it,
// after all the kernel's writes. With TELLS_HOST, that is left to the kernel.
INLINE void tell_host(const Launch& launch) {
  if (!launch.is_done) return;
  __threadfence_system();
  *(volatile u32*)launch.is_done = 1;
}

// Every thread calls it, once. It holds for the first thread of the block that finishes last.
INLINE bool is_last_thread(const Launch& launch) {
  __syncthreads();  // the block has done all its writes
  if (threadIdx.x != 0 || gridDim.x == 1) return threadIdx.x == 0;
  __threadfence();
  return atomicInc(launch.ticket + 1, gridDim.x - 1) == gridDim.x - 1;
}

// Ends a kernel that TELLS_HOST. The block that finishes last runs `conclude`, and sees what all have written.
template <class Conclude> INLINE void end_with(const Launch& launch, Conclude conclude) {
  const bool is_last = is_last_thread(launch);
  if (is_last && gridDim.x > 1) __threadfence();
  if (!__syncthreads_or(is_last)) return;
  conclude();
  __syncthreads();  // the block has done all its writes
  if (is_last) tell_host(launch);
}

// What any block may tell `conclude`.
INLINE void raise_alarm(const Launch& launch) { *(volatile u32*)(launch.ticket + 2) = launch.epoch; }
INLINE bool has_alarm(const Launch& launch) { return *(volatile u32*)(launch.ticket + 2) == launch.epoch; }

#define KERNEL INLINE void kernel_body(Context& cx, const Args& args, const Launch& launch)
KERNEL;

extern "C" __global__ void __launch_bounds__(THREADS, MIN_BLOCKS) kernel(const __grid_constant__ Args args, const __grid_constant__ Launch launch) {
  follow_previous_kernel();
  bool faulted = false;
  Context cx{args, launch, faulted};
  kernel_body(cx, args, launch);
  if (!TELLS_HOST && launch.is_done && is_last_thread(launch)) tell_host(launch);
}
