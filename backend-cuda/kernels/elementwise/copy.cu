// Copies `Input` to `Output`. With their fused operators, this is every element-wise algorithm.

#include "generated/arguments.cuh"
#include "views/stripes.cuh"

constexpr int TILE = THREADS * ITEMS;

KERNEL {
  // A short input is launched with a thread for each item.
  const int tile = ITEMS > 1 && u64(gridDim.x) * THREADS >= launch.len ? THREADS : TILE;
  const u64 first = u64(blockIdx.x) * tile;
  const int count = lesser<u64>(launch.len - first, tile);
  const bool in_runs = RUN > 1 && count == TILE && Input::has_runs<RUN>(cx, first, TILE) && Output::has_runs<RUN>(cx, first, TILE);

  read_stripes<Input, THREADS, ITEMS, RUN, ITEMS>(cx, threadIdx.x, first, count, in_runs, [&](int offset, const auto& run, bool is_real) {
    if (!is_real) return;
    if constexpr (sizeof run == sizeof run[0]) Output::write(cx, first + offset, run[0]);
    else Output::write_run(cx, first + offset, run);
  });
}
