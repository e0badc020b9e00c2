// A scan in one launch, which reads and writes each item once. Needs OUTPUT_RUN, and all that
// tile.cuh needs.

// Writes the warp's rows out, with neighbouring lanes on neighbouring items.
INLINE void write_staged(Context& cx, const Tile& tile) {
  const u64 first = tile.warp_first();
  if (tile.warp_count() == WARP_ITEMS && Output::has_runs<OUTPUT_RUN>(cx, first, WARP_ITEMS)) {
#pragma unroll 4
    for (int r = 0; r < ITEMS / OUTPUT_RUN; r++) {
      const int offset = (r * 32 + tile.lane) * OUTPUT_RUN;
      T run[OUTPUT_RUN];
      load_run(tile.staged(offset), run);
      Output::write_run(cx, first + offset, run);
    }
  } else {
#pragma unroll 1
    for (int offset = tile.lane; offset < tile.warp_count(); offset += 32) {
      T single[1];
      load_run(tile.staged(offset), single);
      Output::write(cx, first + offset, single[0]);
    }
  }
}

KERNEL {
  Context cx{args, launch};
  Tile tile(cx);
  tile.climb();
  tile.link(true);

  tile.descend([&](int g, const T& before, T (&prefixes)[GROUP]) {
    if (launch.exclusive) {
#pragma unroll
      for (int k = GROUP - 1; k > 0; k--) prefixes[k] = prefixes[k - 1];
      prefixes[0] = before;
    }
    if constexpr (STAGED) store_run(tile.staged_group(g), prefixes);
    else if (g < tile.row_count()) Output::write(cx, tile.first + threadIdx.x * ITEMS + g, prefixes[0]);
  });

  if constexpr (STAGED) {
    __syncwarp();  // a lane writes out parts of other lanes' rows
    write_staged(cx, tile);
  }
}
