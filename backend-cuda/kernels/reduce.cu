// A reduction in one launch: a scan in which only the last tile waits for its prefix, and only the
// last item is written. Needs all that tile.cuh needs.

KERNEL {
  Context cx{args, launch};
  Tile tile(cx, claim_tile(launch));
  tile.climb();
  tile.link(tile.is_last());
  if (!tile.is_last()) return;

  const int last = tile.count - 1 - int(threadIdx.x) * ITEMS;
  T total{};
  tile.descend([&](int g, const T&, const T (&prefixes)[GROUP]) {
#pragma unroll
    for (int k = 0; k < GROUP; k++)
      if (g * GROUP + k == last) total = prefixes[k];
  });
  if (0 <= last && last < ITEMS) Output::write(cx, 0, total);
}
