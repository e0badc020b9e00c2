// Writes (segment, rank within it) at each position that the segments cover. A warp searches only the
// entries that lie in its chunk.  check_offsets.cu writes `Starts`.

#include "generated/arguments.cuh"
#include "views/search.cuh"
#include "warp/lanes.cuh"

KERNEL {
  const u64 chunk = (u64(blockIdx.x) * THREADS + threadIdx.x) / 32, first = chunk * 32 * ITEMS;
  if (first >= launch.len) return;
  const u64 begin = read<Starts>(cx, chunk), end = read<Starts>(cx, chunk + 1);

#pragma unroll 2
  for (u64 position = first + lane_id(); position < lesser(first + 32 * ITEMS, launch.len); position += 32) {
    const u64 passed = count_below<Offsets>(cx, position + 1, begin, end);
    if (passed > 0 && passed < args.*ENTRIES)
      Output::write(cx, position, Output::Item::of(passed - 1, position - read<Offsets>(cx, passed - 1)));
  }
}
