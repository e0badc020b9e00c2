// The combining order within a tile. Each thread has a row of ITEMS adjacent items, which it takes
// in groups of GROUP. Above the groups come the rows of a warp, then the warps, then the tiles.
// With FLAGGED_INPUT, `Input` is tuples of (starts a segment, item).

#include "block/node.cuh"
#include "block/ticket.cuh"
#include "views/stripes.cuh"

constexpr int WARPS = THREADS / 32, GROUPS = ITEMS / GROUP;
constexpr int WARP_ITEMS = 32 * ITEMS, TILE = THREADS * ITEMS;

// Rows wait in shared memory. They lie an odd number of words apart, so that the lanes of a warp
// read them from different banks.
constexpr int ROW_BYTES = ITEMS * sizeof(T), ROW_WORD = word_bytes(ROW_BYTES);
constexpr int ROW_STRIDE = (ROW_BYTES / ROW_WORD | 1) * ROW_WORD;

struct Shared {
  // Items too large for it are not STAGED: each group is then one item, which its thread keeps.
  alignas(16) u8 rows[STAGED ? THREADS * ROW_STRIDE : 1];
  // A bit for each item that starts a segment.
  u32 heads[SEGMENTED ? TILE / 32 : 1];
  Node warp_total[WARPS];
  // The prefix before each warp, and after the last.
  Node warp_bound[WARPS + 1];
};

INLINE u64 low_bits(int count) { return count >= 64 ? ~0ull : (1ull << count) - 1; }

struct Tile {
  Context& cx;
  Shared& shared;
  const u32 index;
  const u64 first;
  const int count, lane, warp;

  // Those of the row, which then has at most 64 items.
  u64 heads = 0;
  // Left undefined, a flag that moves along these in a loop gets the wrong round's value from ptxas 13.0.
  Node group_node[GROUPS] = {};
  Node row_node;

  INLINE explicit Tile(Context& cx)
      : cx(cx), shared(block_shared<Shared>()), index(claim_tile(cx.launch)), first(u64(index) * TILE),
        count(lesser<u64>(cx.launch.len - first, TILE)), lane(lane_id()), warp(threadIdx.x / 32) {
    prefetch_tile<Input>(cx, first, TILE, PREFETCH_TILES);
    if constexpr (SEGMENTED) {
      for (int word = lane; word < ITEMS; word += 32) shared.heads[warp * ITEMS + word] = 0;
      __syncwarp();  // any lane may mark any of those words
    }
  }

  INLINE bool is_last() const { return index + 1 == gridDim.x; }
  INLINE u64 warp_first() const { return first + warp * WARP_ITEMS; }
  INLINE u64 row_first() const { return first + threadIdx.x * ITEMS; }
  INLINE int warp_count() const { return clamp_to(count - warp * WARP_ITEMS, WARP_ITEMS); }
  INLINE int row_count() const { return clamp_to(count - int(threadIdx.x) * ITEMS, ITEMS); }

  // Where an item of this warp's chunk is staged.
  INLINE u8* staged(u32 offset) const {
    return shared.rows + (warp * 32 + offset / ITEMS) * ROW_STRIDE + offset % ITEMS * sizeof(T);
  }
  INLINE u8* staged_group(int group) const { return shared.rows + threadIdx.x * ROW_STRIDE + group * GROUP * sizeof(T); }

  // Marks heads in an aligned run of this warp's chunk, before the up-sweep.
  INLINE void mark(u32 offset, u32 bits) {
    if (bits) atomicOr(shared.heads + warp * ITEMS + offset / 32, bits << offset % 32);
  }

  // The marks of this thread's row, which fills two words or a part of one.
  INLINE u64 marked_in_row() const {
    const u32 first_bit = threadIdx.x * ITEMS;
    const u32* words = shared.heads + first_bit / 32;
    if constexpr (ITEMS > 32) return u64(words[1]) << 32 | words[0];
    else return (words[0] >> (first_bit % 32)) & low_bits(ITEMS);
  }

  // Registers cannot be indexed by a loop's counter, so the loops over groups move them along.
  // Those loops are unrolled only for a light operator, to keep compiling quick.
  INLINE void shift_groups() {
#pragma unroll
    for (int g = 0; g + 1 < GROUPS; g++) group_node[g] = group_node[g + 1];
  }

  INLINE void load_group(int g, Node (&group)[GROUP]) const {
    T values[GROUP];
    load_run(staged_group(g), values);
    const u32 bits = SEGMENTED ? heads >> g * GROUP : 0;
#pragma unroll
    for (int k = 0; k < GROUP; k++) value_of(group[k]) = values[k], set_head(group[k], bits >> k & 1);
  }

