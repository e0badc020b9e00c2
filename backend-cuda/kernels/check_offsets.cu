// The pass over `Offsets` that comes before a segmented kernel. It checks them, gives each empty
// segment its seed, and finds for each stretch of positions the first entry in it. So the kernel
// that follows spends no time on empty segments, and its work goes by position.
//
// Needs THREADS, ITEMS, ENTRIES, POSITIONS (their number), STRETCH, PAST_END (the fault to report),
// `Starts` with an item for each stretch and one more, and `Empties` and `Seed`.

KERNEL {
  Context cx{args, launch};
  const u64 entries = args.*ENTRIES, positions = args.*POSITIONS, stretch_len = args.*STRETCH;

#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    const u64 entry = (u64(blockIdx.x) * ITEMS + k) * THREADS + threadIdx.x;
    if (entry >= entries) break;
    const u64 start = read<Offsets>(cx, entry);
    if (entry + 1 == entries) {
      if (start > positions) cx.fault(PAST_END, start, positions);
      break;
    }
    const u64 end = read<Offsets>(cx, entry + 1);
    if (end < start) cx.fault(UNSORTED_OFFSET, entry + 1);
    if (end == start) Empties::write(cx, entry, read<Seed>(cx, 0));
  }

  const u64 stretch = u64(blockIdx.x) * THREADS + threadIdx.x, stretches = (positions + stretch_len - 1) / stretch_len;
  if (stretch < stretches) Starts::write(cx, stretch, count_below<Offsets>(cx, stretch * stretch_len, 0, entries));
  if (stretch == stretches) Starts::write(cx, stretch, entries);
}
