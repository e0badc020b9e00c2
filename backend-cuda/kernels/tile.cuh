// The combining order within a tile. Each thread has a row of ITEMS adjacent items, which it takes
// in groups of GROUP. Above the groups come the rows of a warp, then the warps, then the tiles.
//
// Needs THREADS, ITEMS, GROUP, GROUPS_UNROLLED, STAGED, INPUT_RUN, BATCH and PREFETCH_TILES.

constexpr int WARPS = THREADS / 32, GROUPS = ITEMS / GROUP;
constexpr int WARP_ITEMS = 32 * ITEMS, TILE = THREADS * ITEMS;

// Rows wait in shared memory. They lie an odd number of words apart, so that the lanes of a warp
// read them from different banks.
constexpr int ROW_BYTES = ITEMS * sizeof(T), ROW_WORD = word_bytes(ROW_BYTES);
constexpr int ROW_STRIDE = (ROW_BYTES / ROW_WORD | 1) * ROW_WORD;

struct Shared {
  // Items too large for it are not STAGED: each group is then one item, which its thread keeps.
  alignas(16) u8 rows[STAGED ? THREADS * ROW_STRIDE : 1];
  T warp_total[WARPS];
  // The prefix before each warp, and after the last.
  T warp_bound[WARPS + 1];
};

INLINE int clamp_to(int value, int most) { return value < 0 ? 0 : lesser(value, most); }

struct Tile {
  Context& cx;
  Shared& shared;
  const u32 index;
  const u64 first;
  const int count, lane, warp;

  T group_node[GROUPS];
  T row_node;

  INLINE explicit Tile(Context& cx)
      : cx(cx), shared(block_shared<Shared>()), index(claim_tile(cx.launch)), first(u64(index) * TILE),
        count(lesser<u64>(cx.launch.len - first, TILE)), lane(lane_id()), warp(threadIdx.x / 32) {}

  INLINE bool is_last() const { return index + 1 == gridDim.x; }
  INLINE u64 warp_first() const { return first + warp * WARP_ITEMS; }
  INLINE int warp_count() const { return clamp_to(count - warp * WARP_ITEMS, WARP_ITEMS); }
  INLINE int row_count() const { return clamp_to(count - int(threadIdx.x) * ITEMS, ITEMS); }

  // Where an item of this warp's stretch is staged.
  INLINE u8* staged(u32 offset) const {
    return shared.rows + (warp * 32 + offset / ITEMS) * ROW_STRIDE + offset % ITEMS * sizeof(T);
  }
  INLINE u8* staged_group(int group) const { return shared.rows + threadIdx.x * ROW_STRIDE + group * GROUP * sizeof(T); }

  // Registers cannot be indexed by a loop's counter, so the loops over groups move them along.
  // Those loops are unrolled only for a light operator, to keep compiling quick.
  INLINE void shift_groups() {
#pragma unroll
    for (int g = 0; g + 1 < GROUPS; g++) group_node[g] = group_node[g + 1];
  }

  // Reads the tile and goes up its tree, as far as the warps' totals.
  INLINE void climb() {
    // Keeps memory busy while tiles wait: the later tile will find its items in L2.
    const u64 ahead = first + u64(PREFETCH_TILES) * TILE;
    if (PREFETCH_TILES > 0 && ahead + TILE <= cx.launch.len) Input::prefetch(cx, ahead, TILE);

    if constexpr (STAGED) {
      const bool in_runs = warp_count() == WARP_ITEMS && Input::has_runs<INPUT_RUN>(cx, warp_first(), WARP_ITEMS);
      read_stripes<32, ITEMS, INPUT_RUN, BATCH>(cx, lane, warp_first(), warp_count(), in_runs,
                                                [&](int offset, const auto& run) { store_run(staged(offset), run); });
      __syncwarp();  // a row holds what other lanes loaded
    }

#pragma unroll GROUPS_UNROLLED
    for (int g = 0; g < GROUPS; g++) {
      T group[GROUP];
      if constexpr (STAGED) load_run(staged_group(g), group);
      else if (g < row_count()) group[0] = read<Input>(cx, first + threadIdx.x * ITEMS + g);
      sweep_up(cx, group, row_count() - g * GROUP);
      shift_groups();
      group_node[GROUPS - 1] = group[GROUP - 1];
    }
    sweep_up(cx, group_node, row_count() / GROUP);
    row_node = group_node[GROUPS - 1];
    warp_sweep_up<32>(cx, row_node, warp_count() / ITEMS);
    if (lane == 31) shared.warp_total[warp] = row_node;
    __syncthreads();  // the first warp reads all the totals
  }

  // Joins the tile to the others. With `wants_bounds`, finds the prefix before each warp.
  INLINE void link(bool wants_bounds) {
    if (warp == 0) {
      const int full_warps = count / WARP_ITEMS;
      T node = shared.warp_total[lane % WARPS];
      warp_sweep_up<WARPS>(cx, node, full_warps);
      const Bounds bounds = look_back(cx, index, shuffle(node, WARPS - 1), count == TILE, wants_bounds);
      if (wants_bounds) {
        warp_sweep_down<WARPS>(cx, node, full_warps, bounds.before, bounds.after);
        if (lane == 0) shared.warp_bound[0] = bounds.before.value;
        if (lane < WARPS) shared.warp_bound[lane + 1] = node;
      }
    }
    if (wants_bounds) __syncthreads();  // every warp reads its bounds
  }

  // Goes down the tree. Calls `take(g, before, prefixes)` with each group's inclusive prefixes.
  template <class Take> INLINE void descend(Take take) {
    const Prefix before_warp{shared.warp_bound[warp], cx.launch.seeded || index > 0 || warp > 0};
    warp_sweep_down<32>(cx, row_node, warp_count() / ITEMS, before_warp, shared.warp_bound[warp + 1]);
    Prefix before{shuffle(row_node, lane - 1), true};
    if (lane == 0) before = before_warp;
    sweep_down(cx, group_node, row_count() / GROUP, before, row_node);

#pragma unroll GROUPS_UNROLLED
    for (int g = 0; g < GROUPS; g++) {
      // Climbing a group again costs less than the registers to keep it would.
      T group[GROUP];
      if constexpr (STAGED) load_run(staged_group(g), group);
      sweep_up(cx, group, lesser(row_count() - g * GROUP, GROUP - 1));
      sweep_down(cx, group, row_count() - g * GROUP, before, group_node[0]);
      take(g, before.value, group);
      before.value = group_node[0];
      before.exists = true;
      shift_groups();
    }
  }
};
