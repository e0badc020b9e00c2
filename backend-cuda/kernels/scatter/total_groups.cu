// Sorts each tile of a chunk by place in shared memory, and totals the groups that this fills. A group lies
// there in pieces of PIECE items, and there is a thread for each piece of one group of each place.
#include "scatter/chunks.cuh"
#include "views/views.cuh"

constexpr int WARPS = THREADS / 32, TILE = THREADS * ITEMS;
constexpr u32 PIECES_EACH = GROUP / PIECE, MAX_PLACES = THREADS / PIECES_EACH, NOWHERE = MAX_PLACES;

struct alignas(16) Piece {
  u8 bytes[PIECE_BYTES];

  INLINE void copy(const Piece& other) {
#pragma unroll 8
    for (int word = 0; word < PIECE_BYTES / 16; word++) reinterpret_cast<uint4*>(bytes)[word] = reinterpret_cast<const uint4*>(other.bytes)[word];
  }

  INLINE void write(T* to) const {
#pragma unroll 1
    for (int k = 0; k < PIECE; k++) to[k] = load_item<T>(bytes + k * sizeof(T));
  }

  template <int COUNT> INLINE T total(Context& cx, int first) const {
    if constexpr (COUNT * sizeof(T) <= 32 || COUNT == 1) {
      T run[COUNT];
      load_run(bytes + first * sizeof(T), run);
      sweep_up(cx, run, COUNT);
      return run[COUNT - 1];
    } else {
      const T left = total<COUNT / 2>(cx, first);
      return combine(cx, left, total<COUNT / 2>(cx, first + COUNT / 2));
    }
  }
};

struct Shared {
  // How many items each warp has for each place, and then the slot of the first. The last is for NOWHERE.
  u32 next[WARPS][MAX_PLACES + 1];
  // For each place, what takes its groups to their numbers in `Totals`, and the first number that is all the chunk's.
  u64 shift[MAX_PLACES], first_own[MAX_PLACES];
  // That of each group that is full.
  u16 place_of[TILE / GROUP + 2 * MAX_PLACES];
  u32 used;
};

// How many of the warp's items so far have this place.
INLINE u32 rank_in_warp(u32* counts, u32 place) {
  u32 alike = LANES_STAY_TOGETHER ? lanes_with_byte(place) : __match_any_sync(ALL_LANES, place);
  if (LANES_STAY_TOGETHER && NOWHERE > 0xFF) {
    const u32 dropped = __ballot_sync(ALL_LANES, place == NOWHERE);
    alike = place == NOWHERE ? dropped : alike & ~dropped;
  }
  const u32 rank = counts[place] + __popc(alike & ((1u << lane_id()) - 1));
  __syncwarp();  // the last lane of each place moves its count on
  if (!(alike & ~1u << lane_id())) counts[place] = rank + 1;
  __syncwarp();
  return rank;
}

// Gives each of a thread's moves its value, and a tag with its place below its rank.
INLINE void read_moves(Context& cx, u64 first, int count, u32* counts, T (&values)[ITEMS], u32 (&tags)[ITEMS]) {
  const int offset = threadIdx.x / 32 * 32 * ITEMS + lane_id();
  const u32 places = cx.args.*PLACES;
  Input::Raw raw[ITEMS];
  if (count == TILE) {
#pragma unroll
    for (int k = 0; k < ITEMS; k++) raw[k] = Input::fetch(cx, first + offset + 32 * k);
  } else {
#pragma unroll
    for (int k = 0; k < ITEMS; k++) raw[k] = Input::fetch(cx, first + lesser(offset + 32 * k, count - 1));
  }
  for (u32 place = lane_id(); place <= NOWHERE; place += 32) counts[place] = 0;
  __syncwarp();  // any lane may count in any place
#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    const Input::Item move = Input::finish(cx, raw[k]);
    const bool is_kept = (32 * k < count - offset) & move.field0 & (u64(move.field1) < places);
    const u32 place = is_kept ? u32(move.field1) : NOWHERE;
    values[k] = move.field2, tags[k] = rank_in_warp(counts, place) << 16 | place;
  }
}

