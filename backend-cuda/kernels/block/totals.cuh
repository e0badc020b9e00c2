// Sweeps down a segmented tile, and lets each warp look up the total of any segment that ends in its chunk.

#include "block/tile.cuh"

struct Totals {
  Tile& tile;
  T kept[STAGED ? 1 : ITEMS];

  INLINE explicit Totals(Tile& tile) : tile(tile) {}

  INLINE void down_sweep() {
    tile.down_sweep([&](int g, const Node&, Node (&prefixes)[GROUP]) {
      if constexpr (STAGED) tile.store_group(g, prefixes);
      else kept[g] = value_of(prefixes[0]);
    });
    __syncwarp();  // a lane reads other lanes' rows
  }

  // The prefix of the item before `offset`. All the lanes call it together.
  INLINE T before(int offset) const {
    const int last = offset > 0 ? offset - 1 : 0;
    T total[1];
    if constexpr (STAGED) {
      load_run(tile.staged(last), total);
    } else {
#pragma unroll 1
      for (int g = 0; g < ITEMS; g++) {
        const T passed = shuffle(kept[g], last / ITEMS);
        if (g == last % ITEMS) total[0] = passed;
      }
    }
    if (offset == 0) total[0] = value_of(tile.shared.warp_bound[tile.warp]);
    return total[0];
  }
};
