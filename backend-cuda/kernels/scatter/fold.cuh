// Folds the moves in `Input`, each a tuple of (keep, index, value), in a block's shared memory. So places
// that many items hit are no bottleneck.
//
// Unless CACHES, all the places fit there COPIES times, and lanes use different copies. With a COPY_FOR_EACH
// lane, they never meet in a bank. CHECKED says whether an index could be out of range.
#include "scatter/exact.cuh"
#include "views/stripes.cuh"

constexpr int TILE = THREADS * ITEMS;
constexpr u64 VACANT = ~0ull;
// A cache's slots go to whichever places come first. It is emptied now and then, for those that come often later.
constexpr int TILES_PER_CACHE = 2;

struct Cache {
  u64 place[CACHE_SLOTS];
  Word total[CACHE_SLOTS];
};

// `deliver(place, total)` gets what the block has for a place: once for each unless CACHES.
template <class Deliver> struct Folder {
  Context& cx;
  const u64 places;
  Deliver deliver;

  INLINE u32 copies() const { return COPY_FOR_EACH ? 32 : cx.args.*COPIES; }
  static INLINE Word* totals() { return &launched_shared<Word>(); }

  INLINE void put(u64 index, Word value) const {
    if constexpr (CACHES) {
      Cache& cache = launched_shared<Cache>();
      // A place has two slots to choose from, so that two that come often cannot keep each other out.
      const u32 hash = u32(index) * 0x9E3779B1u;
      u32 slot = (hash >> 16) % CACHE_SLOTS;
      u64 holder = *(volatile u64*)(cache.place + slot);
      if (holder != VACANT && holder != index) holder = *(volatile u64*)(cache.place + (slot ^= 1));
      if (holder == VACANT) holder = atomicCAS(cache.place + slot, VACANT, index);
      if (holder == VACANT || holder == index) fold_word(cache.total + slot, value);
      else deliver(index, value);
    } else {
      fold_word(totals() + u32(index) * copies() + (threadIdx.x & (copies() - 1)), value);
    }
  }

  INLINE void clear() const {
    for (u32 slot = threadIdx.x; slot < (CACHES ? CACHE_SLOTS : u32(places) * copies()); slot += THREADS) {
      if constexpr (CACHES) launched_shared<Cache>().place[slot] = VACANT, launched_shared<Cache>().total[slot] = IDENTITY;
      else totals()[slot] = IDENTITY;
    }
    __syncthreads();  // any thread may use any slot
  }

  INLINE void flush() const {
    __syncthreads();  // the slots are complete
    for (u32 slot = threadIdx.x; slot < (CACHES ? CACHE_SLOTS : u32(places)); slot += THREADS) {
      if constexpr (CACHES) {
        const Cache& cache = launched_shared<Cache>();
        if (cache.place[slot] != VACANT) deliver(cache.place[slot], cache.total[slot]);
      } else {
        Word total = IDENTITY;
        // Each lane starts at another copy, and so in another bank.
        for (u32 copy = 0; copy < copies(); copy++) total = fold(total, totals()[slot * copies() + ((copy + slot) & (copies() - 1))]);
        deliver(slot, total);
      }
    }
  }

  // Takes the tiles that start `step` apart in a range. An index out of range is a fault if FAULTS, and else dropped.
  template <bool FAULTS> INLINE void fold_tiles(u64 first, u64 end, u64 step) const {
    clear();
    // Where lanes could meet, a thread first folds the moves that it gets in a row for one place.
    u64 held = VACANT;
    Word held_total = IDENTITY;
    for (int tile = 1; first < end; first += step, tile++) {
      const int count = lesser<u64>(end - first, TILE);
      read_stripes<Input, THREADS, ITEMS, RUN, ITEMS>(cx, threadIdx.x, first, count, count == TILE, [&](int, const auto& moves, bool is_real) {
#pragma unroll
        for (const auto& move : moves) {
          if (!is_real || !move.field0) continue;
          const u64 index = move.field1;
          if (CHECKED && index >= places) {
            if (FAULTS) cx.fault(BAD_INDEX, index, places);
          } else if (COPY_FOR_EACH) {
            put(index, move.field2);
          } else if (index == held) {
            held_total = fold(held_total, move.field2);
          } else {
            if (held != VACANT) put(held, held_total);
            held = index, held_total = move.field2;
          }
        }
      });
      if (CACHES && tile % TILES_PER_CACHE == 0) flush(), clear();
    }
    if (held != VACANT) put(held, held_total);
    flush();
  }
};

template <bool FAULTS, class Deliver> INLINE void fold_tiles(Context& cx, u64 first, u64 end, u64 step, Deliver deliver) {
  Folder<Deliver>{cx, cx.args.*PLACES, deliver}.template fold_tiles<FAULTS>(first, end, step);
}

// The blocks take the tiles in turn.
template <bool FAULTS, class Deliver> INLINE void fold_in_turn(Context& cx, Deliver deliver) {
  fold_tiles<FAULTS>(cx, u64(blockIdx.x) * TILE, cx.launch.len, u64(gridDim.x) * TILE, deliver);
}
