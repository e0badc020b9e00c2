// Does what butterfly.cuh does, for a wide item whose fields are all combined alike. A stripe is transposed
// in shared memory and a lane totals each field, so what waits for later stripes is one item, not 32.

#include "block/node.cuh"

constexpr int FIELDS = sizeof(T) / sizeof(Field);

struct Stripes {
  // The gap spreads the columns over the banks.
  struct alignas(16) Column {
    Field of_lane[32], gap[16 / sizeof(Field)];
  };

  struct Shared {
    Column column[FIELDS];
    Field merged[MAX_LEVELS + 1][FIELDS];
  };

  static INLINE Shared& own() { return block_shared<Shared[THREADS / 32]>()[threadIdx.x / 32]; }

  template <int COUNT> static INLINE Field total_of(const Field* fields) {
    if constexpr (COUNT == 1) return *fields;
    else return combine_fields(total_of<COUNT / 2>(fields), total_of<COUNT / 2>(fields + COUNT / 2));
  }

  INLINE void push(Context&, int stripe, const T& node) {
    Shared& shared = own();
    Field fields[FIELDS];
    memcpy(fields, &node, sizeof node);
#pragma unroll
    for (int f = 0; f < FIELDS; f++) shared.column[f].of_lane[lane_id()] = fields[f];
    __syncwarp();
#pragma unroll 1
    for (int f = lane_id(); f < FIELDS; f += 32) {
      Field total = total_of<32>(shared.column[f].of_lane);
      int level = 0;
#pragma unroll 1
      for (; stripe >> level & 1; level++) total = combine_fields(shared.merged[level][f], total);
      shared.merged[level][f] = total;
    }
    __syncwarp();
  }

  INLINE T total(Context&, int level) {
    Field fields[FIELDS];
#pragma unroll
    for (int f = 0; f < FIELDS; f++) fields[f] = own().merged[level][f];
    T node;
    memcpy(&node, fields, sizeof node);
    return node;
  }
};
