// Folds each of the tallies that tallies.cuh describes into its place.

#include "scatter/tallies.cuh"

KERNEL {
  const u32* const tallies = Tallies::at(cx, 0);
  const u64* const places = reinterpret_cast<const u64*>(tallies + launch.len);
#pragma unroll
  for (int item = 0; item < ITEMS; item++) {
    const u64 slot = (u64(blockIdx.x) * ITEMS + item) * THREADS + threadIdx.x;
    if (slot >= launch.len || tallies[slot] == 0) continue;
    T* const place = Data::at(cx, launch.len == args.*PLACES ? slot : places[slot] - 1);
    *place = wrap<T>(fold(*place, wrap<T>(tallies[slot] ^ IDENTITY)));
  }
}
