// For each tile of a merge, the position in each of its runs from which it takes items.
// The kernel includes merge/runs.cuh or sort/runs.cuh before this.

#include "generated/arguments.cuh"

INLINE u64& cut_of(Context& cx, u64 tile, int run) { return *Cuts::at(cx, (1 + tile) * WAYS + run); }

// Whether some tile's cuts passed the next one's.
INLINE u64& cuts_cross(Context& cx) { return *Cuts::at(cx, 0); }

INLINE bool is_last_tile(const Runs& runs) { return runs.start(0) + runs.before + runs.count == runs.start(WAYS); }

INLINE u64 end_of_piece(const Runs& runs, u64 tile, int run) {
  return is_last_tile(runs) ? runs.start(run + 1) : cut_of(runs.cx, tile + 1, run);
}

// Asks L2 for a later tile's pieces.
INLINE void prefetch_pieces(const Runs& runs, u64 tile) {
  const u64 later = tile + PREFETCH_TILES;
  if (PREFETCH_TILES == 0 || later + 1 >= gridDim.x) return;
#pragma unroll
  for (int run = 0; run < WAYS; run++) {
    const u64 begin = cut_of(runs.cx, later, run), len = cut_of(runs.cx, later + 1, run) - begin;
    if (len <= TILE) runs.prefetch(run, begin, len);
  }
}
