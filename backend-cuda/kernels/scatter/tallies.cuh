// Folds a value into `Data`, where other threads do so too.
#include "scatter/exact.cuh"

// Short items have no atomics, and a loop of swaps takes quadratic time where many threads meet. So
// their totals gather in zeroed words, each flipped by the identity's bits, and are applied afterwards.
// There is a tally for each place, or else a hash table: slots, and then each one's place plus one.
constexpr bool TALLIED = sizeof(T) < 4;

INLINE u32* tally_of(Context& cx, u64 index) {
  const u64 slots = cx.args.*SLOTS_OF_TALLIES;
  u32* const tallies = Tallies::at(cx, 0);
  if (slots == cx.args.*PLACES) return tallies + index;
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
