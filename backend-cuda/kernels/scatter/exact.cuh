// The named operators on integers, as atomics. FOLD names one.

#include "generated/arguments.cuh"

using T = Data::Item;

// Mirrors `Exact` in impel-core.
enum { PLUS, TIMES, MIN, MAX, BIT_AND, BIT_OR, BIT_XOR };

// Atomics need 32 bits. Every operator gives the same low bits there.
using Bits = Unsigned<T>;
using Word = Choose<IS_SIGNED<T>, Choose<sizeof(T) == 8, i64, i32>, Bits>;

constexpr Word IDENTITY = FOLD == TIMES ? 1 : FOLD == MIN ? GREATEST<T> : FOLD == MAX ? LEAST<T> : FOLD == BIT_AND ? T(-1) : 0;

INLINE Word fold(Word a, Word b) {
  if (FOLD == PLUS) return Bits(a) + Bits(b);
  if (FOLD == TIMES) return Bits(a) * Bits(b);
  if (FOLD == MIN) return lesser(a, b);
  if (FOLD == MAX) return a < b ? b : a;
  return FOLD == BIT_AND ? a & b : FOLD == BIT_OR ? a | b : a ^ b;
}

INLINE void multiply(Bits* word, Bits value, Bits flipped = 0) {
  for (Bits old = *(volatile Bits*)word, seen, product; (product = (old ^ flipped) * value ^ flipped) != old; old = seen)
    if ((seen = atomicCAS(word, old, product)) == old) return;
}

INLINE void fold_word(Word* place, Word value) {
  Bits* const bits = reinterpret_cast<Bits*>(place);
  if (FOLD == PLUS) atomicAdd(bits, Bits(value));
  if (FOLD == TIMES) multiply(bits, value);
  if (FOLD == MIN) atomicMin(place, value);
  if (FOLD == MAX) atomicMax(place, value);
  if (FOLD == BIT_AND) atomicAnd(bits, Bits(value));
  if (FOLD == BIT_OR) atomicOr(bits, Bits(value));
  if (FOLD == BIT_XOR) atomicXor(bits, Bits(value));
}

// Short items have no atomics, and a loop of swaps takes quadratic time where many threads meet. So
// their totals gather in zeroed words, each flipped by the identity's bits, and are applied afterwards.
// There is a tally for each place, or else a hash table: slots, and then each one's place plus one.
constexpr bool TALLIED = sizeof(T) < 4;

INLINE u32* tally_of(Context& cx, u64 index) {
  const u64 slots = cx.args.*SLOTS_OF_TALLIES;
  u32* const tallies = Tallies::at(cx, 0);
  if (slots == cx.args.*DATA_LEN) return tallies + index;
  u64* const places = reinterpret_cast<u64*>(tallies + slots);
  for (u64 slot = index * 0x9E3779B97F4A7C15ull >> (__clzll(slots) + 1);; slot = (slot + 1) & (slots - 1)) {
    u64 holder = load_relaxed(places + slot);
    if (holder == 0) holder = atomicCAS(places + slot, 0ull, index + 1);
    if (holder == 0 || holder == index + 1) return tallies + slot;
  }
}

INLINE void fold_item(Context& cx, u64 index, Word value) {
  if constexpr (!TALLIED) return fold_word(reinterpret_cast<Word*>(Data::at(cx, index)), value);
  Bits* const tally = reinterpret_cast<Bits*>(tally_of(cx, index));
  const Bits flipped = Bits(value ^ IDENTITY) & Bits(~0ull >> (64 - 8 * sizeof(T)));
  if (FOLD == PLUS) atomicAdd(tally, flipped);
  if (FOLD == TIMES) multiply(tally, value, IDENTITY);
  if (FOLD == MIN || FOLD == MAX) atomicMax(tally, flipped);
  if (FOLD == BIT_AND || FOLD == BIT_OR) atomicOr(tally, flipped);
  if (FOLD == BIT_XOR) atomicXor(tally, flipped);
}
