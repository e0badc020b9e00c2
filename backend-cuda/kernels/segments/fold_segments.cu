// Reduces each segment, with an operator that may be run on any items. A tile totals every aligned block of
// its items, and a thread then folds the few blocks that make up a segment. It checks `Offsets` on the way.
//
// A segment belongs to the tile that holds the position after it. Unless it SEARCHES, check_offsets.cu has
// written `Starts`. Each block also has a SPAN of segments, which it takes if they are all empty.
#include "block/node.cuh"
#include "block/ticket.cuh"
#include "views/stripes.cuh"

constexpr int TILE = THREADS * ITEMS;

template <int LEAVES> struct Tree {
  // Node n is the total of nodes 2n and 2n + 1, and the items start at LEAVES.
  alignas(16) u8 nodes[2 * LEAVES * sizeof(T)];

  INLINE u8* at(int node) { return nodes + node * sizeof(T); }

  template <int N> INLINE void store_above(Context& cx, const T (&run)[N], int first) {
    T sums[N / 2];
#pragma unroll
    for (int k = 0; k < N / 2; k++) sums[k] = combine(cx, run[2 * k], run[2 * k + 1]);
    store_run(at(first / 2), sums);
    if constexpr (N > 2) store_above(cx, sums, first / 2);
  }

  // Fills the levels above that of WIDTH nodes, until each node there covers FAN of those.
  template <int WIDTH, int FAN = lesser<int>(WIDTH, GROUP)> INLINE void climb(Context& cx) {
#pragma unroll 2
    for (int first = WIDTH + threadIdx.x * FAN; first < 2 * WIDTH; first += THREADS * FAN) {
      T run[FAN];
      load_run(at(first), run);
      store_above(cx, run, first);
    }
  }

  // The largest aligned block from a leaf that ends by another, which it moves `leaf` past.
  INLINE T take_block(int& leaf, int end) {
    const int level = 31 - __clz(lesser(leaf & -leaf, end - leaf));
    const T block = load_item<T>(at(leaf >> level));
    leaf += 1 << level;
    return block;
  }

  INLINE T fold_onto(Context& cx, T prefix, int leaf, int end) {
    while (leaf < end) prefix = combine(cx, prefix, take_block(leaf, end));
    return prefix;
  }

  INLINE T fold(Context& cx, int leaf, int end) {
    const T first = take_block(leaf, end);
    return fold_onto(cx, first, leaf, end);
  }
};

struct Shared {
  Tree<TILE> tree;
  // The items just before the tile. A segment that starts among them need not wait for another tile.
  Tree<HALO> halo;
  // The entries of `Offsets` that lie in the tile.
  u64 entries[2];

  template <int WIDTH, int HALO_WIDTH> INLINE void climb(Context& cx) {
    if constexpr (WIDTH > 1) tree.climb<WIDTH>(cx);
    if constexpr (HALO_WIDTH > 1) halo.climb<HALO_WIDTH>(cx);
    __syncthreads();  // a thread goes on from others' nodes
    if constexpr (WIDTH > GROUP || HALO_WIDTH > GROUP) climb<WIDTH / GROUP, HALO_WIDTH / GROUP>(cx);
  }
};

// Checks a segment's offsets, and writes its result. `total(start, end)` is asked only if it has items.
template <class Total> INLINE void finish(Context& cx, u64 segment, Total total) {
  const u64 start = read<Offsets>(cx, segment), end = read<Offsets>(cx, segment + 1);
  T result = read<Seed>(cx, 0);
  if (start < end) result = Prefix<T>{result, cx.launch.seeded}.then(cx, total(start, end));
  if (end < start) cx.fault(UNSORTED_OFFSET, segment + 1);
  Output::write(cx, segment, result);
}

// The first span from this one that is not all empty, or that `end` cuts short.
INLINE u64 skip_empty_spans(Context& cx, u64 span, u64 end) {
  const u64 offset = read<Offsets>(cx, span * SPAN);
  const auto is_level = [&](u64 later) { return read<Offsets>(cx, (later + 1) * SPAN) == offset; };
  return is_level(span) ? partition_point(span + 1, end / SPAN, is_level) : span;
}

