// The combining order above the tiles, in the same launch as the tiles themselves.
//
// As in Merrill and Garland's decoupled look-back, a tile publishes its total and reads those
// before it. Unlike there, totals are published at levels of 32 and prefixes never are: entry i of
// level k covers tiles [i * 32^k, (i + 1) * 32^k). A tile reads at most 31 entries a level, all at
// once, so no chain of waits runs from tile to tile, and the grouping does not depend on timing.

// Each piece of a total shares a word with the launch's epoch. A word is stored whole, so a reader
// needs no fence to trust it, and the table needs no clearing between launches.
struct Entry {
  u64 word[PIECES];

  INLINE void publish(const T& total, u32 epoch) {
#pragma unroll PIECES_UNROLLED
    for (int p = 0; p < PIECES; p++) store_relaxed(word + p, u64(epoch) << 32 | get_piece(total, p));
  }

  INLINE bool try_read(T& total, u32 epoch) const {
    bool ready = true;
#pragma unroll PIECES_UNROLLED
    for (int p = 0; p < PIECES; p++) {
      const u64 seen = load_relaxed(word + p);
      set_piece(total, p, u32(seen));
      ready &= u32(seen >> 32) == epoch;
    }
    return ready;
  }
};

// Blocks may start in any order. With tickets, a tile waits only for tiles that have started.
INLINE u32 claim_tile(const Launch& launch) {
  u32& tile = block_shared<u32>();
  if (gridDim.x == 1) return 0;
  // The last ticket wraps the counter to zero, ready for the next launch.
  if (threadIdx.x == 0) tile = atomicInc(launch.ticket, gridDim.x - 1);
  __syncthreads();
  return tile;
}

// The prefixes before a tile and, if it is full, after it.
struct Bounds {
  Prefix before;
  T after;
};

// Run by one warp. Publishes the tile's total and every higher one that the tile completes. The
// result means nothing unless `wants_bounds`.
INLINE Bounds look_back(Context& cx, u32 tile, T total, bool is_full, bool wants_bounds) {
  const int lane = lane_id();
  const u32 epoch = cx.launch.epoch;
  Entry* level = reinterpret_cast<Entry*>(cx.launch.totals);
  u32 entries = gridDim.x;

  // `total` grows into that of the largest aligned block that ends with this tile.
  bool completes_entry = is_full;
  // In lane b, the total of the 2^b tiles that bit b of the tile's number stands for.
  T earlier = total;

#pragma unroll 1
  for (u32 own = tile, low_bit = 0; own > 0 || completes_entry; own /= 32, low_bit += 5) {
    const int digit = own % 32;
    const bool completes_next = completes_entry && digit == 31;
    if (completes_entry && !completes_next && own + 1 < entries && lane == 0) level[own].publish(total, epoch);
    if (!wants_bounds && !completes_next) return {{total, false}, total};

    T node = total;
    if (lane < digit)
      while (!level[own - digit + lane].try_read(node, epoch)) __nanosleep(100);
    warp_sweep_up<32>(cx, node, digit + completes_entry);

    const u32 bit = lane - low_bit;
    const T block = shuffle(node, bit < 5 ? (digit >> bit << bit) - 1 : 0);
    if (bit < 5) earlier = block;
    if (completes_entry) total = shuffle(node, digit);
    completes_entry = completes_next;
    level += entries;
    entries = (entries + 31) / 32;
  }

  // Fold the blocks from the largest down. Those of the trailing one bits are in `total` already.
  Prefix before{read<Seed>(cx, 0), cx.launch.seeded}, before_total = before;
#pragma unroll 1
  for (u32 bits = tile; bits > 0;) {
    const int bit = 31 - __clz(bits);
    bits ^= 1u << bit;
    before = {before.then(cx, shuffle(earlier, bit)), true};
    if ((tile + 1) >> bit & 1) before_total = before;
  }
  return {before, is_full ? before_total.then(cx, total) : total};
}
