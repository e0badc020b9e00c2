#include "views/views.cuh"

// The first position from `begin` at which a sorted view is at least `bound`, or else `end`.
template <class View> INLINE u64 count_below(Context& cx, u64 bound, u64 begin, u64 end) {
  return partition_point(begin, end, [&](u64 at) { return read<View>(cx, at) < bound; });
}
