// The `Segments` that `Offsets` marks out. There are ENTRIES of them, and check_offsets.cu writes `Starts`.
// They may be out of order, so each is checked against the chunk before it is used.

#include "block/tile.cuh"
#include "views/search.cuh"

struct Segments {
  Tile& tile;
  const u64 lo, hi;
  // The entries that lie in this warp's chunk.
  u64 begin = 0, end = 0;

  // Marks the tile's heads. An item outside all segments is one of its own, so no operator meets it.
  INLINE explicit Segments(Tile& tile) : tile(tile), lo(read<Offsets>(tile.cx, 0)), hi(read<Offsets>(tile.cx, tile.cx.args.*ENTRIES - 1)) {
    if (tile.warp_count() > 0) {
      const u64 chunk = tile.warp_first() / WARP_ITEMS;
      begin = read<Starts>(tile.cx, chunk), end = read<Starts>(tile.cx, chunk + 1);
    }
    each_entry([&](u64, int offset, bool is_real) { tile.mark(offset, is_real && offset < tile.warp_count()); });
    const auto in_row = [&](u64 position) { return position > tile.row_first() ? int(lesser<u64>(position - tile.row_first(), ITEMS)) : 0; };
    const u64 before_first = low_bits(in_row(lo)), after_last = low_bits(ITEMS) & ~low_bits(in_row(hi));
    tile.heads = before_first | after_last;
  }

  INLINE bool cover(u64 position) const { return lo <= position && position < hi; }

  // Calls `take(entry, offset in the chunk, is_real)` for at least the first entry at each position,
  // the end of the input included. All the lanes make each call together.
  template <class Take> INLINE void each_entry(Take take) const {
    Context& cx = tile.cx;
    const u64 first = tile.warp_first(), entries = end > begin ? end - begin : 0;
    // Among very many empty segments, a search for each position is less work.
    const bool searches = entries > 2 * WARP_ITEMS;
    const int steps = searches ? tile.warp_count() + 1 : entries;
#pragma unroll 2
    for (int done = 0; done < steps; done += 32) {
      const int step = done + tile.lane;
      const u64 entry = searches ? count_below<Offsets>(cx, first + step, begin, end) : begin + step;
      const u64 offset = read<Offsets>(cx, lesser(entry, end - 1)) - first;
      const bool is_real = step < steps && entry < end && offset <= u64(tile.warp_count());
      take(entry, is_real ? int(offset) : 0, is_real);
    }
  }
};
