// Does what reduce.cu does, for short inputs, and for items of which shared memory would hold too few.
//
// A lane totals a row of ITEMS adjacent items in its registers, and 32 rows make a stripe. A warp takes
// 2^LEVELS stripes, which `Stripes` totals. Above the warps come the tiles, of which only the last waits
// for its prefix.

#include "block/node.cuh"
#include "block/ticket.cuh"
#include "generated/parts.cuh"
#include "views/views.cuh"

constexpr int WARPS = THREADS / 32, STRIPE = 32 * ITEMS;
// One tile in 32 waits for others. So few cannot fill a GPU, and keep those others from starting.
constexpr u32 MAX_TILES_WITHOUT_TICKETS = 512;

using Raw = Input::Raw;

struct Shared {
  T warp_total[WARPS];
};

template <int FIRST, int COUNT> INLINE T total_of(Context& cx, const Raw (&raw)[ITEMS]) {
  if constexpr (COUNT == 1) {
    return Input::finish(cx, raw[FIRST]);
  } else {
    const T left = total_of<FIRST, COUNT / 2>(cx, raw);
    return combine(cx, left, total_of<FIRST + COUNT / 2, COUNT / 2>(cx, raw));
  }
}

// Extends a prefix by the first `real` lanes' nodes, which have been swept up.
INLINE void extend(Context& cx, Prefix<T>& prefix, const T& node, int real) {
#pragma unroll 1
  for (int done = 0; done < real;) {
    done += 1 << (31 - __clz(real - done));
    prefix = {prefix.then(cx, shuffle(node, done - 1)), true};
  }
}

KERNEL {
  Shared& shared = block_shared<Shared>();
  const u32 tile = shuffle(gridDim.x <= MAX_TILES_WITHOUT_TICKETS ? blockIdx.x : claim_tile(launch), 0);
  // The shuffle shows the compiler that the lanes stay together, which spares it a second copy of each merge.
  const int lane = lane_id(), warp = shuffle(threadIdx.x / 32, 0), levels = args.*LEVELS, warp_len = STRIPE << levels;
  const u64 tile_first = u64(tile) * WARPS * warp_len, first = tile_first + warp * warp_len;
  const int tile_count = lesser<u64>(launch.len - tile_first, WARPS * warp_len), full_warps = tile_count / STRIPE >> levels;
  const int count = clamp_to(tile_count - warp * warp_len, warp_len), rows = count / ITEMS, stripes = rows / 32;

  // Total the rows, with the next one's loads in flight during the merges. A part stripe stays in `node`.
  const bool in_runs = Input::has_runs<ITEMS>(cx, first, rows * ITEMS);
  Stripes earlier;
  T node{};
  Raw raw[ITEMS];
  if (lane < rows) Input::fetch_run(cx, first + lane * ITEMS, raw, in_runs);
#pragma unroll 1
  for (int stripe = 0;; stripe++) {
    const int row = 32 * stripe + lane;
    if (row < rows) node = total_of<0, ITEMS>(cx, raw);
    if (stripe == stripes) break;
    if (row + 32 < rows) Input::fetch_run(cx, first + (row + 32) * ITEMS, raw, in_runs);
    earlier.push(cx, stripe, node);
  }
  if (warp < full_warps) {
    const T total = earlier.total(cx, levels);
    if (lane == 0) shared.warp_total[warp] = total;
  }
  __syncthreads();  // one warp reads all the totals: the first that is not full, if there is one
  if (warp != full_warps % WARPS) return;

  // Join the tile to the others.
  const bool is_full = full_warps == WARPS, is_last = tile + 1 == gridDim.x;
  T warp_node = shared.warp_total[lane % WARPS];
  warp_sweep_up<WARPS>(cx, warp_node, full_warps);
  const Bounds<T> bounds = look_back(cx, launch.totals, tile, shuffle(warp_node, WARPS - 1), {read<Seed>(cx, 0), launch.seeded}, is_full, is_last);
  if (!is_last) return;

  // What is left comes in blocks that get ever shorter: warps, stripes, rows and items.
  Prefix<T> prefix = bounds.before;
  if (is_full) {
    prefix.value = bounds.after;
  } else {
    extend(cx, prefix, warp_node, full_warps);
#pragma unroll 1
    for (int level = levels - 1; level >= 0; level--)
      if (stripes >> level & 1) prefix = {prefix.then(cx, earlier.total(cx, level)), true};
#pragma unroll 1
    for (int of_items = 0; of_items < 2; of_items++) {
      const int real = of_items ? count % ITEMS : rows % 32;
      if (of_items && lane < real) node = read<Input>(cx, first + rows * ITEMS + lane);
      if (real > 1) warp_sweep_up<32>(cx, node, real);
      extend(cx, prefix, node, real);
    }
  }
  if (lane != 0) return;
  if constexpr (RETURNS) *reinterpret_cast<T*>(launch.result) = prefix.value;
  else Output::write(cx, 0, prefix.value);
  tell_host(launch);
}
