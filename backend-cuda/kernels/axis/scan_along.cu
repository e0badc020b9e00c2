// Scans each line in one launch, which reads and writes each item once.
#include "axis/lines.cuh"

// The prefixes before and after a node, once its level has been swept down.
INLINE Bounds<T> bounds_of(const Lines& tile, const Level& level, u32 place, Spot spot) {
  return {{level.get(place, -1), tile.cx.launch.seeded || tile.chunk > 0 || spot.along > 0}, level.get(place, 0)};
}

// Turns the total of each whole group into the prefix after it.
INLINE void down_sweep(Context& cx, const Lines& tile) {
#pragma unroll 1
  for (int height = tile.top; height >= 0; height--) {
    const Level level = tile.level(height), above = tile.level(lesser(height + 1, tile.top));
#pragma unroll 1
    for (u32 parent = threadIdx.x; parent < level.families; parent += THREADS) {
      const Spot spot = tile.spot(parent, level.bits - level.fan_bits);
      if (!tile.has_line(spot) || spot.along * FAN > level.real) continue;
      const Bounds<T> bounds = height == tile.top ? tile.link(parent, true) : bounds_of(tile, above, above.staged(parent), spot);
      const int place = level.family(parent), real = lesser<int>(level.real - spot.along * FAN, FAN), last = (1 << level.fan_bits) - 1;
      T nodes[FAN] = {};
#pragma unroll
      for (int k = 0; k + 1 < FAN; k++)
        if (k < last) nodes[k] = level.get(place, k);
      sweep_up(cx, nodes, lesser(real, last));
      sweep_down(cx, nodes, lesser(real, last), bounds.before, bounds.after);
      store_item(level.at(place, -1), bounds.before.value);
#pragma unroll
      for (int k = 0; k + 1 < FAN; k++)
        if (k < last) store_item(level.at(place, k), nodes[k]);
      store_item(level.at(place, last), bounds.after);
    }
    __syncthreads();  // a thread goes on from others' prefixes
  }
}

KERNEL {
  const Lines tile(cx);
  T items[ROUNDS][STEP] = {};
  tile.up_sweep(items, tile.count.along);
  // A line of one group needs no other thread.
  const bool has_tree = tile.along_bits > 0, in_runs = tile.has_runs<Output>();
  if (has_tree) down_sweep(cx, tile);

  const Rounds own = tile.rounds();
#pragma unroll
  for (int r = 0; r < ROUNDS; r++) {
    const Spot spot = own.spots[r];
    const int real = tile.real_in(spot, tile.count.along);
    Bounds<T> bounds = bounds_of(tile, tile.level(0), spot.staged, spot);
    if (!has_tree) {
      bounds.before.value = read<Seed>(cx, 0);
      if (should_combine(real == STEP)) bounds.after = bounds.before.then(cx, bounds.after);
    }
    sweep_down(cx, items[r], real, bounds.before, bounds.after);
    if (launch.exclusive) {
#pragma unroll
      for (int k = STEP - 1; k > 0; k--) items[r][k] = items[r][k - 1];
      items[r][0] = bounds.before.value;
    }
  }

  if (in_runs) {
#pragma unroll
    for (int r = 0; r < ROUNDS; r++)
      if (tile.real_in(own.spots[r], tile.count.along) > 0) Output::write_run(cx, own.spots[r].position, items[r]);
  } else {
#pragma unroll
    for (int r = 0; r < ROUNDS; r++)
#pragma unroll
      for (int k = 0; k < STEP; k++)
        if (k < tile.real_in(own.spots[r], tile.count.along)) Output::write(cx, own.spots[r].position + k * tile.inner, items[r][k]);
  }
}
