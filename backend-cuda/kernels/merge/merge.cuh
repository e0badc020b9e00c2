// Merges WAYS runs in one pass over memory. A tile loads its piece of each, and merges them in pairs.
// Each pair starts a row, for which a tile is a few rows short of ROWS.

#include "block/merge_rows.cuh"
#include "merge/cuts.cuh"

KERNEL {
  Context cx{args, launch};
  Rows& rows = large_shared<Rows>();
  const Runs runs(cx, blockIdx.x);
  if (runs.is_idle) return;

  // With cuts that cross, items would be lost. The runs are then copied as they are.
  const bool is_broken = broken_pass(cx) == args.*PASS;
  const u64 first = runs.start(0) + runs.before;
  Run pieces[WAYS];
  // Where each piece starts among the tile's items, and what takes those to their positions.
  int offsets[WAYS], offset = 0, slot = 0;
  u64 shifts[WAYS];
#pragma unroll
  for (int run = 0; run < WAYS; run++) {
    u64 begin = cut_of(cx, blockIdx.x, run), end = end_of_piece(runs, blockIdx.x, run);
    if (is_broken) begin = first, end = first + (run == 0 ? runs.count : 0);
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
  if (!is_broken) prefetch_pieces(runs, blockIdx.x);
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
