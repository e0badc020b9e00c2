// Sorts a tile by one digit in shared memory, once each warp knows where its part of each bin starts.
//
// Votes find the lanes that share a bin, for two dozen instructions an item. An atomic addition ranks
// in one, and stably too if the GPU serves lanes in their order. Nothing promises that, so with
// BY_ATOMICS each item leaves a note of where it came from, and a tile that finds two notes out of
// order ranks again.
//
// Needs THREADS, ITEMS, BY_ATOMICS and KEY_MAY_WAVER.

constexpr int WARPS = THREADS / 32, TILE = THREADS * ITEMS;
static_assert(TILE <= 1 << 15);

struct Ranking {
  Staged<TILE> items;
  // An item's place in the unsorted tile, and above that the low bit of its bin. The first is padding.
  alignas(16) u16 origins[8 + BY_ATOMICS * TILE];
  // How many items each warp has for each bin, and then the slot for the next of them.
  u32 next[WARPS][BINS];
};

// Each warp takes a stretch, 32 items at a time.
INLINE int place_in_tile(int k) { return threadIdx.x / 32 * 32 * ITEMS + 32 * k + lane_id(); }

// A key that differs from the one counted must not lead out of bounds.
template <class Index> INLINE Index guarded(Index index, u64 len) { return KEY_MAY_WAVER ? lesser(index, Index(len - 1)) : index; }

INLINE void rank_among(u32 alike, Ranking& ranking, u32 bin, const T& item) {
  u32& next = ranking.next[threadIdx.x / 32][bin];
  const u32 slot = guarded(next + __popc(alike & ((1u << lane_id()) - 1)), TILE);
  __syncwarp();  // the last lane of each bin moves its slot on
  if (!(alike & ~1u << lane_id())) next = slot + 1;
  __syncwarp();
  ranking.items.set(slot, item);
}

INLINE void rank(Context& cx, Ranking& ranking, const T (&items)[ITEMS], int digit) {
#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    const u32 bin = digit_of(bits_of(cx, items[k]), digit);
    if constexpr (BY_ATOMICS) {
      const u32 slot = guarded(atomicAdd(&ranking.next[threadIdx.x / 32][bin], 1u), TILE);
      __syncwarp();  // only items of one round can be out of order
      ranking.items.set(slot, items[k]);
      ranking.origins[8 + slot] = (bin << 15) + place_in_tile(k);
    } else {
      rank_among(ALWAYS_SAFE ? lanes_with_byte(bin) : __match_any_sync(ALL_LANES, bin), ranking, bin, items[k]);
    }
  }
}

// Whether some item lies after one that came a few lanes later. Where bins meet, it errs very rarely, and safely.
INLINE bool finds_disorder(const Ranking& ranking) {
  u32 least_fall = ~0u;
#pragma unroll
  for (int first = 0; first < TILE; first += 8 * THREADS) {
    const int slot = first + 8 * threadIdx.x;
    if (slot >= TILE) break;
    u16 origins[8];
    load_run(reinterpret_cast<const u8*>(ranking.origins + 8 + slot), origins);
    if (slot > 0) least_fall = lesser<u32>(least_fall, ranking.origins[7 + slot] - origins[0]);
#pragma unroll
    for (int k = 1; k < 8; k++) least_fall = lesser<u32>(least_fall, origins[k - 1] - origins[k]);
  }
  return least_fall < 32;
}

// All the threads call it together. `item_at(place)` reads the tile afresh.
template <class ItemAt> INLINE void rank_again(Context& cx, Ranking& ranking, int digit, ItemAt item_at) {
  // Each warp's part of a bin starts where the part before it ended.
  const int bin = threadIdx.x;
  u32 start = bin > 0 && bin < BINS ? ranking.next[WARPS - 1][bin - 1] : 0;
  __syncthreads();  // the ends of the bins are read
  if (bin < BINS) {
#pragma unroll 1
    for (int warp = 0; warp < WARPS; warp++) {
      const u32 end = ranking.next[warp][bin];
      ranking.next[warp][bin] = start, start = end;
    }
  }
  __syncthreads();  // the starts are back
#pragma unroll 1
  for (int k = 0; k < ITEMS; k++) {
    const T item = item_at(place_in_tile(k));
    const u32 own_bin = digit_of(bits_of(cx, item), digit);
    rank_among(__match_any_sync(ALL_LANES, own_bin), ranking, own_bin, item);
  }
  __syncthreads();  // the tile is sorted
}
