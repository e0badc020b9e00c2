// A thread reads a row of WIDTH items, and keeps its first ITEMS in order in registers. It writes KEPT of them.
// The order must be a true one, and safe on any items.
#include "block/order.cuh"

INLINE void insert(Context& cx, T (&firsts)[ITEMS], u32 filled, const T& item) {
  bool goes_before = filled < ITEMS || precedes(cx, item, firsts[ITEMS - 1]);
#pragma unroll
  for (int place = ITEMS - 1; place > 0; place--) {
    const bool goes_further = (filled < place) | precedes(cx, item, firsts[place - 1]);
    firsts[place] = goes_further ? firsts[place - 1] : goes_before ? item : firsts[place];
    goes_before = goes_further;
  }
  if (goes_before) firsts[0] = item;
}

KERNEL {
  const u32 width = args.*WIDTH, kept = args.*KEPT;
  const u64 row = u64(blockIdx.x) * THREADS + threadIdx.x, first = row * width;
  if (first >= launch.len) return;

  T firsts[ITEMS] = {};
  const bool in_runs = width % RUN == 0 && Input::has_runs<RUN>(cx, first, width);
#pragma unroll 1
  for (u32 done = 0; done < width; done += RUN) {
    Input::Raw raw[RUN];
    if (in_runs) {
      Input::fetch_run(cx, first + done, raw, true);
    } else {
#pragma unroll
      for (int k = 0; k < RUN; k++) raw[k] = Input::fetch(cx, first + lesser(done + k, width - 1));
    }
#pragma unroll
    for (int k = 0; k < RUN; k++)
      if (done + k < width) insert(cx, firsts, done + k, Input::finish(cx, raw[k]));
  }

  Input::Item items[ITEMS];
#pragma unroll
  for (int k = 0; k < ITEMS; k++) items[k] = firsts[k];
  if (kept == ITEMS && Output::has_runs<ITEMS>(cx, row * kept, kept)) return Output::write_run(cx, row * kept, items);
#pragma unroll
  for (int k = 0; k < ITEMS; k++)
    if (k < kept) Output::write(cx, row * kept + k, items[k]);
}
