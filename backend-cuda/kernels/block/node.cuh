// What a tile's tree is made of: plain items, or if SEGMENTED, items flagged where a segment starts.

#include "generated/arguments.cuh"
#include "block/look_back.cuh"

using T = COMBINE_OPERAND;

INLINE T combine(Context& cx, const T& a, const T& b) { return COMBINE(cx, a, b); }

struct Flagged {
  T value;
  u32 is_head;
};

template <> constexpr bool HAS_HEADS<Flagged> = true;

INLINE Flagged combine(Context& cx, const Flagged& a, const Flagged& b) {
  Flagged joined = b;
  if (!b.is_head) {
    joined.value = combine(cx, a.value, b.value);
    joined.is_head = a.is_head;
  }
  return joined;
}

using Node = Choose<SEGMENTED, Flagged, T>;

INLINE T& value_of(T& node) { return node; }
INLINE T& value_of(Flagged& node) { return node.value; }
INLINE void set_head(T&, bool) {}
INLINE void set_head(Flagged& node, bool is_head) { node.is_head = is_head; }
