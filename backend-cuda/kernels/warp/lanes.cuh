// What the lanes of a warp do together.

#include "language/hardware.cuh"

constexpr u32 ALL_LANES = ~0u;

INLINE int lane_id() { return threadIdx.x % 32; }

INLINE int clamp_to(int value, int most) { return value < 0 ? 0 : lesser(value, most); }

// A value in 32-bit pieces, which is how it passes between lanes and between tiles.
template <class V> constexpr int PIECES = (sizeof(V) + 3) / 4;

template <class V> INLINE u32 get_piece(const V& value, int p) {
  u32 piece = 0;
  const u8* bytes = reinterpret_cast<const u8*>(&value);
  if (4 * p + 4 <= int(sizeof(V))) memcpy(&piece, bytes + 4 * p, 4);
  else memcpy(&piece, bytes + 4 * p, sizeof(V) % 4);
  return piece;
}

template <class V> INLINE void set_piece(V& value, int p, u32 piece) {
  u8* bytes = reinterpret_cast<u8*>(&value);
  if (4 * p + 4 <= int(sizeof(V))) memcpy(bytes + 4 * p, &piece, 4);
  else memcpy(bytes + 4 * p, &piece, sizeof(V) % 4);
}

template <class V, class Step> INLINE void each_piece(Step step) {
  constexpr int UNROLLED = sizeof(V) <= MAX_REGISTER_BYTES ? PIECES<V> : 1;
#pragma unroll UNROLLED
  for (int p = 0; p < PIECES<V>; p++) step(p);
}

// The value that lane `source % 32` passes.
template <class V> INLINE V shuffle(const V& value, int source) {
  V received;
  each_piece<V>([&](int p) { set_piece(received, p, __shfl_sync(ALL_LANES, get_piece(value, p), source)); });
  return received;
}

struct LaneSums {
  int before, total;
};

// Sums a count of at most MOST over the lanes, with a vote for each of its bits.
template <int MOST> INLINE LaneSums sum_over_lanes(int count) {
  LaneSums sums{0, 0};
#pragma unroll
  for (int bit = 1; bit <= MOST; bit *= 2) {
    const u32 votes = __ballot_sync(ALL_LANES, count & bit);
    sums.before += bit * __popc(votes & ((1u << lane_id()) - 1));
    sums.total += bit * __popc(votes);
  }
  return sums;
}

// `partition_point`, which all the lanes call together. Each step takes a probe from each of them.
template <class Test> INLINE u64 warp_partition_point(u64 begin, u64 end, Test is_before) {
  while (begin < end) {
    const u64 step = (end - begin + 31) / 32, probe = begin + (lane_id() + 1) * step - 1;
    begin += __popc(__ballot_sync(ALL_LANES, probe < end && is_before(probe))) * step;
    end = lesser(end, begin + step - 1);
  }
  return begin;
}
