// Counts each chunk's moves to each place, for a scan to make the `Starts` of chunks.cuh from.
#include "scatter/fold.cuh"

KERNEL {
  const u64 first = blockIdx.x * args.*CHUNK_LEN, end = lesser(first + args.*CHUNK_LEN, launch.len);
  fold_tiles<true>(cx, first, end, TILE, [&](u64 place, u32 count) { Starts::write(cx, place * gridDim.x + blockIdx.x, count); });
  if (blockIdx.x == 0 && threadIdx.x < 2) Starts::write(cx, args.*PLACES * gridDim.x + threadIdx.x, 0);
}
