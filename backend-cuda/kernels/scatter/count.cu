// A whole histogram in one launch. `Input` has a move of one to each key, and `Bins` each key's bin. The
// counts gather in the launch's zeroes, which the last block moves to `Output`.
#include "scatter/fold.cuh"

KERNEL {
  const u64 bins = args.*OUTPUT_LEN;
  fold_in_turn<false>(cx, [&](u64 key, u32 count) {
    if (count == 0) return;
    const u64 bin = read<Bins>(cx, key);
    if (bin < bins) atomicAdd(launch.zeroes + bin, count);
  });
  end_with(launch, [&] {
#pragma unroll 4
    for (u32 bin = threadIdx.x; bin < bins; bin += THREADS) Output::write(cx, bin, atomicExch(launch.zeroes + bin, 0u));
  });
}