// Neighbouring lanes total the pieces of a group.
INLINE void total_groups(Context& cx, const Shared& shared, const Piece* pieces, u32 used) {
#pragma unroll 1
  for (u32 at = threadIdx.x; at - lane_id() < used * PIECES_EACH; at += THREADS) {
    const u32 group = at / PIECES_EACH, place = group < used ? shared.place_of[group] : NOWHERE;
    const u64 number = shared.shift[place % MAX_PLACES] + group;
    const bool is_whole = place != NOWHERE && number >= shared.first_own[place % MAX_PLACES] && number < cx.launch.len / GROUP;
    T total{};
    if (is_whole) total = pieces[at].total<PIECE>(cx, 0);
    warp_sweep_up<PIECES_EACH>(cx, total, is_whole ? 32 : 0);
    if (is_whole && at % PIECES_EACH == PIECES_EACH - 1) Totals::write(cx, number, total);
  }
}

KERNEL {
  Shared& shared = block_shared<Shared>();
  const u32 own = threadIdx.x / PIECES_EACH, piece = threadIdx.x % PIECES_EACH;
  const bool has_place = own < args.*PLACES, leads = has_place && piece == 0;
  // Each place's open group waits for the next tile in front of the tile's groups.
  Piece *const open = &launched_shared<Piece>() + threadIdx.x, *const pieces = &launched_shared<Piece>() + args.*PLACES * PIECES_EACH;
  u32* const next = shared.next[threadIdx.x / 32];

  u64 position = has_place ? start_of(cx, own, blockIdx.x) : 0;
  const u64 first_own = (position + GROUP - 1) / GROUP;
  if (piece == 0) shared.first_own[own] = first_own, shared.shift[own] = 0;
  if (threadIdx.x == 0) shared.used = 0;

  const u64 begin = blockIdx.x * args.*CHUNK_LEN, end = lesser(begin + args.*CHUNK_LEN, launch.len);
  for (u64 first = begin; first < end; first += TILE) {
    T values[ITEMS];
    u32 tags[ITEMS];
    read_moves(cx, first, lesser<u64>(end - first, TILE), next, values, tags);
    if (PREFETCHES && first + 2 * TILE <= end) Input::prefetch(cx, first + TILE, TILE);
    __syncthreads();  // a thread for each place adds up the warps' counts

    // Give each place the groups that it fills and one more, starting with its open one.
    const u64 number = position / GROUP;
    u32 group = 0, total = 0;
    if (leads) {
#pragma unroll
      for (int w = 0; w < WARPS; w++) total += shared.next[w][own];
      const u32 filled = (position % GROUP + total) / GROUP;
      group = atomicAdd(&shared.used, filled + 1);
      u32 slot = group * GROUP + position % GROUP;
#pragma unroll
      for (int w = 0; w < WARPS; w++) {
        const u32 of_warp = shared.next[w][own];
        shared.next[w][own] = slot, slot += of_warp;
      }
      shared.shift[own] = number - group;
      shared.place_of[group + filled] = NOWHERE;
    }
    group = shuffle(group, lane_id() - piece), position += shuffle(total, lane_id() - piece);
    Piece* const head = pieces + group * PIECES_EACH + piece;
    if (has_place) head->copy(*open);
    __syncthreads();  // each warp knows where its items go

    const u32 used = shared.used;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      const u32 place = tags[k] & 0xFFFF, slot = next[place] + (tags[k] >> 16);
      if (place != NOWHERE) store_item(pieces->bytes + slot * u32(sizeof(T)) + slot / PIECE * u32(PIECE_BYTES - PIECE * sizeof(T)), values[k]);
      if (place != NOWHERE && slot % GROUP == GROUP - 1) shared.place_of[slot / GROUP] = place;
    }
    __syncthreads();  // the tile is sorted

    total_groups(cx, shared, pieces, used);
    const u32 filled = position / GROUP - number;
    if (filled > 0 && number < first_own) head->write(edge(cx, own, blockIdx.x, false) + piece * PIECE);
    if (has_place) open->copy(head[filled * PIECES_EACH]);
    if (threadIdx.x == 0) shared.used = 0;
  }

  if (!has_place) return;
  open->write(edge(cx, own, blockIdx.x, true) + piece * PIECE);
  if (position != start_of(cx, own, blockIdx.x + 1)) miscount(cx) = 1;
}
