// A stable partition in one launch. `Input` is tuples of (keep, item), and the items go to `Yes` or `No`.
// Each warp sorts its chunk into shared memory as it reads, and copies the two sides out once the
// counts before it are known. Every earlier tile has been read by then, so `Yes` may be the input.

#include "generated/arguments.cuh"
#include "block/counts.cuh"
#include "block/ticket.cuh"
#include "views/stripes.cuh"

using T = Yes::Item;
constexpr int WARP_ITEMS = 32 * ITEMS, TILE = THREADS * ITEMS;

struct Shared {
  // Items too large for it are not STAGED: each thread then has one, which it keeps.
  alignas(16) u8 items[STAGED ? TILE * sizeof(T) : 1];
  Counts counts;
};

// Writes the items of a warp's side, from `first` on, as far as there is room. Each store of the
// warp fills whole lines.
template <class Side, int STRIDE> INLINE void write_side(Context& cx, const u8* staged, int count, u64 first, u64 capacity) {
  count = first < capacity ? lesser<u64>(count, capacity - first) : 0;
#pragma unroll 8
  for (int i = lane_id() - int(first % 32); i < count; i += 32) {
    if (i < 0) continue;
    T single[1];
    load_run(staged + i * STRIDE * int(sizeof(T)), single);
    Side::write(cx, first + i, single[0]);
  }
}

KERNEL {
  Shared& shared = block_shared<Shared>();
  const u32 tile = claim_tile(launch);
  const int warp = threadIdx.x / 32;
  const u64 first = u64(tile) * TILE + warp * WARP_ITEMS;
  const int count = first < launch.len ? lesser<u64>(launch.len - first, WARP_ITEMS) : 0;
  prefetch_tile<Input>(cx, u64(tile) * TILE, TILE, PREFETCH_TILES);

  // Kept items fill the chunk from its front, and the others from its back.
  u8* const front = shared.items + (STAGED ? warp * WARP_ITEMS * sizeof(T) : 0);
  u8* const back = front + (STAGED ? (WARP_ITEMS - 1) * sizeof(T) : 0);
  int kept = 0, own_rank = 0;
  Input::Item own;
  read_stripes<Input, 32, ITEMS, INPUT_RUN, BATCH>(cx, lane_id(), first, count, count == WARP_ITEMS, [&](int offset, const auto& run, bool is_real) {
    constexpr int RUN = sizeof run / sizeof run[0];
    int mine = 0;
#pragma unroll
    for (int k = 0; k < RUN; k++) mine += is_real && run[k].field0;
    const LaneSums sums = sum_over_lanes<RUN>(mine);
    int rank = kept + sums.before;
    kept += sums.total;
    if (!is_real) return;
    if constexpr (STAGED) {
#pragma unroll
      for (int k = 0; k < RUN; k++) {
        const T single[1] = {run[k].field1};
        const int at = run[k].field0 ? rank : WARP_ITEMS - 1 - (offset + k - rank);
        if (KEEPS_BOTH || run[k].field0) store_run(front + (KEEPS_BOTH ? at : rank) * sizeof(T), single);
        rank += run[k].field0;
      }
    } else {
      own = run[0];
      own_rank = rank;
    }
  });

  // Staging an item shows that its load is done. A kept one needs a fence before it may be written over.
  if (!STAGED) __threadfence();
  shared.counts.post(kept);
  __syncthreads();  // the tile has been read, and its counts posted
  shared.counts.link(cx, tile, true, true);
  __syncthreads();  // every warp reads the count before the tile
  const u64 before = shared.counts.before_warp(), yes_len = args.*YES_LEN, no_len = args.*NO_LEN;

  // Write each side out.
  if constexpr (STAGED) {
    write_side<Yes, 1>(cx, front, kept, before, yes_len);
    if (KEEPS_BOTH) write_side<No, -1>(cx, back, count - kept, first - before, no_len);
  } else if (lane_id() < count) {
    const u64 yes_at = before + own_rank, no_at = first + lane_id() - yes_at;
    if (own.field0 && yes_at < yes_len) Yes::write(cx, yes_at, own.field1);
    if (!own.field0 && no_at < no_len) No::write(cx, no_at, own.field1);
  }
  if (tile + 1 == gridDim.x && threadIdx.x + 1 == THREADS) *launch.result = before + kept;
}
