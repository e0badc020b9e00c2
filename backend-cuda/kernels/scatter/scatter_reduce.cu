// Folds the moves in `Input` into `Data`, with an operator that any order suits.
#include "scatter/fold.cuh"
#include "scatter/tallies.cuh"

KERNEL {
  fold_in_turn<true>(cx, [&](u64 place, Word total) {
    if (total != IDENTITY) fold_item(cx, place, total);
  });
}
