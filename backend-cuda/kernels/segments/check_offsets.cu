// The pass over `Offsets` that comes before a segmented kernel. It checks them, gives each empty
// segment its seed, and finds for each chunk of positions the first entry in it. So the kernel
// that follows spends no time on empty segments, and its work goes by position.
//
// `Starts` has an item for each chunk and one more. PAST_END is the fault to report for the last offset.
// Without CHECKS it only finds those.

#include "generated/arguments.cuh"
#include "views/search.cuh"

KERNEL {
  const u64 entries = args.*ENTRIES, positions = args.*POSITIONS, chunk_len = args.*CHUNK_LEN;

  // Check each pair of offsets.
#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    const u64 entry = (u64(blockIdx.x) * ITEMS + k) * THREADS + threadIdx.x;
    if (entry >= entries || !CHECKS) break;
    const u64 start = read<Offsets>(cx, entry);
    if (entry + 1 == entries) {
      if (start > positions) cx.fault(PAST_END, start, positions);
      break;
    }
    const u64 end = read<Offsets>(cx, entry + 1);
    if (end < start) cx.fault(UNSORTED_OFFSET, entry + 1);
    if (end == start) Empties::write(cx, entry, read<Seed>(cx, 0));
  }

  // Search for the start of each chunk.
  const u64 chunk = u64(blockIdx.x) * THREADS + threadIdx.x, chunks = (positions + chunk_len - 1) / chunk_len;
  if (chunk < chunks || chunk == chunks && !CHECKS) Starts::write(cx, chunk, count_below<Offsets>(cx, chunk * chunk_len, 0, entries));
  else if (chunk == chunks) Starts::write(cx, chunk, entries);
}
