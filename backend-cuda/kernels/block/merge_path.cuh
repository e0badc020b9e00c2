// Where to cut two sorted runs so that some number of their merged items come before the cut. It
// serves tiles in global memory and rows in shared memory alike, through `item_at(position)`.

#include "block/order.cuh"
#include "warp/lanes.cuh"

template <class Index> struct TwoRuns {
  Index begin, seam, end;
};

// A position in each run.
template <class Index> struct Cut {
  Index first, second;
};

// Green, McColl and Bader's merge path: ties go to the first run. It looks first at every GRAIN-th item.
// Cuts that lie GRAIN apart then probe the same few items of both runs, and find them in L2. With no GRAIN,
// the lanes of a warp search together.
template <int GRAIN, class Index, class ItemAt>
INLINE Cut<Index> cut_stably(Context& cx, ItemAt item_at, TwoRuns<Index> runs, Index before) {
  const Index sum = runs.begin + runs.seam + before;
  Index least = runs.begin + before - lesser(before, runs.end - runs.seam), most = lesser(runs.begin + before, runs.seam);
  const auto first_leads = [&](Index at) { return !precedes(cx, item_at(sum - 1 - at), item_at(at)); };
  if constexpr (GRAIN > 1) {
    const auto grains = [](Index at) { return (at + GRAIN - 1) / GRAIN; };
    const Index bound = GRAIN * partition_point(grains(least), grains(most), [&](Index grain) { return first_leads(grain * GRAIN); });
    if (bound >= least + GRAIN) least = bound - GRAIN + 1;
    most = lesser(most, bound);
  }
  const Index first = GRAIN == 0 ? warp_partition_point(least, most, first_leads) : partition_point(least, most, first_leads);
  return {first, sum - first};
}

// Baxter's balanced path: among items that tie, the nth of one run stays with the nth of the other.
// It mends a stable cut, which may then have one more item before it. The twin of `Walk::cut` in impel-core.
template <class Index, class ItemAt>
INLINE Cut<Index> keeping_pairs(Context& cx, ItemAt item_at, TwoRuns<Index> runs, Cut<Index> cut) {
  if (cut.first == runs.begin || cut.second == runs.end) return cut;
  const T next = item_at(cut.second);
  const auto is_below = [&](Index at) { return precedes(cx, item_at(at), next); };
  if (is_below(cut.first - 1)) return cut;

  const Index tied_first = cut.first - partition_point(runs.begin, cut.first - 1, is_below);
  const Index tied_second = cut.second - partition_point(runs.seam, cut.second, is_below);
  const Index lead = tied_first - lesser(tied_first, tied_second), wanted = lesser(cut.second + (lead + 1) / 2, runs.end);
  const Index second = partition_point(cut.second, wanted, [&](Index at) { return !precedes(cx, next, item_at(at)); });
  return {cut.first - lesser(second - cut.second, lead / 2), second};
}
