// Sorts in place the segments that start in each chunk of positions, which is shorter than a tile.
// Only the last of them can reach past the tile; it is then listed for the passes of a merge sort.
//
// If it SURVEYS, each block checks all of `Offsets` itself. Else they are in order, and check_offsets.cu has
// written `Starts`. Its result is the number of `LongTiles`, and the length of the longest listed segment.
#include "sort/runs.cuh"
#include "sort/sort_rows.cuh"

struct Shared {
  Rows rows;
  // The segment that holds the first item of each row.
  Run segments[THREADS];
  u64 first_long_tile;
  // The entries of `Offsets` that lie in the chunk.
  u64 entries[2];
};

INLINE u64* findings(Context& cx) { return reinterpret_cast<u64*>(cx.launch.zeroes); }

// Finds the chunk's entries, and gives whether the offsets are good.
INLINE bool survey(Context& cx, Shared& shared) {
  const u32 entries = cx.args.*ENTRIES;
  const u64 first = blockIdx.x * cx.args.*CHUNK_LEN, bounds[2] = {first, first + cx.args.*CHUNK_LEN};
  const u64 last = read<Offsets>(cx, entries - 1);
  u32 unsorted = 0, below[2] = {0, 0};
#pragma unroll 8
  for (u32 entry = threadIdx.x; entry < entries; entry += THREADS) {
    const u64 own = read<Offsets>(cx, entry), next = read<Offsets>(cx, lesser(entry + 1, entries - 1));
    if (next < own) unsorted = entry + 1;
#pragma unroll
    for (int side = 0; side < 2; side++)
      if (own < bounds[side] && (bounds[side] <= next || entry + 1 == entries)) below[side] = entry + 1;
  }
  if (unsorted) cx.fault(UNSORTED_OFFSET, unsorted);
  if (threadIdx.x < 2) shared.entries[threadIdx.x] = 0;
  if (__syncthreads_or(cx.faulted)) return false;
  if (last > cx.launch.len) return cx.fault(PAST_END, last, cx.launch.len), false;
#pragma unroll
  for (int side = 0; side < 2; side++)
    if (below[side]) shared.entries[side] = below[side];
  return true;
}

INLINE void list_long_segment(Context& cx, Shared& shared, u64 start, u64 len) {
  const u64 tiles = (len + TILE - 1) / TILE;
  if (threadIdx.x == 0) shared.first_long_tile = atomicAdd(findings(cx), tiles), atomicMax(findings(cx) + 1, len);
  __syncthreads();  // every thread writes some
  for (u64 number = threadIdx.x; number < tiles; number += THREADS)
    LongTiles::write(cx, shared.first_long_tile + number, bit_cast<LongTiles::Item>(LongTile{start, len, number}));
}

INLINE void sort_chunk(Context& cx, Shared& shared) {
  const u64 last_entry = cx.args.*ENTRIES - 1, first_entry = lesser(shared.entries[0], last_entry);
  u64 end_entry = lesser(shared.entries[1], last_entry);
  const u64 first = read<Offsets>(cx, first_entry);
  u64 end = read<Offsets>(cx, end_entry);
  if (end - first > TILE) {
    const u64 start = read<Offsets>(cx, --end_entry);
    list_long_segment(cx, shared, start, end - start);
    end = start;
  }
  const int count = end - first;
  if (count < 2) return;
  Offsets::prefetch(cx, first_entry, lesser<u64>(end_entry - first_entry, TILE));
  load_tile(shared.rows, count, [&](int i) { return read<Data>(cx, first + i); }, [](int i) { return i; });

  // Find the segments that start in this thread's row.
  u32 heads = 0;
  if (row_start() < count) {
    const auto slot_of = [&](u64 entry) { return int(read<Offsets>(cx, entry) - first); };
    const auto first_after = [&](int slot, u64 from) {
      return partition_point(from, end_entry, [&](u64 at) { return slot_of(at) <= slot; });
    };
    u64 entry = first_after(row_start(), first_entry);
    int head = slot_of(entry);
    shared.segments[threadIdx.x] = {slot_of(entry - 1), head - slot_of(entry - 1)};
    while (head < lesser(row_start() + ITEMS, count)) {
      heads |= 1u << (head - row_start());
      // Empty segments may be very many.
      if (slot_of(++entry) == head) entry = first_after(head, entry);
      head = slot_of(entry);
    }
  }
  sort_rows<true>(cx, shared.rows, count, heads, [&](int row) { return shared.segments[row]; });
  store_tile<Data>(cx, shared.rows, first, count);
}

KERNEL {
  Shared& shared = large_shared<Shared>();
  if (!(args.*SURVEYS) && threadIdx.x < 2) shared.entries[threadIdx.x] = read<Starts>(cx, blockIdx.x + threadIdx.x);
  if (!(args.*SURVEYS) || survey(cx, shared)) {
    __syncthreads();  // every thread reads both entries
    sort_chunk(cx, shared);
  }
  end_with(launch, [&] {
    if (threadIdx.x < 2) launch.result[threadIdx.x] = atomicExch(findings(cx) + threadIdx.x, 0ull);
  });
}
