// Sorts as many rows of WIDTH items as fit in a tile, and writes the first KEPT of each.
#include "sort/sort_rows.cuh"

KERNEL {
  Rows& rows = large_shared<Rows>();
  const u32 width = args.*WIDTH, kept = args.*KEPT, lines = TILE / width;
  const u64 first_line = u64(blockIdx.x) * lines, first = first_line * width;
  const int count = lesser<u64>(launch.len - first, lines * width);
  load_tile(rows, count, [&](int i) { return read<Input>(cx, first + i); }, [](int i) { return i; });

  u32 heads = 0;
  for (u32 k = width - 1 - (row_start() + width - 1) % width; k < ITEMS; k += width) heads |= 1u << k;
  sort_rows<true>(cx, rows, count, heads, [&](int row) { return Run{int(row * ITEMS / width * width), int(width)}; });

  if (kept == width) return store_tile<Output>(cx, rows, first, count);
#pragma unroll 1
  for (u32 i = threadIdx.x; i < count / width * kept; i += THREADS) Output::write(cx, first_line * kept + i, rows.items.get(i / kept * width + i % kept));
}
