// The combining order above the tiles, in the same launch as the tiles themselves.
//
// As in Merrill and Garland's decoupled look-back, a tile publishes its total and reads those
// before it. Unlike there, totals are published at levels of 32 and prefixes never are: entry i of
// level k covers tiles [i * 32^k, (i + 1) * 32^k). A tile reads at most 31 entries a level, all at
// once, so no chain of waits runs from tile to tile, and the grouping does not depend on timing.

#include "warp/tree.cuh"

// Each piece of a total shares a word with the launch's epoch. A word is stored whole, so a reader
// needs no fence to trust it, and the table needs no clearing between launches.
template <class V> struct Entry {
  u64 word[PIECES<V>];

  INLINE void publish(const V& total, u32 epoch) {
    each_piece<V>([&](int p) { store_relaxed(word + p, u64(epoch) << 32 | get_piece(total, p)); });
  }

  INLINE void await(V& total, u32 epoch) const {
    for (;;) {
      bool ready = true;
      each_piece<V>([&](int p) {
        const u64 seen = load_relaxed(word + p);
        set_piece(total, p, u32(seen));
        ready &= u32(seen >> 32) == epoch;
      });
      if (ready) return;
      __nanosleep(100);
    }
  }
};

// Whether a total of this type can have `is_head` set, which makes all before it irrelevant.
template <class V> constexpr bool HAS_HEADS = false;

// Whether it is a sum that any order gives, and whose zero is `V{}`.
template <class V> constexpr bool COMMUTES = false;

// The prefixes before a tile and, if it is full, after it.
template <class V> struct Bounds {
  Prefix<V> before;
  V after;
};

// Run by one warp. Publishes the tile's total and every higher one that the tile completes. The
// result means nothing unless `wants_bounds`.
template <class V>
INLINE Bounds<V> look_back(Context& cx, u64* table, u32 tile, V total, const Prefix<V>& seed, bool is_full, bool wants_bounds) {
  const int lane = lane_id();
  const u32 epoch = cx.launch.epoch;
  Entry<V>* level = reinterpret_cast<Entry<V>*>(table);
  u32 entries = gridDim.x;

  // `total` grows into that of the largest aligned block that ends with this tile.
  bool completes_entry = is_full;
  // In lane b, the total of the 2^b tiles that bit b of the tile's number stands for.
  // A sum that commutes is instead kept by each lane, of the entries that it has read.
  V earlier = total;
  if constexpr (COMMUTES<V>) earlier = {};
  Bounds<V> early{{total, false}, total};

#pragma unroll 1
  for (u32 own = tile, low_bit = 0; own > 0 || completes_entry; own /= 32, low_bit += 5) {
    const int digit = own % 32;
    const bool completes_next = completes_entry && digit == 31;
    if (completes_entry && (HAS_HEADS<V> || !completes_next) && own + 1 < entries && lane == 0) level[own].publish(total, epoch);
    if constexpr (HAS_HEADS<V>) {
      // Where segments are shorter than tiles, the tile before says all.
      if (low_bit == 0 && tile > 0 && wants_bounds) {
        if (lane == 0) level[tile - 1].await(early.before.value, epoch);
        early.before = {shuffle(early.before.value, 0), true};
        if (early.before.value.is_head) {
          if (is_full) early.after = combine(cx, early.before.value, total);
          wants_bounds = false;
        }
      }
    }
    if (!wants_bounds && !completes_next) return early;

    V node = total;
    if (lane < digit) level[own - digit + lane].await(node, epoch);
    if constexpr (COMMUTES<V>) {
      if (lane < digit) earlier = combine(cx, earlier, node);
      if (completes_next) warp_sweep_up<32>(cx, node, 32), total = shuffle(node, 31);
    } else {
      warp_sweep_up<32>(cx, node, digit + completes_entry);
      const u32 bit = lane - low_bit;
      const V block = shuffle(node, bit < 5 ? (digit >> bit << bit) - 1 : 0);
      if (bit < 5) earlier = block;
      if (completes_entry) total = shuffle(node, digit);
    }
    completes_entry = completes_next;
    level += entries;
    entries = (entries + 31) / 32;
  }

  if constexpr (COMMUTES<V>) {
    warp_sweep_up<32>(cx, earlier, 32);
    return {{shuffle(earlier, 31), true}, {}};
  }

  // Fold the blocks from the largest down. Those of the trailing one bits are in `total` already.
  Prefix<V> before = seed, before_total = before;
#pragma unroll 1
  for (u32 bits = tile; bits > 0;) {
    const int bit = 31 - __clz(bits);
    bits ^= 1u << bit;
    before = {before.then(cx, shuffle(earlier, bit)), true};
    if ((tile + 1) >> bit & 1) before_total = before;
  }
  return {before, is_full ? before_total.then(cx, total) : total};
}
