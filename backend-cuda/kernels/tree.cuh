// The combining order over a power of two of nodes, held by one thread or by the lanes of a warp.
// It is Brent and Kung's scan. Going up leaves at each position m, counted from 1, the total of
// the largest aligned block that ends there. Going down turns those into prefixes.
//
// Needs `T`, `combine`, ALWAYS_SAFE and LEVELS_UNROLLED. Only the first `real` nodes exist.

constexpr u32 ALL_LANES = ~0u;

// An operator that has no loop and cannot fault does no harm on leftovers whose results go unused,
// and running it is cheaper than the test.
INLINE bool should_combine(bool is_real) { return ALWAYS_SAFE || is_real; }

// There is none before the first item of a scan with no seed.
struct Prefix {
  T value;
  bool exists;

  INLINE T then(Context& cx, const T& next) const { return exists ? combine(cx, value, next) : next; }
};

template <int N> INLINE void sweep_up(Context& cx, T (&node)[N], int real) {
#pragma unroll
  for (int d = 1; d < N; d *= 2)
#pragma unroll
    for (int i = 2 * d - 1; i < N; i += 2 * d)
      if (should_combine(i < real)) node[i] = combine(cx, node[i - d], node[i]);
}

// The prefix `after` the last node is given, since the levels above decide its grouping.
template <int N> INLINE void sweep_down(Context& cx, T (&node)[N], int real, const Prefix& before, const T& after) {
  node[N - 1] = after;
#pragma unroll
  for (int d = N / 2; d >= 1; d /= 2) {
    if (should_combine(d - 1 < real)) node[d - 1] = before.then(cx, node[d - 1]);
#pragma unroll
    for (int i = 3 * d - 1; i < N; i += 2 * d)
      if (should_combine(i < real)) node[i] = combine(cx, node[i - d], node[i]);
  }
}

// A T in 32-bit pieces, which is how it passes between lanes and between tiles.
constexpr int PIECES = (sizeof(T) + 3) / 4;
constexpr int PIECES_UNROLLED = PIECES <= 16 ? PIECES : 1;

INLINE u32 get_piece(const T& value, int p) {
  u32 piece = 0;
  const u8* bytes = reinterpret_cast<const u8*>(&value);
  if (4 * p + 4 <= int(sizeof(T))) memcpy(&piece, bytes + 4 * p, 4);
  else memcpy(&piece, bytes + 4 * p, sizeof(T) % 4);
  return piece;
}

INLINE void set_piece(T& value, int p, u32 piece) {
  u8* bytes = reinterpret_cast<u8*>(&value);
  if (4 * p + 4 <= int(sizeof(T))) memcpy(bytes + 4 * p, &piece, 4);
  else memcpy(bytes + 4 * p, &piece, sizeof(T) % 4);
}

INLINE int lane_id() { return threadIdx.x % 32; }

// The value that lane `source % 32` passes.
INLINE T shuffle(const T& value, int source) {
  T received;
#pragma unroll PIECES_UNROLLED
  for (int p = 0; p < PIECES; p++) set_piece(received, p, __shfl_sync(ALL_LANES, get_piece(value, p), source));
  return received;
}

template <int LANES> INLINE void warp_sweep_up(Context& cx, T& node, int real) {
  const int position = lane_id() + 1;
#pragma unroll LEVELS_UNROLLED
  for (int d = 1; d < LANES; d *= 2) {
    const T left = shuffle(node, lane_id() - d);
    if ((position & (2 * d - 1)) == 0 && position <= real) node = combine(cx, left, node);
  }
}

template <int LANES> INLINE void warp_sweep_down(Context& cx, T& node, int real, const Prefix& before, const T& after) {
  const int position = lane_id() + 1;
  if (position == LANES) node = after;
#pragma unroll LEVELS_UNROLLED
  for (int d = LANES / 2; d >= 1; d /= 2) {
    Prefix left{shuffle(node, lane_id() - d), true};
    if (position == d) left = before;
    if ((position & (2 * d - 1)) == d && position <= real) node = left.then(cx, node);
  }
}
