// Reads a chunk of a view with a group of LANES threads. Neighbouring threads take neighbouring
// items, so that their accesses coalesce. A full chunk moves in runs.

#include "views/views.cuh"

// The compiler would otherwise move some of them down to their uses, where each is waited for alone.
INLINE void keep_loads_here() { asm volatile("" ::: "memory"); }

// Calls `take(offset, run, is_real)` for each run of the chunk: `ITEMS` for each lane, `count` of
// them real. All the lanes make each call together. It issues the loads of BATCH items before it uses any.
template <class View, int LANES, int ITEMS, int RUN, int BATCH, class Take>
INLINE void read_stripes(Context& cx, int lane, u64 first, int count, bool is_full, Take take) {
  using Item = typename View::Item;
  // A short run that is not aligned can be loaded item by item, since L1 serves all but the first.
  const bool is_aligned = is_full && View::template has_runs<RUN>(cx, first, LANES * ITEMS);
  if (is_aligned || is_full && RUN <= 4) {
#pragma unroll 1
    for (int done = 0; done < ITEMS; done += BATCH) {
      typename View::Raw raw[BATCH / RUN][RUN];
      const int start = done * LANES + lane * RUN;
      if (is_aligned || RUN > 4) {
#pragma unroll
        for (int r = 0; r < BATCH / RUN; r++) View::fetch_run(cx, first + start + r * LANES * RUN, raw[r], true);
      } else {
#pragma unroll
        for (int r = 0; r < BATCH / RUN; r++) View::fetch_run(cx, first + start + r * LANES * RUN, raw[r], false);
        keep_loads_here();
      }
#pragma unroll
      for (int r = 0; r < BATCH / RUN; r++) {
        Item run[RUN];
#pragma unroll
        for (int k = 0; k < RUN; k++) run[k] = View::finish(cx, raw[r][k]);
        take(start + r * LANES * RUN, run, true);
      }
    }
  } else {
    constexpr int SINGLES = lesser(BATCH, 8);
#pragma unroll 1
    for (int done = 0; done < count; done += SINGLES * LANES) {
      // Past the end it loads the last item again, which spares each load a branch.
      typename View::Raw raw[SINGLES];
#pragma unroll
      for (int s = 0; s < SINGLES; s++) raw[s] = View::fetch(cx, first + lesser(done + s * LANES + lane, count - 1));
      keep_loads_here();
#pragma unroll
      for (int s = 0; s < SINGLES; s++) {
        if (done + s * LANES >= count) break;
        const int offset = done + s * LANES + lane;
        Item single[1];
        if (offset < count) single[0] = View::finish(cx, raw[s]);
        take(offset, single, offset < count);
      }
    }
  }
}

// Keeps memory busy while tiles wait for each other: a later tile will find its items in L2.
template <class View> INLINE void prefetch_tile(Context& cx, u64 first, int tile_len, int tiles_ahead) {
  const u64 ahead = first + u64(tiles_ahead) * tile_len;
  if (tiles_ahead > 0 && ahead + tile_len <= cx.launch.len) View::prefetch(cx, ahead, tile_len);
}
