// Totals a warp's stripes, each of a node for each lane, in pairs as a binary counter carries. Each merge
// climbs one level of both trees, half the lanes on each, so a stripe costs one shuffle and not five.

#include "block/node.cuh"

// Joins the lanes whose numbers differ in one bit: the lower one gets their `early` total, and the
// higher their `late` one.
INLINE T merge(Context& cx, const T& early, const T& late, int bit) {
  const bool is_higher = lane_id() >> bit & 1;
  T left, right;
  each_piece<T>([&](int p) {
    const u32 a = get_piece(early, p), b = get_piece(late, p);
    const u32 received = __shfl_sync(ALL_LANES, is_higher ? a : b, lane_id() ^ 1 << bit);
    set_piece(left, p, is_higher ? received : a);
    set_piece(right, p, is_higher ? b : received);
  });
  return combine(cx, left, right);
}

struct Stripes {
  T merged[MAX_LEVELS + 1];

  INLINE void push(Context& cx, int stripe, T node) {
    int level = 0;
    // A copy is loaded in whole words, and the original would be byte by byte.
#pragma unroll 1
    for (; stripe >> level & 1; level++) node = merge(cx, T(merged[level]), node, level);
    merged[level] = node;
  }

  // Of the last 2^level that were merged. A lane's low bits say which of them it holds a part of.
  INLINE T total(Context& cx, int level) {
    T node = merged[level];
#pragma unroll LEVELS_UNROLLED
    for (int step = 0; step < 5; step++) node = merge(cx, node, node, level + step - (level + step < 5 ? 0 : 5));
    return node;
  }
};
