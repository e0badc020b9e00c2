// Totals the groups that chunks share, with a lane for each of a group's items. With FINISHES it runs again
// once `Sums` has the total of each place's groups, adds the items after those, and folds that into `Data`.
#include "scatter/chunks.cuh"

KERNEL {
  if (miscount(cx)) return;
  const bool finishes = args.*FINISHES;
  const u32 chunks = args.*CHUNKS, task = (blockIdx.x * THREADS + threadIdx.x) / GROUP, k = threadIdx.x % GROUP;
  const bool is_wanted = task < launch.len / GROUP;
  const u32 place = !is_wanted ? 0 : finishes ? task : task / chunks, chunk = finishes ? chunks - 1 : task % chunks;
  const auto start = [&](u32 of_chunk) { return start_of(cx, place, of_chunk); };

  // Find the group, and which of its items are the place's.
  const u64 begin = start(0), first = start(chunk + finishes) / GROUP * GROUP;
  const bool has_work = is_wanted && (finishes ? begin < start(chunks) : first < start(chunk) && first + GROUP <= start(chunk + 1));
  const u32 from = begin > first ? begin - first : 0, to = !has_work ? 0 : finishes ? start(chunks) - first : GROUP;
  T node{};
  if (from <= k && k < to) {
    const auto ends_before = [&](u32 earlier) { return start(earlier + 1) <= first + k; };
    const u32 nearby = chunk < 2 || !ends_before(chunk - 2) ? 0 : chunk - 1, owner = partition_point(nearby, chunk, ends_before);
    node = edge(cx, place, owner, finishes || owner < chunk)[k];
  }

  // Each lane gets the total of the largest aligned block that starts with it. Those are then folded from the left.
#pragma unroll 1
  for (u32 d = 1; d < GROUP; d *= 2) {
    const T right = shuffle(node, lane_id() + d);
    if (k % (2 * d) == 0 && from <= k && k + 2 * d <= to) node = combine(cx, node, right);
  }
  Prefix<T> prefix{{}, finishes && has_work && begin < first};
  if (prefix.exists) prefix.value = read<Sums>(cx, place);
  for (u32 at = from; __ballot_sync(ALL_LANES, at < to);) {
    const T block = shuffle(node, lane_id() - k + at);
    if (at >= to) continue;
    prefix = {prefix.then(cx, block), true};
    at += 1u << (31 - __clz(lesser((at | GROUP) & -(at | GROUP), to - at)));
  }

  if (!has_work || k != 0) return;
  if (finishes) Data::write(cx, place, combine(cx, read<Data>(cx, place), prefix.value));
  else Totals::write(cx, first / GROUP, prefix.value);
}
