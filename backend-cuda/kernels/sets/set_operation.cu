// A set operation in one pass. Each thread walks its row of the two runs, and the tiles look back for
// how many items were kept before them.
//
// The cuts keep pairs together. KEPT is from `SetOperation::kept_bits`.

#include "merge/runs.cuh"
#include "merge/cuts.cuh"
#include "block/counts.cuh"
#include "block/merge_path.cuh"
#include "block/ticket.cuh"

struct Shared {
  Rows rows;
  Counts counts;
};

// Fills `row` with the item of each step, and gives a bit for each that is kept. A step takes one
// item, or two that match, so a row may be done early.
INLINE u32 walk_row(Context& cx, const Rows& rows, TwoRuns<int> slots, T (&row)[ITEMS]) {
  if (row_start() >= slots.end) return 0;
  const auto item_at = [&](int slot) { return rows.items.get(slot); };
  const Cut<int> cut = keeping_pairs(cx, item_at, slots, cut_stably<1>(cx, item_at, slots, row_start()));
  const int end_sum = slots.seam + lesser(row_start() + ITEMS, slots.end);
  const u32 kept_bits = cx.args.*KEPT;

  int a = cut.first, b = cut.second;
  T from_first = item_at(a), from_second = item_at(b);
  u32 kept = 0;
#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    const bool is_real = a + b < end_sum, has_first = a < slots.seam, has_second = b < slots.end;
    const bool compares = ALWAYS_SAFE | is_real & has_first & has_second;
    const bool first_leads = precedes_if(compares, cx, from_first, from_second) & has_first | !has_second;
    const bool second_leads = (precedes_if(compares, cx, from_second, from_first) | !has_first) & !first_leads;
    row[k] = second_leads ? from_second : from_first;
    const u32 kind = first_leads ? 2 : second_leads ? 4 : 1;
    if (is_real & ((kept_bits & kind) != 0)) kept |= 1u << k;
    if (k + 1 == ITEMS) break;
    if (!second_leads) from_first = item_at(++a);
    if (!first_leads) from_second = item_at(++b);
  }
  return kept;
}

KERNEL {
  Shared& shared = large_shared<Shared>();
  Rows& rows = shared.rows;
  const u32 tile = claim_tile(launch);
  const Runs runs(cx, tile);
  if (cuts_cross(cx)) {
    if (is_last_tile(runs) && threadIdx.x == 0) *launch.result = BROKEN_ORDER;
    return;
  }

  // Load the tile's piece of each run.
  const u64 first = cut_of(cx, tile, 0), second = cut_of(cx, tile, 1);
  const int seam = end_of_piece(runs, tile, 0) - first, count = seam + (end_of_piece(runs, tile, 1) - second);
  const auto item_at = [&](int i) { return runs.item(i < seam ? first + i : second + (i - seam)); };
  prefetch_pieces(runs, tile);
  if (count > TILE && threadIdx.x == 0) rows.items.set(TILE, item_at(TILE));
  if (count > 0) load_tile(rows, count, item_at, [](int i) { return i; });

  // Walk the rows, and close up what they keep while the tile looks back.
  T row[ITEMS] = {};
  const u32 kept = walk_row(cx, rows, {0, seam, count}, row);
  const LaneSums sums = sum_over_lanes<ITEMS>(__popc(kept));
  shared.counts.post(sums.total);
  __syncthreads();  // the rows are walked, and their counts posted
  shared.counts.link(cx, tile, true, false);
  int slot = shared.counts.in_warps(threadIdx.x / 32) + sums.before;
#pragma unroll
  for (int k = 0; k < ITEMS; k++)
    if (kept >> k & 1) rows.items.set(slot++, row[k]);
  shared.counts.link(cx, tile, false, true);
  __syncthreads();  // the kept items have closed up, and their place is known

  const u64 before = shared.counts.before_tile, capacity = args.*OUTPUT_LEN;
  const int total = shared.counts.in_warps(Counts::WARPS);
  store_tile<Output>(cx, rows, before, before < capacity ? lesser<u64>(total, capacity - before) : 0);
  if (is_last_tile(runs) && threadIdx.x == 0) *launch.result = before + total;
}
