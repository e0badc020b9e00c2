// For each tile of a merge, the position in each of its runs from which it takes items. Needs PASS,
// and `Cuts`: words that start zeroed.

INLINE u64& cut_of(Context& cx, u64 tile, int run) { return *Cuts::at(cx, (1 + tile) * WAYS + run); }

// Holds the number of the last pass in which some tile's cuts passed the next one's.
INLINE u64& broken_pass(Context& cx) { return *Cuts::at(cx, 0); }

INLINE bool is_last_tile(const Runs& runs) { return runs.start(0) + runs.before + runs.count == runs.start(WAYS); }
