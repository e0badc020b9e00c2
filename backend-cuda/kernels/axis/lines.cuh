// The combining order for all the lines of a box at once. A slot is a group of STEP items of one line, which a
// thread holds in registers. Above the groups is a tree in shared memory, of FAN nodes to one at each level, and
// above that are the other chunks of the line.
#include "axis/box.cuh"
#include "block/node.cuh"
#include "block/ticket.cuh"

constexpr int FAN = 1 << FAN_BITS;

struct Shared {
  alignas(16) u8 nodes[2 * SLOTS * sizeof(T)];
};

// The total of a power of two of nodes.
template <int COUNT, class NodeAt> INLINE T total_of(Context& cx, NodeAt node_at, int first) {
  if constexpr (COUNT == 1) {
    return node_at(first);
  } else {
    const T left = total_of<COUNT / 2>(cx, node_at, first);
    return combine(cx, left, total_of<COUNT / 2>(cx, node_at, first + COUNT / 2));
  }
}

// Extends a prefix by fewer than twice LARGEST nodes.
template <int LARGEST, class NodeAt> INLINE void fold(Context& cx, Prefix<T>& prefix, int count, NodeAt node_at) {
  if constexpr (LARGEST > 0) {
    if (count & LARGEST) prefix = {prefix.then(cx, total_of<LARGEST>(cx, node_at, count & -2 * LARGEST)), true};
    fold<LARGEST / 2>(cx, prefix, count, node_at);
  }
}

// A level's nodes lie in the order of a box's slots. Those that share a parent make a family, and before each family
// is a place for its prefix, which also keeps neighbouring families in different banks.
struct Level {
  u8* nodes;
  // A line has 2^bits slots, of which the first `real` are. The top level has one family for each line.
  u32 inner_bits, bits, fan_bits, real, families;

  INLINE u32 staged(u32 slot) const { return slot + (slot >> (inner_bits + fan_bits) << inner_bits); }
  INLINE u32 family(u32 parent) const { return parent + (parent >> inner_bits << (inner_bits + fan_bits)); }
  // The nth node from a place, where -1 is the prefix before it.
  INLINE u8* at(u32 place, int nth) const { return nodes + (place + ((nth + 1) << inner_bits)) * sizeof(T); }
  INLINE T get(u32 place, int nth) const { return load_item<T>(at(place, nth)); }
};

struct Lines : Box {
  Context& cx;
  const int top;

  INLINE explicit Lines(Context& cx)
      : Box(cx.args, cx.args.*ACROSS < gridDim.x ? claim_tile(cx.launch) : blockIdx.x), cx(cx), top((int(along_bits) - 1) / FAN_BITS) {}

  INLINE bool is_full() const { return count.along == chunk_len(); }
  INLINE bool is_last() const { return first_along + count.along == len; }
  INLINE bool is_linked() const { return across < gridDim.x; }
  // How many of a line's first `taken` items are in a group.
  INLINE int real_in(Spot spot, u32 taken) const { return has_line(spot) ? clamp_to(taken - spot.along * STEP, STEP) : 0; }

  INLINE Level level(int height) const {
    const u32 below = FAN_BITS * height, bits = along_bits - below, fan_bits = lesser<u32>(bits, FAN_BITS);
    u8* nodes = block_shared<Shared>().nodes + (2 * SLOTS - (2 * SLOTS >> below)) * sizeof(T);
    return {nodes, inner_bits, bits, fan_bits, count.along / STEP >> below, SLOTS >> (below + fan_bits)};
  }

  INLINE Rounds rounds() const {
    return Rounds(first(), [&](u32 slot) { return spot(slot, along_bits) + Spot{0, 0, 0, 0, level(0).staged(slot)}; });
  }

  // Whether every group is whole and lies in memory as one aligned run.
  template <class View> INLINE bool has_runs() const { return inner == 1 && len % STEP == 0 && View::template has_runs<STEP>(cx, first(), STEP); }

  // Reads the first `taken` items of each line, and goes up the tree.
  INLINE void up_sweep(T (&items)[ROUNDS][STEP], u32 taken) const {
    const Rounds own = rounds();
    const auto real_of = [&](int r) { return real_in(own.spots[r], taken); };
    Input::Raw raw[ROUNDS][STEP] = {};
    if (has_runs<Input>()) {
#pragma unroll
      for (int r = 0; r < ROUNDS; r++)
        if (real_of(r) > 0) Input::fetch_run(cx, own.spots[r].position, raw[r], true);
    } else {
#pragma unroll
      for (int r = 0; r < ROUNDS; r++)
#pragma unroll
        for (int k = 0; k < STEP; k++)
          if (k < real_of(r)) raw[r][k] = Input::fetch(cx, own.spots[r].position + k * inner);
    }
#pragma unroll
    for (int r = 0; r < ROUNDS; r++) {
#pragma unroll
      for (int k = 0; k < STEP; k++)
        if (IS_STRAIGHT || k < real_of(r)) items[r][k] = Input::finish(cx, raw[r][k]);
      sweep_up(cx, items[r], real_of(r));
      store_item(level(0).at(own.spots[r].staged, 0), items[r][STEP - 1]);
    }

    __syncthreads();  // a thread goes on from others' nodes
#pragma unroll 1
    for (int height = 0; height < top; height++) {
      const Level below = level(height), above = level(height + 1);
#pragma unroll 1
      for (u32 parent = threadIdx.x; parent < below.families; parent += THREADS) {
        const Spot at = spot(parent, above.bits);
        if (should_combine(has_line(at) && at.along < above.real))
          store_item(above.at(above.staged(parent), 0), total_of<FAN>(cx, [&](int nth) { return below.get(below.family(parent), nth); }, 0));
      }
      __syncthreads();
    }
  }

  // Joins a line to its other chunks, as in a Fenwick tree: a chunk publishes the total of the largest aligned
  // block of them that it ends, so a prefix takes a read for each set bit of its number.
  INLINE Bounds<T> link(u32 line, bool wants_bounds) const {
    const auto entry = [&](u32 of_chunk) { return reinterpret_cast<Entry<T>*>(cx.launch.totals) + ((u64(of_chunk) * across + box) << inner_bits) + line; };
    const auto await = [&](u32 of_chunk) {
      T total{};
      entry(of_chunk)->await(total, cx.launch.epoch);
      return total;
    };
    Prefix<T> block{{}, false};
    u32 joined = 1;
    if (is_full()) {
      const Level highest = level(top);
      fold<FAN>(cx, block, highest.real, [&](int nth) { return highest.get(highest.family(line), nth); });
#pragma unroll 1
      for (; chunk & joined; joined *= 2) block.value = combine(cx, await(chunk - joined), block.value);
      if (!is_last()) entry(chunk)->publish(block.value, cx.launch.epoch);
    }

    Prefix<T> before{read<Seed>(cx, 0), cx.launch.seeded}, before_block = before;
#pragma unroll 1
    for (u32 done = 0; wants_bounds && done < chunk;) {
      done += 1u << (31 - __clz(chunk - done));
      before = {before.then(cx, await(done - 1)), true};
      if (done + joined <= chunk + 1) before_block = before;
    }
    return {before, wants_bounds && is_full() ? before_block.then(cx, block.value) : block.value};
  }
};
