// A scan in one launch, which reads and writes each item once: of the whole input, or of each of its
// segments. The file that includes this one defines `Segments`.

#include "block/tile.cuh"

// Writes the warp's rows out, with neighbouring lanes on neighbouring items.
INLINE void write_staged(Context& cx, const Tile& tile, const Segments& segments) {
  const u64 first = tile.warp_first();
  const bool is_whole = tile.warp_count() == WARP_ITEMS && segments.cover(first) && segments.cover(first + WARP_ITEMS - 1);
  if (is_whole && Output::has_runs<OUTPUT_RUN>(cx, first, WARP_ITEMS)) {
#pragma unroll 4
    for (int r = 0; r < ITEMS / OUTPUT_RUN; r++) {
      const int offset = (r * 32 + tile.lane) * OUTPUT_RUN;
      T run[OUTPUT_RUN];
      load_run(tile.staged(offset), run);
      Output::write_run(cx, first + offset, run);
    }
  } else {
#pragma unroll 8
    for (int offset = tile.lane; offset < tile.warp_count(); offset += 32) {
      T single[1];
      load_run(tile.staged(offset), single);
      if (segments.cover(first + offset)) Output::write(cx, first + offset, single[0]);
    }
  }
}

// Turns a group's inclusive prefixes into exclusive ones. A segment's seed is applied last.
INLINE void exclude(Context& cx, const Tile& tile, int g, const Node& before, Node (&prefixes)[GROUP]) {
#pragma unroll
  for (int k = GROUP - 1; k > 0; k--) prefixes[k] = prefixes[k - 1];
  prefixes[0] = before;
  if constexpr (SEGMENTED) {
    const T seed = read<Seed>(cx, 0);
    const u32 heads = tile.heads >> g * GROUP;
#pragma unroll
    for (int k = 0; k < GROUP; k++) {
      T& value = value_of(prefixes[k]);
      if (heads >> k & 1) value = seed;
      else if (should_combine(g * GROUP + k < tile.row_count())) value = combine(cx, seed, value);
    }
  }
}

KERNEL {
  Tile tile(cx);
  const Segments segments(tile);
  tile.up_sweep();
  __syncthreads();  // the first warp reads all the totals
  Prefix<Node> seed{{}, launch.seeded};
  value_of(seed.value) = read<Seed>(cx, 0);
  tile.link(true, seed);

  tile.down_sweep([&](int g, const Node& before, Node (&prefixes)[GROUP]) {
    if (launch.exclusive) exclude(cx, tile, g, before, prefixes);
    if constexpr (STAGED) tile.store_group(g, prefixes);
    else if (g < tile.row_count() && segments.cover(tile.row_first() + g)) Output::write(cx, tile.row_first() + g, value_of(prefixes[0]));
  });

  if constexpr (STAGED) {
    __syncwarp();  // a lane writes out parts of other lanes' rows
    write_staged(cx, tile, segments);
  }
}
