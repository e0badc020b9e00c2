// What the kernels share that fold moves into a few places in the combining order, with no sort.
//
// That order is a tree over the positions that the moves would have if they were sorted by place. A block takes
// a chunk of the moves, and `Starts` tells it its first position in each place. It writes to `Totals` those of
// the aligned groups of GROUP positions that are all its own, and to `Edges` its items of the two that are not.
#include "block/node.cuh"

INLINE u64 start_of(Context& cx, u64 place, u64 chunk) { return read<Starts>(cx, place * cx.args.*CHUNKS + chunk); }

// After the starts. It is set if some chunk's moves were not as counted, as a fault can bring about.
INLINE u64& miscount(Context& cx) { return *Starts::at(cx, cx.args.*PLACES * cx.args.*CHUNKS + 1); }

// A chunk's items of the group that it completes, or of the one that it leaves open.
INLINE T* edge(Context& cx, u64 place, u64 chunk, bool is_open) { return Edges::at(cx, ((place * cx.args.*CHUNKS + chunk) * 2 + is_open) * GROUP); }
