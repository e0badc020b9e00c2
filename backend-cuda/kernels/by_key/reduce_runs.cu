// Writes the first key and the total of each run, in one launch. A tile looks back for the open
// run's total, sweeps down, and only then for the number of runs before it, which takes longer to come.

#include "block/counts.cuh"
#include "block/totals.cuh"

// The position of the set bit that has `rank` others below it.
INLINE int nth_bit(u64 bits, int rank) {
  int at = 0;
#pragma unroll
  for (int width = ITEMS / 2; width >= 1; width /= 2) {
    const int below = __popc(u32(bits) & u32(low_bits(width)));
    if (rank >= below) rank -= below, at += width, bits >>= width;
  }
  return at;
}

// Where a warp's head of this rank lies in its chunk, or past the last, where the chunk ends.
// All the lanes call it together.
INLINE int head_offset(const Tile& tile, LaneSums heads, int rank) {
  int row = 0;
#pragma unroll
  for (int step = 16; step >= 1; step /= 2)
    if (shuffle(heads.before, row + step) <= rank) row += step;
  const int in_row = nth_bit(shuffle(tile.heads, row), rank - shuffle(heads.before, row));
  return rank < heads.total ? row * ITEMS + in_row : tile.warp_count();
}

struct Head {
  int offset;
  Keys::Raw key;

  INLINE void find(const Tile& tile, LaneSums heads, int rank) {
    offset = head_offset(tile, heads, rank);
    if (rank < heads.total) key = Keys::fetch(tile.cx, tile.warp_first() + offset);
  }
};

// The first keys are fetched again before the tile waits, while they are still in cache.
constexpr int EARLY_ROUNDS = sizeof(Head) <= 24 ? 2 : 0;

KERNEL {
  Counts& counts = block_shared<Counts>();
  Tile tile(cx);
  tile.up_sweep();
  const LaneSums heads = sum_over_lanes<ITEMS>(__popcll(tile.heads));
  counts.post(heads.total);
  Head early[2] = {};
#pragma unroll
  for (int round = 0; round < EARLY_ROUNDS; round++)
    if (32 * round <= heads.total) early[round].find(tile, heads, 32 * round + tile.lane);
  __syncthreads();  // the first warp reads all the totals, and the last all the counts
  counts.link(cx, tile.index, true, false);
  tile.link(true);

  // Each head starts one run and ends another, and the end of the input ends the last.
  const bool has_end = tile.warp_count() > 0 && tile.warp_first() + tile.warp_count() == launch.len;
  const int boundaries = heads.total + has_end;
  Totals totals(tile);
  if (boundaries > 0) totals.down_sweep();
  counts.link(cx, tile.index, false, true);
  __syncthreads();  // every warp reads the count before the tile
  const u64 before = counts.before_warp();
  if (has_end && tile.lane == 0) *launch.result = before + heads.total;

  // Neighbouring lanes take neighbouring heads, whichever rows those are in.
  const auto write = [&](const Head& head, int rank) {
    const u64 run = before + rank;
    const T total = totals.before(head.offset);
    if (rank < heads.total && run < args.*KEYS_LEN) OutKeys::write(cx, run, Keys::finish(cx, head.key));
    if (rank < boundaries && run > 0 && run - 1 < args.*TOTALS_LEN) Output::write(cx, run - 1, total);
  };
#pragma unroll
  for (int round = 0; round < EARLY_ROUNDS; round++)
    if (32 * round < boundaries) write(early[round], 32 * round + tile.lane);
#pragma unroll 1
  for (int done = 32 * EARLY_ROUNDS; done < boundaries; done += 32) {
    Head head;
    head.find(tile, heads, done + tile.lane);
    write(head, done + tile.lane);
  }
}
