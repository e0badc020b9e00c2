// Reads a box by rows and writes it by columns, so that both sides move in whole lines of memory.
#include "axis/box.cuh"

using T = Input::Item;

struct Shared {
  alignas(16) u8 items[(SLOTS + SLOTS / 32) * sizeof(T)];
};

KERNEL {
  const Box box(args, blockIdx.x);
  // A gap after each row, or each 32 items of short ones, spreads a column over the banks.
  const u32 gap_bits = box.inner_bits > 5 ? box.inner_bits : 5;
  const auto staged = [&](u32 slot) { return slot + (slot >> gap_bits); };
  const auto place = [&](Spot spot) { return block_shared<Shared>().items + spot.staged * sizeof(T); };
  const auto is_real = [&](Spot spot) { return box.has_line(spot) && spot.along < box.count.along; };

  const Rounds by_rows(box.first(), [&](u32 slot) { return box.spot(slot, box.along_bits) + Spot{0, 0, 0, 0, staged(slot)}; });
  Input::Raw raw[ROUNDS] = {};
#pragma unroll
  for (int r = 0; r < ROUNDS; r++)
    if (is_real(by_rows.spots[r])) raw[r] = Input::fetch(cx, by_rows.spots[r].position);
#pragma unroll
  for (int r = 0; r < ROUNDS; r++)
    if (IS_STRAIGHT || is_real(by_rows.spots[r])) store_item(place(by_rows.spots[r]), Input::finish(cx, raw[r]));
  __syncthreads();  // a thread writes what others have read

  const Rounds by_columns(box.line({}) * box.len + box.first_along, [&](u32 turned) {
    const Spot line = box.spot(turned >> box.along_bits, 0);
    const u32 along = turned & ((1 << box.along_bits) - 1), slot = (((line.outer << box.along_bits) + along) << box.inner_bits) + line.inner;
    return Spot{line.outer, along, line.inner, (line.outer * box.inner + line.inner) * box.len + along, staged(slot)};
  });
  T items[ROUNDS];
#pragma unroll
  for (int r = 0; r < ROUNDS; r++) items[r] = load_item<T>(place(by_columns.spots[r]));
#pragma unroll
  for (int r = 0; r < ROUNDS; r++)
    if (is_real(by_columns.spots[r])) Output::write(cx, by_columns.spots[r].position, items[r]);
}
