// Numbers things across the whole input, when each warp knows only how many it has itself.

#include "block/look_back.cuh"

struct Count {
  u64 value;
};

template <> constexpr bool COMMUTES<Count> = true;

INLINE Count combine(Context&, Count a, Count b) { return {a.value + b.value}; }

// Lives in shared memory. A barrier must come between each step and the next.
struct Counts {
  static constexpr int WARPS = THREADS / 32;

  int of_warp[WARPS];
  u64 before_tile;

  INLINE void post(int count) {
    if (lane_id() == 0) of_warp[threadIdx.x / 32] = count;
  }

  // The last warp does this, so the first is free for another look-back. A tile with other work to do
  // publishes first and links after that work; any other does both at once.
  INLINE void link(Context& cx, u32 tile, bool publishes, bool wants_count) {
    if (threadIdx.x / 32 != WARPS - 1) return;
    const Bounds<Count> bounds = look_back<Count>(cx, cx.launch.counts, tile, {u64(in_warps(WARPS))}, {}, publishes, wants_count);
    if (wants_count && lane_id() == 0) before_tile = bounds.before.value.value;
  }

  INLINE u64 before_warp() const { return before_tile + in_warps(threadIdx.x / 32); }

  INLINE int in_warps(int warps) const {
    int sum = 0;
#pragma unroll
    for (int w = 0; w < WARPS; w++) sum += w < warps ? of_warp[w] : 0;
    return sum;
  }
};
