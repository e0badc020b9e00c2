// Sorts a tile that lies in shared memory: each row in its thread's registers, and then runs of rows in pairs.

#include "block/merge_rows.cuh"

// Sorts a segment whose parts before and after a seam are sorted.
INLINE void insert_across(Context& cx, Rows& rows, Run segment, int seam) {
  for (int from = seam; from < segment.begin + segment.len; from++) {
    const T item = rows.items.get(from);
    int to = from;
    for (; to > segment.begin; to--) {
      const T earlier = rows.items.get(to - 1);
      if (!precedes(cx, item, earlier)) break;
      rows.items.set(to, earlier);
    }
    if (to == from) return;
    rows.items.set(to, item);
  }
}

// `heads` has a bit for each item of the row that starts a segment, and `around(seam)` gives the slots
// of the segment that holds the first item of a row. Only that one needs merging at that seam, as in
// Baxter's segmented sort.
template <bool HAS_SEGMENTS, class Around> INLINE void sort_rows(Context& cx, Rows& rows, int count, u32 heads, Around around) {
  T row[ITEMS];
#pragma unroll
  for (int k = 0; k < ITEMS; k++) row[k] = rows.items.get(row_start() + k);

  // Odd-even transposition, which is stable. It needs a round for each item of the longest segment.
  const int own = clamp_to(count - row_start(), ITEMS);
  const u32 apart = heads | ~0u << own;
  int longest = HAS_SEGMENTS ? 1 : own;
  for (u32 joined = ~apart & ~1u; HAS_SEGMENTS && joined; joined &= joined << 1) longest++;
#pragma unroll 1
  for (int round = 0; round < longest; round += 2)
#pragma unroll
    for (int parity = 1; parity <= 2; parity++)
#pragma unroll
      for (int k = parity; k < ITEMS; k += 2) {
        const T left = row[k - 1], right = row[k];
        const bool swaps = precedes_if(!(apart >> k & 1), cx, right, left);
        row[k - 1] = swaps ? right : left, row[k] = swaps ? left : right;
      }
  store_row(rows, row);

  // A segment no longer than a row crosses one seam at most. If all are such, each is left to one thread.
  const Run crossing = own > 0 ? around(threadIdx.x) : Run{row_start(), 0};
  const bool crosses = crossing.begin < row_start();
  if (!__syncthreads_or(!HAS_SEGMENTS || crosses && crossing.len > ITEMS)) {
    if (crosses) insert_across(cx, rows, crossing, row_start());
    __syncthreads();  // the segments are sorted
    return;
  }

#pragma unroll 1
  for (int width = 1; width * ITEMS < count; width *= 2) {
    const int seam_row = threadIdx.x & -2 * width | width, seam = seam_row * ITEMS;
    Run first{0, 0}, second{0, 0};
    if (seam < count) {
      const Run segment = around(seam_row);
      const int before = lesser(seam - segment.begin, width * ITEMS);
      const int after = lesser(segment.begin + segment.len - seam, width * ITEMS);
      if (before > 0) first = {seam - before, before}, second = {seam, after};
    }
    merge_rows<HAS_SEGMENTS>(cx, rows, row, first, second);
  }
}
