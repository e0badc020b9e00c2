// Moves the items between `Data` and `Spare` in the order of one digit, as Adinets and Merrill's
// Onesweep does: a tile sorts itself in shared memory, and learns by looking back where each of its
// bins goes. It counts before it ranks, so that its counts are long published when others need them.
//
// Every digit has a launch, which learns on the GPU whether it has work and which way it goes. So the
// host never waits.
//
// There are at least BINS threads. `Entries` has for each tile and bin a word that starts zeroed, with two
// bits to spare above any position. A WINDOW of them comes before the first tile's, for a look-back to read past.

#include "block/ticket.cuh"
#include "sort/ranking.cuh"
#include "views/stripes.cuh"

using Place = Entries::Item;

// An entry counts a tile's items, or those of all the tiles through it. Each sweep writes every entry,
// so the parity of the sweep tells a new one from an old one.
constexpr Place ODD_SWEEP = Place(1) << (8 * sizeof(Place) - 1), THROUGH = ODD_SWEEP / 2;

struct Shared : Ranking {
  // What takes a slot of each bin to its place in the output.
  Place shift[BINS];
  Place warp_sums[2][BINS / 32];
};

// The sum of the counts of the bins before this thread's, in two steps with a barrier between.
struct BinSum {
  Place* warp_sums;
  Place in_warp;

  INLINE void post(Place count) {
    Place sum = count;
#pragma unroll
    for (int step = 1; step < 32; step *= 2) {
      const Place earlier = shuffle(sum, lane_id() - step);
      if (lane_id() >= step) sum += earlier;
    }
    if (lane_id() == 31) warp_sums[threadIdx.x / 32] = sum;
    in_warp = sum - count;
  }

  INLINE Place before() const {
    Place sum = in_warp;
#pragma unroll
    for (int warp = 0; warp + 1 < BINS / 32; warp++) sum += warp < int(threadIdx.x / 32) ? warp_sums[warp] : 0;
    return sum;
  }
};

// How many items of this thread's bin go before those of a tile other than the first. It reads a
// window of entries at once, since tiles start far more often than one read returns.
INLINE Place look_back_in_bin(const Place* entry, Place parity) {
  for (Place sum = 0;;) {
    Place seen[WINDOW], last = 0;
#pragma unroll
    for (int k = 0; k < WINDOW; k++) seen[k] = load_relaxed(entry - (k + 1) * BINS) ^ parity;
    // It stops at an entry that is old, or counts all the rest.
    int taken = 0;
#pragma unroll
    for (int k = 0; k < WINDOW; k++) {
      last = last < THROUGH ? seen[k] : last;
      if (last < THROUGH) sum += last, taken++;
    }
    if (last >= ODD_SWEEP) __nanosleep(20);
    else if (last >= THROUGH) return sum + last - THROUGH;
    entry -= taken * BINS;
  }
}

// A short tile is filled up with copies of its last item.
template <class From> INLINE void load(Context& cx, u64 first, int count, T (&items)[ITEMS]) {
  const int offset = place_in_tile(0);
  if (count == TILE) {
#pragma unroll
    for (int k = 0; k < ITEMS; k++) items[k] = read<From>(cx, first + offset + 32 * k);
    prefetch_tile<From>(cx, first, TILE, PREFETCH_TILES);
  } else {
    const T last = read<From>(cx, first + count - 1);
#pragma unroll
    for (int k = 0; k < ITEMS; k++) items[k] = offset + 32 * k < count ? T(read<From>(cx, first + offset + 32 * k)) : last;
  }
}

template <class From, class To> INLINE void store(Context& cx, const Shared& shared, u64 first, int count, int digit) {
  const auto bin_of = [&](const T& item) { return digit_of(bits_of(cx, item), digit); };
  const auto put = [&](int slot) {
    const T item = shared.items.get(slot);
    To::write(cx, guarded(Place(shared.shift[bin_of(item)] + slot), cx.launch.len), item);
  };
  if (count == TILE) {
#pragma unroll 8
    for (int k = 0; k < ITEMS; k++) put(k * THREADS + threadIdx.x);
  } else {
    // The copies lie at the end of their bin.
    const int copies = TILE - count, gap = shared.next[WARPS - 1][bin_of(read<From>(cx, first + count - 1))] - copies;
#pragma unroll 2
    for (int real = threadIdx.x; real < count; real += THREADS) put(real < gap ? real : real + copies);
  }
}

