// Sorts in place the segments that start in each chunk of positions, which is shorter than a tile.
// Only the last of them can reach past the tile; it is then listed for the passes of a merge sort.
//
// `Offsets` are in order, and check_offsets.cu writes `Starts`. `LongCount` holds the number of `LongTiles`.

#include "sort/runs.cuh"
#include "sort/sort_rows.cuh"

struct Shared {
  Rows rows;
  // The segment that holds the first item of each row.
  Run segments[THREADS];
  u64 first_long_tile;
};

INLINE void list_long_segment(Context& cx, Shared& shared, u64 start, u64 len) {
  const u64 tiles = (len + TILE - 1) / TILE;
  if (threadIdx.x == 0) shared.first_long_tile = atomicAdd(LongCount::at(cx, 0), tiles);
  __syncthreads();  // every thread writes some
  for (u64 number = threadIdx.x; number < tiles; number += THREADS)
    LongTiles::write(cx, shared.first_long_tile + number, bit_cast<LongTiles::Item>(LongTile{start, len, number}));
}

KERNEL {
  Context cx{args, launch};
  Shared& shared = large_shared<Shared>();
  const u64 last_entry = args.*ENTRIES - 1, first_entry = lesser(read<Starts>(cx, blockIdx.x), last_entry);
  u64 end_entry = lesser(read<Starts>(cx, blockIdx.x + 1), last_entry);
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
