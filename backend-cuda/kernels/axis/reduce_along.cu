// Reduces each line in one launch. Only a line's last chunk waits for its prefix.
#include "axis/lines.cuh"

// Extends a prefix by the first `real` nodes of a group, which have been swept up.
template <int SIZE> INLINE void fold_swept(Context& cx, Prefix<T>& prefix, T (&group)[STEP], int real) {
  if constexpr (SIZE > 0) {
    if (real & SIZE) {
      prefix = {prefix.then(cx, group[SIZE - 1]), true};
      // Registers cannot be indexed, so the rest move to the front.
#pragma unroll
      for (int k = 0; k + 1 < SIZE && SIZE < STEP; k++) group[k] = group[SIZE + k];
    }
    fold_swept<SIZE / 2>(cx, prefix, group, real);
  }
}

// A chunk comes in blocks that get ever shorter: on each level, and then of the items that fill no group.
INLINE T fold_chunk(Context& cx, const Lines& tile, Spot spot, Prefix<T> prefix) {
#pragma unroll 1
  for (int height = tile.top; height >= 0; height--) {
    const Level level = tile.level(height);
    const u32 count = height == tile.top ? level.real : level.real % FAN;
    if (count == 0) continue;
    const u32 row = ((spot.outer << level.bits) + level.real - count) >> level.fan_bits, place = level.family((row << tile.inner_bits) + spot.inner);
    fold<FAN>(cx, prefix, count, [&](int nth) { return level.get(place, nth); });
  }
  if (const int rest = tile.count.along % STEP) {
    const u64 first = tile.first() + spot.position + (tile.count.along - rest) * tile.inner;
    fold<STEP / 2>(cx, prefix, rest, [&](int nth) { return read<Input>(cx, first + nth * tile.inner); });
  }
  return prefix.value;
}

KERNEL {
  const Lines tile(cx);
  const Prefix<T> seed{read<Seed>(cx, 0), launch.seeded};
  T items[ROUNDS][STEP] = {};
  tile.up_sweep(items, tile.along_bits == 0 ? tile.count.along : tile.count.along & -STEP);

  // A line of one group needs no other thread.
  if (tile.along_bits == 0) {
    const Rounds own(tile.line({}), [&](u32 slot) {
      const Spot spot = tile.spot(slot, 0);
      return Spot{spot.outer, 0, spot.inner, spot.outer * tile.inner + spot.inner};
    });
#pragma unroll
    for (int r = 0; r < ROUNDS; r++) {
      if (!tile.has_line(own.spots[r])) continue;
      Prefix<T> prefix = seed;
      fold_swept<STEP>(cx, prefix, items[r], tile.count.along);
      Output::write(cx, own.spots[r].position, prefix.value);
    }
    return;
  }

#pragma unroll 1
  for (u32 line = threadIdx.x; line < SLOTS >> tile.along_bits; line += THREADS) {
    const Spot spot = tile.spot(line, 0);
    if (!tile.has_line(spot)) continue;
    const Bounds<T> bounds = tile.is_linked() ? tile.link(line, tile.is_last()) : Bounds<T>{seed, {}};
    if (!tile.is_last()) return;
    Output::write(cx, tile.line(spot), tile.is_linked() && tile.is_full() ? bounds.after : fold_chunk(cx, tile, spot, bounds.before));
  }
}
