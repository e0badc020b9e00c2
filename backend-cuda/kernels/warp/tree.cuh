// The combining order over a power of two of nodes, held by one thread or by the lanes of a warp.
// It is Brent and Kung's scan. Going up leaves at each position m, counted from 1, the total of
// the largest aligned block that ends there. Going down turns those into prefixes.
//
// Each type of node has a `combine`. Only the first `real` nodes exist.

#include "language/context.cuh"
#include "warp/lanes.cuh"

// An operator that has no loop and cannot fault does no harm on leftovers whose results go unused,
// and running it is cheaper than the test.
INLINE bool should_combine(bool is_real) { return ALWAYS_SAFE || is_real; }

// There is none before the first item of a scan with no seed.
template <class V> struct Prefix {
  V value;
  bool exists;

  INLINE V then(Context& cx, const V& next) const { return exists ? combine(cx, value, next) : next; }
};

template <class V, int N> INLINE void sweep_up(Context& cx, V (&node)[N], int real) {
#pragma unroll
  for (int d = 1; d < N; d *= 2)
#pragma unroll
    for (int i = 2 * d - 1; i < N; i += 2 * d)
      if (should_combine(i < real)) node[i] = combine(cx, node[i - d], node[i]);
}

// The prefix `after` the last node is given, since the levels above decide its grouping.
template <class V, int N> INLINE void sweep_down(Context& cx, V (&node)[N], int real, const Prefix<V>& before, const V& after) {
  node[N - 1] = after;
#pragma unroll
  for (int d = N / 2; d >= 1; d /= 2) {
    if (should_combine(d - 1 < real)) node[d - 1] = before.then(cx, node[d - 1]);
#pragma unroll
    for (int i = 3 * d - 1; i < N; i += 2 * d)
      if (should_combine(i < real)) node[i] = combine(cx, node[i - d], node[i]);
  }
}

template <int LANES, class V> INLINE void warp_sweep_up(Context& cx, V& node, int real) {
  const int position = lane_id() + 1;
#pragma unroll LEVELS_UNROLLED
  for (int d = 1; d < LANES; d *= 2) {
    const V left = shuffle(node, lane_id() - d);
    if ((position & (2 * d - 1)) == 0 && position <= real) node = combine(cx, left, node);
  }
}

template <int LANES, class V> INLINE void warp_sweep_down(Context& cx, V& node, int real, const Prefix<V>& before, const V& after) {
  const int position = lane_id() + 1;
  if (position == LANES) node = after;
#pragma unroll LEVELS_UNROLLED
  for (int d = LANES / 2; d >= 1; d /= 2) {
    Prefix<V> left{shuffle(node, lane_id() - d), true};
    if (position == d) left = before;
    if ((position & (2 * d - 1)) == d && position <= real) node = left.then(cx, node);
  }
}
