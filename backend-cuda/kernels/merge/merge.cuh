// Merges WAYS runs in one pass over memory. A tile loads its piece of each, and merges them in pairs.
// Each pair starts a row, for which a tile is a few rows short of ROWS.

#include "block/merge_path.cuh"
#include "block/merge_rows.cuh"
#include "merge/cuts.cuh"

// The tile takes from each run the positions from `begins` to `ends`.
INLINE void merge_pieces(Context& cx, const Runs& runs, const u64 (&begins)[WAYS], const u64 (&ends)[WAYS]) {
  Rows& rows = large_shared<Rows>();
  Run pieces[WAYS];
  // Where each piece starts among the tile's items, and what takes those to their positions.
  int offsets[WAYS], offset = 0, slot = 0;
  u64 shifts[WAYS];
#pragma unroll
  for (int run = 0; run < WAYS; run++) {
    const u64 begin = begins[run], end = ends[run];
    if (run % 2 == 0) slot = (slot + ITEMS - 1) / ITEMS * ITEMS;
    pieces[run] = {slot, int(end - begin)};
    offsets[run] = offset, shifts[run] = begin - offset;
    offset += pieces[run].len, slot += pieces[run].len;
  }

  // Load the pieces, each pair at the start of a row.
  const auto position_of = [&](int i) {
    u64 shift = shifts[0];
#pragma unroll
    for (int run = 1; run < WAYS; run++) shift = i >= offsets[run] ? shifts[run] : shift;
    return shift + i;
  };
  const auto slot_of = [&](int i) {
    int gaps = 0;
#pragma unroll
    for (int run = 2; run < WAYS; run += 2) gaps = i >= offsets[run] ? pieces[run].begin - offsets[run] : gaps;
    return i + gaps;
  };
  runs.load(rows, position_of, slot_of);

  // Merge them in pairs until one is left.
  T row[ITEMS] = {};
#pragma unroll 1
  for (int left = WAYS; left > 1; left /= 2) {
    Run own[2] = {pieces[0], pieces[1]};
#pragma unroll
    for (int pair = 0; pair < WAYS / 2; pair++) {
      const Run a = pieces[2 * pair], b = pieces[2 * pair + 1];
      if (2 * pair < left && row_start() >= a.begin) own[0] = a, own[1] = b;
      pieces[pair] = {a.begin, a.len + b.len};
    }
    merge_rows<false>(cx, rows, row, own[0], own[1]);
  }
  runs.store(rows);
}

// With cuts that cross, items would be lost. Both ways then leave the runs copied as they are.
INLINE void merge_by_table(Context& cx, const Runs& runs) {
  const bool is_broken = cuts_cross(cx);
  const u64 first = runs.start(0) + runs.before;
  u64 begins[WAYS], ends[WAYS];
#pragma unroll
  for (int run = 0; run < WAYS; run++) {
    begins[run] = cut_of(cx, blockIdx.x, run), ends[run] = end_of_piece(runs, blockIdx.x, run);
    if (is_broken) begins[run] = first, ends[run] = first + (run == 0 ? runs.count : 0);
  }
  if (!is_broken) prefetch_pieces(runs, blockIdx.x);
  merge_pieces(cx, runs, begins, ends);
}

// Two warps find the tile's cuts of its two runs, which spares a launch. It gives whether they do not cross.
INLINE bool merge_by_search(Context& cx, const Runs& runs) {
  Cut<u64> (&cuts)[2] = block_shared<Cut<u64>[2]>();
  if (const int warp = threadIdx.x / 32; warp < 2) {
    const TwoRuns<u64> both{runs.start(0), runs.start(1), runs.start(2)};
    const Cut<u64> cut = cut_stably<0>(cx, [&](u64 at) { return runs.item(at); }, both, runs.before + warp * runs.count);
    if (lane_id() == 0) cuts[warp] = cut;
  }
  __syncthreads();  // every thread reads both cuts
  if (cuts[1].first - cuts[0].first > runs.count) return false;
  merge_pieces(cx, runs, {cuts[0].first, cuts[0].second}, {cuts[1].first, cuts[1].second});
  return true;
}

KERNEL {
  const Runs runs(cx, blockIdx.x);
  if constexpr (!FINDS_CUTS) {
    if (!runs.is_idle) merge_by_table(cx, runs);
  } else {
    if (!runs.is_idle && !merge_by_search(cx, runs) && threadIdx.x == 0) raise_alarm(launch);
    end_with(launch, [&] {
      if (!has_alarm(launch)) return;
      for (u32 tile = 0; tile < gridDim.x; tile++) {
        const Runs others(cx, tile);
#pragma unroll 1
        for (int i = threadIdx.x; !others.is_idle && i < others.count; i += THREADS) others.copy(others.start(0) + others.before + i);
      }
    });
  }
}
