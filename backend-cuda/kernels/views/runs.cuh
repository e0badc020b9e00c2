// Moves a run of adjacent items in the widest words that its size allows.

#include "language/types.cuh"

template <int BYTES> struct WordOf;
template <> struct WordOf<1> { using Type = u8; };
template <> struct WordOf<2> { using Type = u16; };
template <> struct WordOf<4> { using Type = u32; };
template <> struct WordOf<8> { using Type = u64; };
template <> struct WordOf<16> { using Type = uint4; };

// The alignment that the address of a run of this size must have.
INLINE constexpr int word_bytes(int run_bytes) { return lesser(run_bytes & -run_bytes, 16); }

template <class T, int N> INLINE void load_run(const void* from, T (&run)[N]) {
  using Word = typename WordOf<word_bytes(sizeof(T) * N)>::Type;
  Word words[sizeof run / sizeof(Word)];
#pragma unroll
  for (int w = 0; w < int(sizeof run / sizeof(Word)); w++) words[w] = static_cast<const Word*>(from)[w];
  memcpy(run, words, sizeof run);
}

template <class T, int N> INLINE void store_run(void* to, const T (&run)[N]) {
  using Word = typename WordOf<word_bytes(sizeof(T) * N)>::Type;
  Word words[sizeof run / sizeof(Word)];
  memcpy(words, run, sizeof run);
#pragma unroll
  for (int w = 0; w < int(sizeof run / sizeof(Word)); w++) static_cast<Word*>(to)[w] = words[w];
}

template <class T> INLINE T load_item(const void* from) {
  T single[1];
  load_run(from, single);
  return single[0];
}

template <class T> INLINE void store_item(void* to, const T& item) {
  const T single[1] = {item};
  store_run(to, single);
}
