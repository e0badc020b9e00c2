// Writes the first few of `Data`'s items in order to `Output`, in one launch. A block counts how many items go
// before each of its ITEMS, and stops once none of them can be among the few. The order must be a true one.
#include "block/order.cuh"
#include "warp/lanes.cuh"

constexpr int BATCH = 8;

struct Ranker {
  Context& cx;
  u32 (&ranks)[ITEMS];
  T own[ITEMS];

  template <bool IS_EARLIER> INLINE bool goes_first(const T& other, const T& item) const {
    return IS_EARLIER ? !precedes(cx, item, other) : precedes(cx, other, item);
  }

  // Counts a range that lies all before the block's items, or all after. It gives whether any is still wanted.
  template <bool IS_EARLIER> INLINE bool count(int begin, int end) const {
    for (; begin < end; begin += BATCH * THREADS) {
      T others[BATCH];
#pragma unroll
      for (int b = 0; b < BATCH; b++) others[b] = read<Data>(cx, lesser<int>(begin + b * THREADS + threadIdx.x, end - 1));
      u32 counts[ITEMS] = {};
#pragma unroll
      for (int b = 0; b < BATCH; b++) {
        if (begin + b * THREADS + int(threadIdx.x) >= end) break;
#pragma unroll
        for (int k = 0; k < ITEMS; k++) counts[k] += goes_first<IS_EARLIER>(others[b], own[k]);
      }
      // Three counts share a word on their way across the warp.
#pragma unroll
      for (int k = 0; k < ITEMS; k += 3) {
        u32 sums = counts[k] | counts[k + 1] << 10 | counts[k + 2] << 20;
#pragma unroll
        for (int d = 1; d < 32; d *= 2) sums += shuffle(sums, lane_id() ^ d);
        if (lane_id() < 3) atomicAdd(ranks + k + lane_id(), sums >> 10 * lane_id() & 1023);
      }
      __syncthreads();  // the ranks have all the warps' counts
      if (!__syncthreads_or(threadIdx.x < ITEMS && ranks[threadIdx.x] < cx.args.*OUTPUT_LEN)) return false;
    }
    return true;
  }
};

KERNEL {
  const int len = launch.len, first = blockIdx.x * ITEMS, end = lesser<int>(first + ITEMS, len), at = first + threadIdx.x;
  Ranker ranker{cx, block_shared<u32[ITEMS]>()};
#pragma unroll
  for (int k = 0; k < ITEMS; k++) ranker.own[k] = read<Data>(cx, lesser(first + k, end - 1));

  // A thread for each of the block's items ranks it among those.
  const T item = read<Data>(cx, lesser(at, end - 1));
  if (threadIdx.x < ITEMS) {
    u32 rank = 0;
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
      rank += first + k < at ? ranker.goes_first<true>(ranker.own[k], item) : first + k < end && ranker.goes_first<false>(ranker.own[k], item);
    ranker.ranks[threadIdx.x] = rank;
  }
  __syncthreads();  // any warp adds to any rank
  if (!ranker.count<true>(0, first) || !ranker.count<false>(end, len) || at >= end) return;
  if (const u32 rank = ranker.ranks[threadIdx.x]; rank < args.*OUTPUT_LEN) Output::write(cx, rank, item);
}
