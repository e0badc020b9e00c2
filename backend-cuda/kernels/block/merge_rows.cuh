// Merging within a tile, along Green, McColl and Bader's merge path: each thread searches for where
// its row of ITEMS results starts in the two runs, and then merges that row alone.
//
// There is a row for each thread. ITEMS is odd, which keeps a warp's rows in different banks.

#include "block/order.cuh"
#include "warp/lanes.cuh"

struct Rows {
  // A row that passes the end of both its runs reads on, but compares nothing there.
  Staged<(ROWS + WAYS / 2) * ITEMS + 1> items;
  int starts_in_first[ROWS];
};

INLINE int row_start() { return threadIdx.x * ITEMS; }

INLINE void store_row(Rows& rows, const T (&row)[ITEMS]) {
#pragma unroll
  for (int k = 0; k < ITEMS; k++) rows.items.set(row_start() + k, row[k]);
}

// The slots of a run.
struct Run {
  int begin, len;
};

// Merges two runs into the slots from the first's beginning. All the threads call it together, each
// with the runs that its row has a part in. With KEEPS_REST, `row` holds what its other slots hold;
// without, those are filled with anything.
template <bool KEEPS_REST> INLINE void merge_rows(Context& cx, Rows& rows, T (&row)[ITEMS], Run first, Run second) {
  const int skipped = row_start() - first.begin, total = first.len + second.len, before = clamp_to(skipped, total);
  const int first_end = first.begin + first.len, second_end = second.begin + second.len;
  const bool takes_part = before < total && skipped + ITEMS > 0;

  // Should the rows not join up, the order is broken. The second run then simply follows the first.
  for (bool compares = true;; compares = false) {
    // Find where the row starts in each run, and merge it into registers.
    int a = first.begin + lesser(before, first.len);
    if (takes_part) {
      const int sum = first.begin + second.begin + before;
      if (compares) {
        const auto first_leads = [&](int at) { return !precedes(cx, rows.items.get(sum - 1 - at), rows.items.get(at)); };
        a = partition_point(first.begin + clamp_to(before - second.len, first.len), a, first_leads);
      }
      rows.starts_in_first[threadIdx.x] = a;
      int b = sum - a;
      T from_first = rows.items.get(a), from_second = rows.items.get(b);
#pragma unroll
      for (int k = 0; k < ITEMS; k++) {
        if (KEEPS_REST && u32(skipped + k) >= u32(total)) continue;
        const bool has_first = a < first_end, has_second = b < second_end;
        const bool is_less = precedes_if(compares & (ALWAYS_SAFE | has_first & has_second), cx, from_second, from_first);
        const bool takes_second = (is_less | !has_first) & has_second;
        row[k] = takes_second ? from_second : from_first;
        a += !takes_second, b += takes_second;
        if (k + 1 == ITEMS) break;
        const T fresh = rows.items.get(takes_second ? b : a);
        if (takes_second) from_second = fresh;
        else from_first = fresh;
      }
    }
    __syncthreads();  // each row reads where the next one starts
    const bool has_next = takes_part && skipped + ITEMS < total;
    if (!__syncthreads_or(has_next && a != rows.starts_in_first[threadIdx.x + 1])) break;
  }
  if (takes_part) store_row(rows, row);
  __syncthreads();  // the merged runs are whole
}

// Fills slot `slot_of(i)` with `item_at(i)` for each i below `count`, and later slots with anything.
// All its loads are in flight together.
template <class ItemAt, class SlotOf> INLINE void load_tile(Rows& rows, int count, ItemAt item_at, SlotOf slot_of) {
  T items[ITEMS];
#pragma unroll
  for (int k = 0; k < ITEMS; k++) items[k] = item_at(lesser<int>(k * THREADS + threadIdx.x, count - 1));
#pragma unroll
  for (int k = 0; k < ITEMS; k++) rows.items.set(slot_of(k * THREADS + threadIdx.x), items[k]);
  __syncthreads();  // a row holds what other threads loaded
}

// Each store of a warp fills whole lines.
template <class To> INLINE void store_tile(Context& cx, const Rows& rows, u64 first, int count) {
#pragma unroll 4
  for (int i = int(threadIdx.x) - int(first % 32); i < count; i += THREADS)
    if (i >= 0) To::write(cx, first + i, rows.items.get(i));
}
