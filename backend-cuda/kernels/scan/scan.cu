// A scan that covers its whole input. Its heads, if it has any, come with its items.

#include "block/tile.cuh"

struct Segments {
  INLINE explicit Segments(Tile&) {}
  INLINE bool cover(u64) const { return true; }
};

#include "scan/scan.cuh"
