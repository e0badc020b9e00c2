// A tile's part of an array of [OUTER, LEN, INNER], whose lines run along the middle. Its sides are powers of
// two that the host picks for each shape: 2^INNER_BITS columns, 2^ALONG_BITS steps of STEP items along them,
// and as many matrices as then fill SLOTS. So one kernel serves rows and columns, short and long.
#include "generated/arguments.cuh"

constexpr u32 SLOTS = THREADS * ROUNDS;

// Coordinates within a box, and the places that they have in an array and in shared memory.
struct Spot {
  u32 outer, along, inner;
  u64 position;
  u32 staged;

  INLINE Spot operator+(Spot b) const { return {outer + b.outer, along + b.along, inner + b.inner, position + b.position, staged + b.staged}; }
};

// A thread takes a slot in each round. Each bit of a slot's number adds its own amount to a spot, so a
// round's spot takes one sum and no multiplication.
struct Rounds {
  Spot spots[ROUNDS];

  // Finding them again costs less than the registers to keep them would, so the compiler must not see the thread.
  template <class SpotOf> INLINE Rounds(u64 first, SpotOf spot_of) {
    spots[0] = Spot{0, 0, 0, first} + spot_of(opaque(threadIdx.x));
#pragma unroll
    for (int r = 1; r < ROUNDS; r++) spots[r] = spots[r & r - 1] + spot_of((r & -r) * THREADS);
  }
};

struct Box {
  const u32 inner_bits, along_bits;
  const u64 len, inner;
  // Which stretch of its lines it has, and its number among the boxes `across` that stretch of all the lines.
  u32 chunk, box, across;
  // Its first coordinates in the array, and how many items it has in each direction.
  u64 first_outer, first_along, first_inner;
  Spot count;

  // All lines get their first chunk before any gets its second, so that few tiles wait for one another.
  INLINE Box(const Args& args, u32 tile) : inner_bits(args.*INNER_BITS), along_bits(args.*ALONG_BITS), len(args.*LEN), inner(args.*INNER) {
    const u32 wide = ((inner - 1) >> inner_bits) + 1, matrices = SLOTS >> (inner_bits + along_bits);
    across = args.*ACROSS, chunk = tile / across, box = tile % across;
    first_outer = u64(box / wide) * matrices, first_along = u64(chunk) * chunk_len(), first_inner = u64(box % wide) << inner_bits;
    count = {u32(lesser<u64>(args.*OUTER - first_outer, matrices)), u32(lesser<u64>(len - first_along, chunk_len())),
             u32(lesser<u64>(inner - first_inner, 1 << inner_bits))};
  }

  INLINE u32 chunk_len() const { return STEP << along_bits; }
  INLINE u64 first() const { return (first_outer * len + first_along) * inner + first_inner; }

  // Slots run through the columns first, and then through 2^bits steps. The position counts from the box's first.
  INLINE Spot spot(u32 slot, u32 bits) const {
    const u32 outer = slot >> (inner_bits + bits), along = slot >> inner_bits & ((1 << bits) - 1), column = slot & ((1 << inner_bits) - 1);
    return {outer, along, column, (outer * len + along * STEP) * inner + column};
  }
  INLINE bool has_line(Spot spot) const { return spot.outer < count.outer && spot.inner < count.inner; }
  INLINE u64 line(Spot spot) const { return (first_outer + spot.outer) * inner + first_inner + spot.inner; }
};
