// The first pass of a merge sort, and for one tile's worth of items the only one.

#include "sort/runs.cuh"
#include "sort/sort_rows.cuh"

KERNEL {
  Rows& rows = large_shared<Rows>();
  const Runs runs(cx, blockIdx.x);
  load_tile(rows, runs.count, [&](int i) { return read<Data>(cx, runs.begin + i); }, [](int i) { return i; });
  sort_rows<false>(cx, rows, runs.count, 0, [&](int) { return Run{0, runs.count}; });
  runs.store(rows);
}