INLINE void reduce_tile(Context& cx, u32 tile, bool is_last) {
  Shared& shared = block_shared<Shared>();
  Tree<TILE>& tree = shared.tree;
  const u64 first = u64(tile) * TILE, all = cx.args.*ENTRIES;
  const int count = lesser<u64>(cx.launch.len - first, TILE), warp = threadIdx.x / 32;
  prefetch_tile<Input>(cx, first, TILE, PREFETCH_TILES);

  // Find the tile's entries, and those of the tile whose offsets it prefetches.
  u64 begin = 0, end = all, later[2] = {0, 0};
  if constexpr (SEARCHES) {
    if (warp < 2) {
      const auto is_before = [&](u64 entry) { return read<Offsets>(cx, entry) < first + warp * TILE; };
      const u64 entry = warp == 0 && tile == 0 ? 0 : warp == 1 && is_last ? all : warp_partition_point(0, all, is_before);
      if (lane_id() == 0) shared.entries[warp] = entry;
    }
  } else {
    begin = read<Starts>(cx, tile);
    if (!is_last) end = read<Starts>(cx, tile + 1);
    const u64 ahead = tile + PREFETCH_TILES;
    if ((ahead + 1) * TILE <= cx.launch.len) later[0] = read<Starts>(cx, ahead), later[1] = read<Starts>(cx, ahead + 1);
  }

  // Build both trees.
  constexpr int HALO_ITEMS = (HALO + THREADS - 1) / THREADS;
  Input::Raw early[HALO_ITEMS];
#pragma unroll
  for (int k = 0; k < HALO_ITEMS; k++)
    if (tile > 0) early[k] = Input::fetch(cx, first - HALO + (k * THREADS + threadIdx.x) % HALO);
  // A run climbs as far as it can while it is in registers.
  bool came_in_runs = false;
  read_stripes<Input, THREADS, ITEMS, INPUT_RUN, BATCH>(cx, threadIdx.x, first, count, count == TILE, [&](int offset, const auto& run, bool is_real) {
    if (is_real) store_run(tree.at(TILE + offset), run);
    if constexpr (sizeof run > sizeof(T)) tree.store_above(cx, run, TILE + offset), came_in_runs = true;
  });
#pragma unroll
  for (int k = 0; k < HALO_ITEMS; k++)
    if (tile > 0 && threadIdx.x < HALO) store_item(shared.halo.at(HALO + k * THREADS + threadIdx.x), Input::finish(cx, early[k]));
  __syncthreads();  // a thread starts from others' items
  if constexpr (SEARCHES) begin = shared.entries[0], end = shared.entries[1];
  const bool ends_one = begin > 0 && begin < end;
  const u64 last = begin < end ? read<Offsets>(cx, end - 1) : first, reach = ends_one ? first - read<Offsets>(cx, begin - 1) : 0;
  if (later[0] < later[1]) Offsets::prefetch(cx, later[0], lesser<u64>(later[1] - later[0], TILE));
  if constexpr (INPUT_RUN > 1)
    if (!came_in_runs) tree.climb<TILE, INPUT_RUN>(cx), __syncthreads();
  shared.climb<TILE / INPUT_RUN, HALO>(cx);
  // Offsets that are out of order may lie anywhere.
  const auto leaf_of = [&](u64 offset) { return TILE + int(lesser<u64>(offset - first, TILE - 1)); };

  // The last warp links the tile, and finishes the segment that comes from earlier ones.
  if (warp == THREADS / 32 - 1) {
    const Flagged open{tree.fold(cx, leaf_of(last), 2 * TILE), begin < end};
    const bool is_near = reach - 1 < HALO;
    T before = look_back<Flagged>(cx, cx.launch.totals, tile, open, {}, !is_last, ends_one && !is_near).before.value.value;
    if (is_near) before = shared.halo.fold(cx, 2 * HALO - reach, 2 * HALO);
    if (ends_one && lane_id() == 0) finish(cx, begin - 1, [&](u64, u64 stop) { return tree.fold_onto(cx, before, TILE, leaf_of(stop)); });
    if (is_last && lane_id() == 0 && read<Offsets>(cx, all - 1) > cx.launch.len) cx.fault(PAST_END, read<Offsets>(cx, all - 1), cx.launch.len);
    return;
  }

  for (u64 segment = begin; segment + 1 < end;) {
    const u64 stop = lesser((segment / SPAN + 1) * SPAN, end - 1);
#pragma unroll 1
    for (segment += threadIdx.x; segment < stop; segment += THREADS - 32)
      finish(cx, segment, [&](u64 start, u64 after) {
        const int leaf = leaf_of(start);
        return tree.fold(cx, leaf, leaf + int(lesser<u64>(after - start, 2 * TILE - leaf)));
      });
    segment = stop + SPAN < end ? skip_empty_spans(cx, stop / SPAN, end - 1) * SPAN : stop;
  }
}

KERNEL {
  const u32 tile = claim_tile(launch), last = launch.len / TILE;
  if (tile <= last) reduce_tile(cx, tile, tile == last);

  // A span whose offsets go down is taken too, since a tile may skip those around it.
  const u64 first = u64(tile) * SPAN;
  if (first + SPAN >= args.*ENTRIES || read<Offsets>(cx, first) < read<Offsets>(cx, first + SPAN)) return;
#pragma unroll 1
  for (u64 segment = first + threadIdx.x; segment < first + SPAN; segment += THREADS)
    finish(cx, segment, [&](u64, u64) { return read<Seed>(cx, 0); });
}
