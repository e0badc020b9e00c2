// A reduction of narrow items in one launch: a scan in which only the last tile waits for its prefix, and
// only the last item is written: to `Output`, or with RETURNS to the host.

#include "block/tile.cuh"

KERNEL {
  Tile tile(cx);
  tile.up_sweep();
  __syncthreads();  // the first warp reads all the totals
  tile.link(tile.is_last(), {read<Seed>(cx, 0), launch.seeded});
  if (!tile.is_last()) return;

  const int last = tile.count - 1 - int(threadIdx.x) * ITEMS;
  T total[1];
  tile.down_sweep([&](int g, const T&, const T (&prefixes)[GROUP]) { store_run(tile.staged_group(g), prefixes); });
  if (last < 0 || last >= ITEMS) return;
  load_run(tile.staged_group(0) + last * sizeof(T), total);
  if constexpr (RETURNS) *reinterpret_cast<T*>(launch.result) = total[0];
  else Output::write(cx, 0, total[0]);
  tell_host(launch);
}
