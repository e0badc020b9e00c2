// The named operators on integers, as atomics. Needs `Data`, and FOLD, which names one.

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

template <class Change> INLINE void swap_until_done(Bits* word, Change change) {
  for (Bits old = *(volatile Bits*)word, seen; change(old) != old; old = seen)
    if ((seen = atomicCAS(word, old, change(old))) == old) return;
}

INLINE void fold_word(Word* place, Word value) {
  Bits* const bits = reinterpret_cast<Bits*>(place);
  if (FOLD == PLUS) atomicAdd(bits, Bits(value));
  if (FOLD == TIMES) swap_until_done(bits, [&](Bits old) { return Bits(fold(old, value)); });
  if (FOLD == MIN) atomicMin(place, value);
  if (FOLD == MAX) atomicMax(place, value);
  if (FOLD == BIT_AND) atomicAnd(bits, Bits(value));
  if (FOLD == BIT_OR) atomicOr(bits, Bits(value));
  if (FOLD == BIT_XOR) atomicXor(bits, Bits(value));
}

// A short item changes within its aligned word, whose other bytes are written back as they were.
INLINE void fold_item(T* place, Word value) {
  if (sizeof(T) >= 4) return fold_word(reinterpret_cast<Word*>(place), value);
  const int shift = 8 * (u64(place) % 4);
  const Bits mask = Bits(~0ull >> (64 - 8 * sizeof(T))) << shift;
  swap_until_done(reinterpret_cast<Bits*>(u64(place) & ~3ull), [&](Bits old) {
    return old & ~mask | Bits(fold(wrap<T>((old & mask) >> shift), value)) << shift & mask;
  });
}
