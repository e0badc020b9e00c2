#include "language/context.cuh"

// Blocks may start in any order. With tickets, a tile waits only for tiles that have started.
INLINE u32 claim_tile(const Launch& launch) {
  u32& tile = block_shared<u32>();
  if (launch.starts_whole) return blockIdx.x;
  // The last ticket wraps the counter to zero, ready for the next launch.
  if (threadIdx.x == 0) tile = atomicInc(launch.ticket, gridDim.x - 1);
  __syncthreads();
  return tile;
}
