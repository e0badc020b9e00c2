// What sorts and merges share: the order that KEY and LESS give, and items in shared memory.

#include "generated/arguments.cuh"

// The compiler would give each byte of an item a register of its own, wherever two paths meet.
struct InWords {
  u32 word[(sizeof(KEY_OPERAND) + 3) / 4];

  InWords() = default;
  INLINE InWords(const KEY_OPERAND& item) { memcpy(word, &item, sizeof item); }

  INLINE operator KEY_OPERAND() const {
    KEY_OPERAND item;
    memcpy(&item, word, sizeof item);
    return item;
  }
};

using T = Choose<alignof(KEY_OPERAND) < 4 && sizeof(KEY_OPERAND) % 4 == 0, InWords, KEY_OPERAND>;

INLINE bool precedes(Context& cx, const T& a, const T& b) { return LESS(cx, KEY(cx, a), KEY(cx, b)); }

// Without `are_real`, the items may be anything. An order that is ALWAYS_SAFE may see them, which spares a branch.
INLINE bool precedes_if(bool are_real, Context& cx, const T& a, const T& b) {
  return ALWAYS_SAFE ? are_real & precedes(cx, a, b) : are_real && precedes(cx, a, b);
}

template <class Layout> INLINE Layout& large_shared() {
  static_assert(sizeof(Layout) <= SHARED_BYTES);
  return launched_shared<Layout>();
}

// Items in shared memory, which move in the widest words that their size allows.
template <int SLOTS> struct Staged {
  alignas(16) u8 bytes[SLOTS * sizeof(T)];

  // Items of these sizes would all start in the same few banks, so each has its words in an order of its own.
  static constexpr int WORDS = sizeof(T) == 32 || sizeof(T) == 64 || sizeof(T) == 128 ? sizeof(T) / 16 : 1;
  using Word = Choose<WORDS == 1, T, uint4>;
  static INLINE int place(int slot, int word) { return (slot * WORDS + (word ^ slot * WORDS >> 3 & WORDS - 1)) * sizeof(Word); }

  INLINE T get(int slot) const {
    Word words[WORDS];
#pragma unroll
    for (int w = 0; w < WORDS; w++) words[w] = load_item<Word>(bytes + place(slot, w));
    T item;
    memcpy(&item, words, sizeof item);
    return item;
  }

  INLINE void set(int slot, const T& item) {
    Word words[WORDS];
    memcpy(words, &item, sizeof item);
#pragma unroll
    for (int w = 0; w < WORDS; w++) store_item(bytes + place(slot, w), words[w]);
  }
};
