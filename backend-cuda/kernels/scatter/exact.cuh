// The named operators on integers, as atomics. FOLD names one.

#include "generated/arguments.cuh"

using T = FOLDED;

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
