// Sorts a tile by one digit in shared memory, once each warp knows where its part of each bin starts.
//
// Votes find the lanes that share a bin. An atomic addition for each item would be no faster, is not
// promised to be stable, and takes half as long again when keys repeat.

#include "sort/digits.cuh"
#include "warp/lanes.cuh"

constexpr int WARPS = THREADS / 32, TILE = THREADS * ITEMS;

struct Ranking {
  Staged<TILE> items;
  // How many items each warp has for each bin, and then the slot for the next of them.
  u32 next[WARPS][BINS];
};

// Each warp takes a chunk, 32 items at a time.
INLINE int place_in_tile(int k) { return threadIdx.x / 32 * 32 * ITEMS + 32 * k + lane_id(); }

// A key that differs from the one counted must not lead out of bounds.
template <class Index> INLINE Index guarded(Index index, u64 len) { return KEY_MAY_WAVER ? lesser(index, Index(len - 1)) : index; }

INLINE void rank(Context& cx, Ranking& ranking, const T (&items)[ITEMS], int digit) {
#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    const u32 bin = digit_of(bits_of(cx, items[k]), digit);
    const u32 alike = ALWAYS_SAFE ? lanes_with_byte(bin) : __match_any_sync(ALL_LANES, bin);
    u32& next = ranking.next[threadIdx.x / 32][bin];
    const u32 slot = guarded(next + __popc(alike & ((1u << lane_id()) - 1)), TILE);
    __syncwarp();  // the last lane of each bin moves its slot on
    if (!(alike & ~1u << lane_id())) next = slot + 1;
    __syncwarp();
    ranking.items.set(slot, items[k]);
  }
}