  INLINE void store_group(int g, Node (&group)[GROUP]) const {
    T values[GROUP];
#pragma unroll
    for (int k = 0; k < GROUP; k++) values[k] = value_of(group[k]);
    store_run(staged_group(g), values);
  }

  template <class Item, int RUN> INLINE void stage(int offset, const Item (&run)[RUN]) {
    if constexpr (FLAGGED_INPUT) {
      T values[RUN];
      u32 bits = 0;
#pragma unroll
      for (int k = 0; k < RUN; k++) values[k] = run[k].field1, bits |= u32(run[k].field0) << k;
      store_run(staged(offset), values);
      mark(offset, bits);
    } else {
      store_run(staged(offset), run);
    }
  }

  template <class Item> INLINE void keep(int g, const Item& item, Node& node) {
    if constexpr (FLAGGED_INPUT) value_of(node) = item.field1, heads |= u64(item.field0) << g;
    else value_of(node) = item;
    set_head(node, heads >> g & 1);
  }

  // Reads the tile and goes up its tree, as far as the warps' totals. A barrier must follow.
  INLINE void up_sweep() {
    // Move the warp's items into its threads' rows.
    if constexpr (STAGED) {
      const bool is_full = warp_count() == WARP_ITEMS;
      read_stripes<Input, 32, ITEMS, INPUT_RUN, BATCH>(cx, lane, warp_first(), warp_count(), is_full, [&](int offset, const auto& run, bool is_real) {
        if (is_real) stage(offset, run);
      });
    }
    __syncwarp();  // a row holds what other lanes loaded and marked
    if constexpr (SEGMENTED) heads |= marked_in_row();

    // Total each group, then the row, then the warp.
#pragma unroll GROUPS_UNROLLED
    for (int g = 0; g < GROUPS; g++) {
      Node group[GROUP];
      if constexpr (STAGED) load_group(g, group);
      else if (g < row_count()) keep(g, read<Input>(cx, row_first() + g), group[0]);
      sweep_up(cx, group, row_count() - g * GROUP);
      shift_groups();
      group_node[GROUPS - 1] = group[GROUP - 1];
    }
    sweep_up(cx, group_node, row_count() / GROUP);
    row_node = group_node[GROUPS - 1];
    warp_sweep_up<32>(cx, row_node, warp_count() / ITEMS);
    if (lane == 31) shared.warp_total[warp] = row_node;
  }

  // Joins the tile to the others. With `wants_bounds`, finds the prefix before each warp, and ends
  // with a barrier.
  INLINE void link(bool wants_bounds, const Prefix<Node>& seed = {}) {
    if (warp == 0) {
      const int full_warps = count / WARP_ITEMS;
      Node node = shared.warp_total[lane % WARPS];
      warp_sweep_up<WARPS>(cx, node, full_warps);
      const Bounds<Node> bounds = look_back(cx, cx.launch.totals, index, shuffle(node, WARPS - 1), seed, count == TILE, wants_bounds);
      if (wants_bounds) {
        warp_sweep_down<WARPS>(cx, node, full_warps, bounds.before, bounds.after);
        if (lane == 0) shared.warp_bound[0] = bounds.before.value;
        if (lane < WARPS) shared.warp_bound[lane + 1] = node;
      }
    }
    if (wants_bounds) __syncthreads();  // every warp reads its bounds
  }

  // Goes down the tree. Calls `take(g, before, prefixes)` with each group's inclusive prefixes.
  template <class Take> INLINE void down_sweep(Take take) {
    // Find the prefix at the end of each row, and then of each group.
    const Prefix<Node> before_warp{shared.warp_bound[warp], cx.launch.seeded || index > 0 || warp > 0};
    warp_sweep_down<32>(cx, row_node, warp_count() / ITEMS, before_warp, shared.warp_bound[warp + 1]);
    Prefix<Node> before{shuffle(row_node, lane - 1), true};
    if (lane == 0) before = before_warp;
    sweep_down(cx, group_node, row_count() / GROUP, before, row_node);

#pragma unroll GROUPS_UNROLLED
    for (int g = 0; g < GROUPS; g++) {
      // Climbing a group again costs less than the registers to keep it would.
      Node group[GROUP];
      if constexpr (STAGED) load_group(g, group);
      sweep_up(cx, group, lesser(row_count() - g * GROUP, GROUP - 1));
      sweep_down(cx, group, row_count() - g * GROUP, before, group_node[0]);
      take(g, before.value, group);
      before.value = group_node[0];
      before.exists = true;
      shift_groups();
    }
  }
};
