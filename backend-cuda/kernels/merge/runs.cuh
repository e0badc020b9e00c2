// The `Runs` of a merge of `First` and `Second` into `Output`. SEAM is the length of the first.

#include "block/merge_rows.cuh"

struct Runs {
  Context& cx;
  // How many results come before the tile's, and how many it has.
  const u64 before;
  const int count;
  static constexpr bool is_idle = false;

  INLINE Runs(Context& cx, u64 tile) : cx(cx), before(tile * TILE), count(lesser<u64>(cx.launch.len - before, TILE)) {}

  // Where a run starts, or at WAYS where the last ends.
  INLINE u64 start(int run) const { return run == 0 ? 0 : run == 1 ? cx.args.*SEAM : cx.launch.len; }

  INLINE T item(u64 at) const { return at < start(1) ? read<First>(cx, at) : read<Second>(cx, at - start(1)); }
  INLINE void prefetch(int run, u64 at, u64 len) const {
    run == 0 ? First::prefetch(cx, at, len) : Second::prefetch(cx, at - start(1), len);
  }
  template <class PositionOf, class SlotOf> INLINE void load(Rows& rows, PositionOf position_of, SlotOf slot_of) const {
    load_tile(rows, count, [&](int i) { return item(position_of(i)); }, slot_of);
  }
  INLINE void copy(u64 at) const { Output::write(cx, at, item(at)); }

  INLINE void store(const Rows& rows) const { store_tile<Output>(cx, rows, before, count); }
};
