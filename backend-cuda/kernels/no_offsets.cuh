// The `Segments` of a scan that covers its whole input, and whose heads, if any, come with its items.

struct Segments {
  INLINE explicit Segments(Tile&) {}
  INLINE bool cover(u64) const { return true; }
};
