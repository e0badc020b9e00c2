// Finds the cuts of a merge, with a thread for each tile.

#include "block/merge_path.cuh"
#include "merge/cuts.cuh"
#include "warp/lanes.cuh"

// A binary search of all the runs at once. If the items before their midpoints are too few, the
// least midpoint is among those wanted, and otherwise the greatest is not. So each step halves one
// range for one load, and the cuts add up whatever the comparator says.
INLINE void cut_many(Context& cx, const Runs& runs, u64 (&low)[WAYS]) {
  u64 high[WAYS];
  T middle[WAYS] = {};
#pragma unroll
  for (int run = 0; run < WAYS; run++) {
    low[run] = runs.start(run);
    high[run] = runs.is_idle ? low[run] : lesser(low[run] + runs.before, runs.start(run + 1));
    if (low[run] < high[run]) middle[run] = runs.item((low[run] + high[run]) / 2);
  }

  for (;;) {
    u64 taken = 0;
#pragma unroll
    for (int run = 0; run < WAYS; run++) taken += (low[run] + high[run]) / 2 - runs.start(run);
    const bool is_short = taken < runs.before;

    int chosen = -1;
    u64 from = 0, to = 0;
    T extreme = {};
#pragma unroll
    for (int run = 0; run < WAYS; run++)
      if (low[run] < high[run] && (chosen < 0 || precedes(cx, middle[run], extreme) == is_short))
        chosen = run, from = low[run], to = high[run], extreme = middle[run];
    if (chosen < 0) break;

    if (is_short) from = (from + to) / 2 + 1;
    else to = (from + to) / 2;
    if (from < to) extreme = runs.item((from + to) / 2);
#pragma unroll
    for (int run = 0; run < WAYS; run++)
      if (run == chosen) low[run] = from, high[run] = to, middle[run] = extreme;
  }
}

// Two runs take half the steps.
INLINE void cut_two(Context& cx, const Runs& runs, u64 (&cuts)[WAYS]) {
  const auto item_at = [&](u64 at) { return runs.item(at); };
  const TwoRuns<u64> both{runs.start(0), runs.start(1), runs.start(2)};
  Cut<u64> cut = cut_stably<TILE>(cx, item_at, both, runs.is_idle ? 0 : runs.before);
  if (KEEPS_PAIRS) cut = keeping_pairs(cx, item_at, both, cut);
  cuts[0] = cut.first, cuts[1] = cut.second;
}

KERNEL {
  // The last lane of each warp repeats the first of the next, for its neighbour to compare with.
  const u64 wanted = (u64(blockIdx.x) * THREADS + threadIdx.x) / 32 * 31 + lane_id(), tile = lesser(wanted, args.*TILES - 1);
  const Runs runs(cx, tile);

  u64 cuts[WAYS];
  if constexpr (WAYS == 2) cut_two(cx, runs, cuts);
  else cut_many(cx, runs, cuts);

  const bool is_own = lane_id() < 31 && wanted == tile && !runs.is_idle;
  // After a fault, the two searches for one tile may differ.
  bool is_broken = cx.faulted;
#pragma unroll
  for (int run = 0; run < WAYS; run++) {
    const u64 next = shuffle(cuts[run], lane_id() + 1);
    is_broken |= is_own && !is_last_tile(runs) && next < cuts[run];
    if (is_own) cut_of(cx, tile, run) = cuts[run];
  }
  if (is_broken) raise_alarm(launch);
  end_with(launch, [&] {
    if (threadIdx.x == 0) cuts_cross(cx) = has_alarm(launch);
  });
}
