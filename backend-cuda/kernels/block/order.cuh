// What sorts and merges share: the order that KEY and LESS give, and items in shared memory.

#include "generated/arguments.cuh"

using T = KEY_OPERAND;

INLINE bool precedes(Context& cx, const T& a, const T& b) { return LESS(cx, KEY(cx, a), KEY(cx, b)); }

// Without `are_real`, the items may be anything. An order that is ALWAYS_SAFE may see them, which spares a branch.
INLINE bool precedes_if(bool are_real, Context& cx, const T& a, const T& b) {
  return ALWAYS_SAFE ? are_real & precedes(cx, a, b) : are_real && precedes(cx, a, b);
}

template <class Layout> INLINE Layout& large_shared() {
  static_assert(sizeof(Layout) <= SHARED_BYTES);
  return launched_shared<Layout>();
}

// Items in shared memory, which move in the widest words that their size allows.
template <int SLOTS> struct Staged {
  alignas(16) u8 bytes[SLOTS * sizeof(T)];

  INLINE T get(int slot) const {
    T single[1];
    load_run(bytes + slot * sizeof(T), single);
    return single[0];
  }
  INLINE void set(int slot, const T& item) {
    const T single[1] = {item};
    store_run(bytes + slot * sizeof(T), single);
  }
};
