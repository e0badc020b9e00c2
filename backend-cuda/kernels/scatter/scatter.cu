// Carries out the moves in `Input`, each a tuple of (keep, index, value).
// ATOMIC says whether `Output` stores an item as one word.

#include "generated/arguments.cuh"
#include "views/stripes.cuh"

constexpr int TILE = THREADS * ITEMS;

template <class Places> INLINE void put(Context& cx, u64 index, const typename Places::Item& value) {
  const u64 len = cx.args.*OUTPUT_LEN;
  if (index >= len) return cx.fault(BAD_INDEX, index, len);

  if constexpr (ATOMIC) {
    Places::write_atomic(cx, index, value);
  } else {
    // A wider item goes to a place only from the first thread to claim it. A look at the cached
    // word spares most of those that come later a queue at one address.
    u32* const claims = cx.launch.zeroes + index / 32;
    const u32 bit = 1u << index % 32;
    if (!(*claims & bit) && !(atomicOr(claims, bit) & bit)) Places::write(cx, index, value);
  }
}

KERNEL {
  const u64 first = u64(blockIdx.x) * TILE;
  const int count = lesser<u64>(launch.len - first, TILE);

  // Runs would put neighbouring lanes' stores apart even where the indices are neighbours.
  read_stripes<Input, THREADS, ITEMS, 1, ITEMS>(cx, threadIdx.x, first, count, false, [&](int, const auto& moves, bool is_real) {
    if (is_real && moves[0].field0) put<Output>(cx, moves[0].field1, moves[0].field2);
  });
}
