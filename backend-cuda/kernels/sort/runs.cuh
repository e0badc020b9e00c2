// Where a merge sort's tile lies in each pass. Pass 0 sorts each tile, and each later one merges WAYS
// runs into one. They go back and forth between `Data` and `Spare`, so that the last ends in `Data`.
//
// With SEGMENTED, it sorts only the segments that `LongTiles` lists.

#include "block/merge_rows.cuh"

// Mirrors primitives/sort/merging.rs.
struct LongTile {
  u64 segment_start, segment_len, number;
};

struct Runs {
  Context& cx;
  // The first position of the runs and the one after their last, and the length of a whole one.
  u64 begin = 0, end = 0, run_len = TILE;
  // How many results of these runs come before the tile's, and how many it has.
  u64 before = 0;
  int count = 0;
  bool to_data = true, is_idle = true;

  INLINE Runs(Context& cx, u64 index) : cx(cx) {
    const LongTile tile = SEGMENTED ? bit_cast<LongTile>(read<LongTiles>(cx, index)) : LongTile{0, cx.launch.len, index};
    constexpr int BITS_PER_PASS = WAYS == 2 ? 1 : WAYS == 4 ? 2 : 3;
    const int pass = cx.args.*PASS;
    const int last_pass = (64 - __clzll((tile.segment_len - 1) / TILE) + BITS_PER_PASS - 1) / BITS_PER_PASS;
    const u64 tiles = 1ull << pass * BITS_PER_PASS, skipped = (tile.number & -tiles) * TILE;
    begin = tile.segment_start + skipped;
    end = begin + lesser(tiles * TILE, tile.segment_len - skipped);
    run_len = tiles / WAYS * TILE;
    before = tile.number * TILE - skipped;
    count = lesser<u64>(end - begin - before, TILE);
    to_data = (last_pass - pass) % 2 == 0;
    is_idle = pass > last_pass;
  }

  // Where a run starts, or at WAYS where the last ends.
  INLINE u64 start(int run) const { return lesser(begin + run * run_len, end); }

  INLINE T item(u64 at) const { return to_data ? read<Spare>(cx, at) : read<Data>(cx, at); }
  INLINE void prefetch(int, u64 at, u64 len) const { to_data ? Spare::prefetch(cx, at, len) : Data::prefetch(cx, at, len); }
  template <class PositionOf, class SlotOf> INLINE void load(Rows& rows, PositionOf position_of, SlotOf slot_of) const {
    if (to_data) load_tile(rows, count, [&](int i) { return read<Spare>(cx, position_of(i)); }, slot_of);
    else load_tile(rows, count, [&](int i) { return read<Data>(cx, position_of(i)); }, slot_of);
  }
  INLINE void copy(u64 at) const { to_data ? Data::write(cx, at, item(at)) : Spare::write(cx, at, item(at)); }

  INLINE void store(const Rows& rows) const {
    if (to_data) store_tile<Data>(cx, rows, begin + before, count);
    else store_tile<Spare>(cx, rows, begin + before, count);
  }
};
