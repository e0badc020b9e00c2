// Sorts a tile that lies in shared memory: each row in its thread's registers, and then runs of rows in pairs.

// `heads` has a bit for each item of the row that starts a segment, and `around(seam)` gives the slots
// of the segment that holds the first item of a row. Only that one needs merging at that seam, as in
// Baxter's segmented sort.
template <bool HAS_SEGMENTS, class Around> INLINE void sort_rows(Context& cx, Rows& rows, int count, u32 heads, Around around) {
  T row[ITEMS];
#pragma unroll
  for (int k = 0; k < ITEMS; k++) row[k] = rows.items.get(row_start() + k);

  // Odd-even transposition, which is stable.
  const int own = clamp_to(count - row_start(), ITEMS);
  const u32 apart = heads | ~0u << own;
#pragma unroll 1
  for (int round = 0; round < own; round += 2)
#pragma unroll
    for (int parity = 1; parity <= 2; parity++)
#pragma unroll
      for (int k = parity; k < ITEMS; k += 2) {
        const T left = row[k - 1], right = row[k];
        const bool swaps = precedes_if(!(apart >> k & 1), cx, right, left);
        row[k - 1] = swaps ? right : left, row[k] = swaps ? left : right;
      }
  store_row(rows, row);
  __syncthreads();  // the rows are sorted

#pragma unroll 1
  for (int width = 1; width * ITEMS < count; width *= 2) {
    const int seam_row = threadIdx.x & -2 * width | width, seam = seam_row * ITEMS;
    Run first{0, 0}, second{0, 0};
    if (seam < count) {
      const Run segment = around(seam_row);
      const int before = lesser(seam - segment.begin, width * ITEMS), after = lesser(segment.begin + segment.len - seam, width * ITEMS);
      if (before > 0) first = {seam - before, before}, second = {seam, after};
    }
    merge_rows<HAS_SEGMENTS>(cx, rows, row, first, second);
  }
}
