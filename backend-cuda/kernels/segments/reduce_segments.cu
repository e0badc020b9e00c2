// Reduces each segment that has items, by a segmented scan that stays in shared memory. Unlike
// fold_segments.cu, it runs the operator only within segments, and takes items of any size.

#include "block/totals.cuh"
#include "segments/offsets.cuh"

KERNEL {
  Tile tile(cx);
  const Segments segments(tile);
  tile.up_sweep();
  __syncthreads();  // the first warp reads all the totals
  tile.link(true);
  if (segments.end <= segments.begin) return;

  Totals totals(tile);
  totals.down_sweep();
  segments.each_entry([&](u64 entry, int offset, bool is_real) {
    const T total = totals.before(offset);
    if (is_real && entry > 0 && read<Offsets>(cx, entry - 1) < tile.warp_first() + offset)
      Output::write(cx, entry - 1, Prefix<T>{read<Seed>(cx, 0), launch.seeded}.then(cx, total));
  });
}
