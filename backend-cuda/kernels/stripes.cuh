// Moves a stretch of `Input` or `Output` with a group of LANES threads. Neighbouring threads take
// neighbouring items, so that their accesses coalesce. A full, aligned stretch moves in runs.

// Calls `take(offset, run)` for each run of the stretch: `ITEMS` for each lane, `count` of them real.
// It issues the loads of BATCH items before it uses any.
template <int LANES, int ITEMS, int RUN, int BATCH, class Take>
INLINE void read_stripes(Context& cx, int lane, u64 first, int count, bool in_runs, Take take) {
  using Item = Input::Item;
  if (in_runs) {
#pragma unroll 1
    for (int done = 0; done < ITEMS; done += BATCH) {
      Input::Raw raw[BATCH / RUN][RUN];
      const int start = done * LANES + lane * RUN;
#pragma unroll
      for (int r = 0; r < BATCH / RUN; r++) Input::fetch_run(cx, first + start + r * LANES * RUN, raw[r]);
#pragma unroll
      for (int r = 0; r < BATCH / RUN; r++) {
        Item run[RUN];
#pragma unroll
        for (int k = 0; k < RUN; k++) run[k] = Input::finish(cx, raw[r][k]);
        take(start + r * LANES * RUN, run);
      }
    }
  } else {
    constexpr int SINGLES = lesser(BATCH, 8);
#pragma unroll 1
    for (int start = lane; start < count; start += SINGLES * LANES) {
      // Past the end it loads the last item again, which spares each load a branch.
      Input::Raw raw[SINGLES];
#pragma unroll
      for (int s = 0; s < SINGLES; s++) raw[s] = Input::fetch(cx, first + lesser(start + s * LANES, count - 1));
#pragma unroll
      for (int s = 0; s < SINGLES; s++) {
        if (start + s * LANES >= count) break;
        const Item single[1] = {Input::finish(cx, raw[s])};
        take(start + s * LANES, single);
      }
    }
  }
}
