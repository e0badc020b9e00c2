// Folds the moves in `Input`, each a tuple of (keep, index, value), into `Data`. Each block takes many
// tiles and folds them in shared memory first, so places that many items hit are no bottleneck.
//
// CHECKED says whether an index could be out of range.
// With COPIES, all the places fit in shared memory that many times, and lanes use different copies;
// at 32 they never meet in a bank. With none, the slots are a cache for whichever places come first.

#include "scatter/exact.cuh"
#include "views/stripes.cuh"

constexpr int TILE = THREADS * ITEMS;
constexpr u64 VACANT = ~0ull;

struct Shared {
  Word total[SLOTS];
  u64 place[COPIES ? 1 : SLOTS];
};

INLINE void put(Context& cx, Shared& shared, u64 index, Word value) {
  if constexpr (COPIES > 0) return fold_word(shared.total + u32(index) * COPIES + threadIdx.x % (COPIES ? COPIES : 1), value);
  const u32 slot = (u32(index) * 0x9E3779B1u >> 16) % SLOTS;
  u64 holder = *(volatile u64*)(shared.place + slot);
  if (holder == VACANT) holder = atomicCAS(shared.place + slot, VACANT, index);
  if (holder == VACANT || holder == index) fold_word(shared.total + slot, value);
  else fold_item(cx, index, value);
}

INLINE void flush(Context& cx, const Shared& shared) {
  const int places = COPIES ? cx.args.*DATA_LEN : SLOTS;
  for (int place = threadIdx.x; place < places; place += THREADS) {
    Word total = COPIES ? IDENTITY : shared.total[place];
    // Each lane starts at another copy, and so in another bank.
    for (int copy = 0; copy < COPIES; copy++) total = fold(total, shared.total[place * COPIES + ((copy + place) & (COPIES - 1))]);
    if (total != IDENTITY) fold_item(cx, COPIES ? place : shared.place[place], total);
  }
}

KERNEL {
  Context cx{args, launch};
  Shared& shared = block_shared<Shared>();
  const u64 len = args.*DATA_LEN;
  for (int slot = threadIdx.x; slot < (COPIES ? int(len) * COPIES : SLOTS); slot += THREADS) {
    shared.total[slot] = IDENTITY;
    if (!COPIES) shared.place[slot] = VACANT;
  }
  __syncthreads();  // any thread may use any slot

  // Where lanes could meet, a thread first folds the moves that it gets in a row for one place.
  u64 held = VACANT;
  Word held_total = IDENTITY;
  for (u64 first = u64(blockIdx.x) * TILE; first < launch.len; first += u64(gridDim.x) * TILE) {
    const int count = lesser<u64>(launch.len - first, TILE);
    const bool in_runs = count == TILE && Input::has_runs<RUN>(cx, first, TILE);
    read_stripes<Input, THREADS, ITEMS, RUN, ITEMS>(cx, threadIdx.x, first, count, in_runs, [&](int, const auto& moves, bool is_real) {
#pragma unroll
      for (const auto& move : moves) {
        if (!is_real || !move.field0) continue;
        const u64 index = move.field1;
        if (CHECKED && index >= len) {
          cx.fault(BAD_INDEX, index, len);
        } else if (COPIES == 32) {
          put(cx, shared, index, move.field2);
        } else if (index == held) {
          held_total = fold(held_total, move.field2);
        } else {
          if (held != VACANT) put(cx, shared, held, held_total);
          held = index, held_total = move.field2;
        }
      }
    });
  }
  if (held != VACANT) put(cx, shared, held, held_total);
  __syncthreads();  // the slots are complete
  flush(cx, shared);
}
