// The first pass of a radix sort: it counts the values of every digit at once, and finds which
// digits vary and whether the keys are sorted already.
//
// Lanes use different COPIES of a count, so at 32 they never meet in a bank, whatever the keys. Two
// digits share a word, and the host gives no block enough items to fill half of one.

#include "sort/digits.cuh"
#include "views/stripes.cuh"

constexpr int TILE = THREADS * ITEMS, WORDS = (DIGITS + 1) / 2 * BINS;

struct Shared {
  u32 counts[WORDS * COPIES];
  u32 findings;
};

KERNEL {
  Shared& shared = large_shared<Shared>();
  for (int slot = threadIdx.x; slot < WORDS * COPIES; slot += THREADS) shared.counts[slot] = 0;
  if (threadIdx.x == 0) shared.findings = 0;
  const Bits first_bits = bits_of(cx, read<Data>(cx, 0));
  __syncthreads();  // any thread may use any count

  // Count many tiles into shared memory, and compare each key with the next.
  u32* const own_counts = shared.counts + threadIdx.x % COPIES;
  bool is_unsorted = false;
  for (u64 first = u64(blockIdx.x) * TILE; first < launch.len; first += u64(gridDim.x) * TILE) {
    const int count = lesser<u64>(launch.len - first, TILE);
    read_stripes<Data, THREADS, ITEMS, RUN, ITEMS>(cx, threadIdx.x, first, count, count == TILE, [&](int offset, const auto& run, bool is_real) {
      if (!is_real) return;
      constexpr int LEN = sizeof run / sizeof run[0];
      Bits bits[LEN];
#pragma unroll
      for (int k = 0; k < LEN; k++) {
        bits[k] = bits_of(cx, run[k]);
#pragma unroll
        for (int digit = 0; digit < DIGITS; digit++)
          atomicAdd(own_counts + (digit / 2 * BINS + digit_of(bits[k], digit)) * COPIES, 1u << digit % 2 * 16);
      }
      if (is_unsorted) return;
      is_unsorted = bits_of(cx, read<Data>(cx, lesser(first + offset + LEN, launch.len - 1))) < bits[LEN - 1];
#pragma unroll
      for (int k = 1; k < LEN; k++) is_unsorted |= bits[k] < bits[k - 1];
    });
  }
  __syncthreads();  // the counts are complete

  // Add the block's counts to the tallies.
  u32 found = (is_unsorted ? UNSORTED : 0) | (cx.faulted ? KEY_FAULTED : 0);
  for (int word = threadIdx.x; word < WORDS; word += THREADS) {
    u32 halves[2] = {0, 0};
    for (int copy = 0; copy < COPIES; copy++) {
      // Each lane starts at another copy, and so in another bank.
      const u32 both = shared.counts[word * COPIES + (copy + word) % COPIES];
      halves[0] += both & 0xFFFF, halves[1] += both >> 16;
    }
#pragma unroll
    for (int half = 0; half < 2; half++) {
      const int digit = word / BINS * 2 + half, bin = word % BINS;
      if (halves[half] == 0) continue;
      atomicAdd(tally(cx, digit, bin), u64(halves[half]));
      if (bin != digit_of(first_bits, digit)) found |= 1u << digit;
    }
  }
  if (found) atomicOr(&shared.findings, found);
  __syncthreads();  // every thread has told what it found
  if (threadIdx.x == 0) atomicOr(findings(cx), u64(shared.findings));
}
