// Writes the first key and the total of each run, in one launch. The tiles look back for the open
// run's total and for the number of runs at the same time.
// Needs `Keys`, `OutKeys`, KEYS_LEN, TOTALS_LEN, and all that tile.cuh needs.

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

KERNEL {
  Context cx{args, launch};
  Counts& counts = block_shared<Counts>();
  Tile tile(cx);
  tile.climb();
  const LaneSums heads = sum_over_lanes<ITEMS>(__popcll(tile.heads));
  counts.post(heads.total);
  __syncthreads();  // the first warp reads all the totals, and the last all the counts
  counts.link(cx, tile.index);
  tile.link(true);

  // Each head starts one run and ends another, and the end of the input ends the last.
  const bool has_end = tile.warp_count() > 0 && tile.warp_first() + tile.warp_count() == launch.len;
  const u64 before = counts.before_warp();
  if (has_end && tile.lane == 0) *launch.result = before + heads.total;
  if (heads.total + has_end == 0) return;

  // Neighbouring lanes take neighbouring heads, whichever rows those are in.
  const Totals totals(tile);
#pragma unroll 1
  for (int done = 0; done < heads.total + has_end; done += 32) {
    const int rank = done + tile.lane;
    int row = 0;
#pragma unroll
    for (int step = 16; step >= 1; step /= 2)
      if (shuffle(heads.before, row + step) <= rank) row += step;
    const int in_row = nth_bit(shuffle(tile.heads, row), rank - shuffle(heads.before, row));
    const int offset = rank < heads.total ? row * ITEMS + in_row : tile.warp_count();

    const u64 run = before + rank;
    const T total = totals.before(offset);
    if (rank < heads.total && run < args.*KEYS_LEN) OutKeys::write(cx, run, read<Keys>(cx, tile.warp_first() + offset));
    if (rank < heads.total + has_end && run > 0 && run - 1 < args.*TOTALS_LEN) Output::write(cx, run - 1, total);
  }
}