KERNEL {
  Shared& shared = large_shared<Shared>();
  const int digit = args.*DIGIT, bin = threadIdx.x, warp = threadIdx.x / 32;
  // Learn whether this digit has work, and which way the items go.
  const u32 found = *findings(cx);
  const bool has_work = (found & (UNSORTED | KEY_FAULTED)) == UNSORTED;
  const u32 varying = has_work ? found % UNSORTED : 0;
  // An odd number of sweeps would end in `Spare`, so the first digit with no need of one has one too.
  const u32 swept = __popc(varying) % 2 ? varying | (varying + 1) : varying;
  if (!(swept >> digit & 1)) return;
  const bool from_data = __popc(swept & ((1u << digit) - 1)) % 2 == 0;

  if (!(varying >> digit & 1)) {
    const u64 first = u64(blockIdx.x) * TILE, end = lesser(first + TILE, launch.len);
#pragma unroll 4
    for (u64 at = first + threadIdx.x; at < end; at += THREADS) {
      if (from_data) Spare::write(cx, at, read<Data>(cx, at));
      else Data::write(cx, at, read<Spare>(cx, at));
    }
    return;
  }

  // Load the tile into registers.
  const u32 tile = claim_tile(launch);
  const u64 first = u64(tile) * TILE;
  const int count = lesser<u64>(launch.len - first, TILE);
  T items[ITEMS];
  if (from_data) load<Data>(cx, first, count, items);
  else load<Spare>(cx, first, count, items);

  // Count each warp's items in each bin.
  u32* const next = shared.next[warp];
#pragma unroll
  for (int k = 0; k < BINS; k += 32) next[k + lane_id()] = 0;
  __syncwarp();  // any lane may count in any bin
#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    // The compiler cannot tell that this adds zero, or it would keep each bin in a register for the ranking.
    T same = items[k];
    each_piece<T>([&](int p) { set_piece(same, p, get_piece(same, p) + digit / BINS); });
    atomicAdd(next + digit_of(bits_of(cx, same), digit), 1u);
  }
  __syncthreads();  // a thread for each bin adds up the warps' counts

  // Publish the tile's counts, and find where each warp's part of each bin starts within the tile.
  Place* const entry = Entries::at(cx, u64(WINDOW + tile) * BINS + bin % BINS);
  const Place parity = __popc(varying & ((1u << digit) - 1)) % 2 ? 0 : ODD_SWEEP;
  BinSum slots{shared.warp_sums[0], 0}, places{shared.warp_sums[1], 0};
  u32 total = 0;
  if (bin < BINS) {
#pragma unroll
    for (int w = 0; w < WARPS; w++) total += shared.next[w][bin];
    if (tile > 0) store_relaxed(entry, parity | total);
    else places.post(*tally(cx, digit, bin));
    slots.post(total);
  }
  __syncthreads();  // the sums of the warps of bins are posted
  if (bin < BINS) {
    const u32 start = slots.before();
    u32 slot = start;
#pragma unroll
    for (int w = 0; w < WARPS; w++) {
      const u32 own = shared.next[w][bin];
      shared.next[w][bin] = slot, slot += own;
    }
    shared.shift[bin] = start;
    // The first tile counts as its own all that the earlier bins hold.
    if (tile == 0) {
      store_relaxed(entry, parity | THROUGH | (places.before() + total));
      shared.shift[bin] = places.before() - start;
    }
  }
  __syncthreads();  // each warp knows where its items go

  // Sort the tile, and only then look back.
  rank(cx, shared, items, digit);
  if (bin < BINS && tile > 0) {
    const Place before = look_back_in_bin(entry, parity);
    store_relaxed(entry, parity | THROUGH | (before + total));
    shared.shift[bin] = before - shared.shift[bin];
  }
  __syncthreads();  // the tile is sorted, and its bins' places known
  if (from_data) store<Data, Spare>(cx, shared, first, count, digit);
  else store<Spare, Data>(cx, shared, first, count, digit);
}
