// The twins of impel's views. Each is a type with no state, which finds its values in `Args`.
//
// Reading has two steps, so that a thread can have all its loads in flight before it runs any
// operator: `fetch` only loads, and `finish` turns what it loaded into an item.
//
//   fetch(cx, i), finish(cx, raw)   read one item
//   write(cx, i, item)              write one item
//   write_atomic(cx, i, item)       the same, for a one-word item that others may be writing too
//   at(cx, i)                       where an item lies, if it is stored as it is
//   has_runs<N>(cx, first, count)   whether a range can move N items at a time, with
//   fetch_run and write_run         or one at a time, for a fetch that is told that it cannot
//   prefetch(cx, first, count)      called by a whole block: asks L2 for a range

#include "language/context.cuh"
#include "views/runs.cuh"

template <class View> INLINE typename View::Item read(Context& cx, u64 i) {
  return View::finish(cx, View::fetch(cx, i));
}

// The runs of a view that gains nothing from them.
template <class View> struct OneByOne {
  template <int N> static INLINE bool has_runs(Context&, u64, u64) { return true; }
  template <class Raw, int N> static INLINE void fetch_run(Context& cx, u64 i, Raw (&raw)[N], bool) {
#pragma unroll
    for (int k = 0; k < N; k++) raw[k] = View::fetch(cx, i + k);
  }
  template <class Item, int N> static INLINE void write_run(Context& cx, u64 i, const Item (&run)[N]) {
#pragma unroll
    for (int k = 0; k < N; k++) View::write(cx, i + k, run[k]);
  }
  static INLINE void prefetch(Context&, u64, u64) {}
};

// With IN_WORDS, the items are known to be as well aligned as their size allows, which is better than their type.
template <class T, Slice<T> Args::*ITEMS, bool IN_WORDS> struct Buffer {
  using Item = T;
  using Raw = T;

  static INLINE T* at(Context& cx, u64 i) { return (cx.args.*ITEMS).item + i; }

  static INLINE Raw fetch(Context& cx, u64 i) {
    if constexpr (IN_WORDS) return load_item<T>(at(cx, i));
    else return *at(cx, i);
  }

  static INLINE Item finish(Context&, const Raw& raw) { return raw; }

  static INLINE void write(Context& cx, u64 i, const Item& item) {
    if constexpr (IN_WORDS) store_item(at(cx, i), item);
    else *at(cx, i) = item;
  }

  static INLINE void write_atomic(Context& cx, u64 i, const Item& item) {
    using Word = typename WordOf<sizeof(T)>::Type;
    *reinterpret_cast<volatile Word*>(at(cx, i)) = bit_cast<Word>(item);
  }

  template <int N> static INLINE bool has_runs(Context& cx, u64 first, u64) {
    return u64(at(cx, first)) % word_bytes(sizeof(T) * N) == 0;
  }
  template <int N> static INLINE void fetch_run(Context& cx, u64 i, Raw (&raw)[N], bool is_aligned) {
    if (is_aligned) return load_run(at(cx, i), raw);
#pragma unroll
    for (int k = 0; k < N; k++) raw[k] = fetch(cx, i + k);
  }

  template <int N> static INLINE void write_run(Context& cx, u64 i, const Item (&run)[N]) { store_run(at(cx, i), run); }

  static INLINE void prefetch(Context& cx, u64 first, u64 count) {
    const u8* start = reinterpret_cast<const u8*>(at(cx, first));
    constexpr u32 LINE_BYTES = 128;
    for (u32 byte = threadIdx.x * LINE_BYTES; byte < count * sizeof(T); byte += THREADS * LINE_BYTES) prefetch_line(start + byte);
  }
};

template <class T, T Args::*START> struct Counting : OneByOne<Counting<T, START>> {
  using Item = T;
  using Raw = T;

  static INLINE Raw fetch(Context& cx, u64 i) { return T(u128(cx.args.*START) + i); }
  static INLINE Item finish(Context&, const Raw& raw) { return raw; }
};

template <class T, T Args::*VALUE> struct Constant : OneByOne<Constant<T, VALUE>> {
  using Item = T;
  using Raw = Unit;

  static INLINE Raw fetch(Context&, u64) { return {}; }
  static INLINE Item finish(Context& cx, const Raw&) { return cx.args.*VALUE; }
};

template <class T> struct Discard : OneByOne<Discard<T>> {
  using Item = T;
  using Raw = Unit;

  static INLINE void write(Context&, u64, const Item&) {}
  static INLINE void write_atomic(Context&, u64, const Item&) {}
};

template <class T, class Inner, auto OP> struct Map : Inner {
  using Item = T;

  static INLINE Item finish(Context& cx, const typename Inner::Raw& raw) { return OP(cx, Inner::finish(cx, raw)); }
};

template <class T, class Inner, auto OP> struct MapOutput : Inner {
  using Item = T;

  static INLINE void write(Context& cx, u64 i, const Item& item) { Inner::write(cx, i, OP(cx, item)); }
  static INLINE void write_atomic(Context& cx, u64 i, const Item& item) { Inner::write_atomic(cx, i, OP(cx, item)); }
  template <int N> static INLINE void write_run(Context& cx, u64 i, const Item (&run)[N]) {
    typename Inner::Item mapped[N];
#pragma unroll
    for (int k = 0; k < N; k++) mapped[k] = OP(cx, run[k]);
    Inner::write_run(cx, i, mapped);
  }
};

// One sequence of a zip, and the field of the tuple that it stands for.
template <class Inner, auto FIELD> struct Part : Inner {
  struct Slot {
    typename Inner::Raw raw;
  };

  template <class Tuple> static INLINE auto& field(Tuple& tuple) { return tuple.*FIELD; }

  template <class Raw, int N> static INLINE void fetch_slots(Context& cx, u64 i, Raw (&raw)[N], bool is_aligned) {
    typename Inner::Raw own[N];
    Inner::fetch_run(cx, i, own, is_aligned);
#pragma unroll
    for (int k = 0; k < N; k++) static_cast<Slot&>(raw[k]).raw = own[k];
  }
  template <class Tuple, int N> static INLINE void write_fields(Context& cx, u64 i, const Tuple (&run)[N]) {
    typename Inner::Item own[N];
#pragma unroll
    for (int k = 0; k < N; k++) own[k] = field(run[k]);
    Inner::write_run(cx, i, own);
  }
};

template <class Tuple, class... Parts> struct Zip {
  using Item = Tuple;
  struct Raw : Parts::Slot... {};

  static INLINE Raw fetch(Context& cx, u64 i) { return {{Parts::fetch(cx, i)}...}; }
  static INLINE Item finish(Context& cx, const Raw& raw) {
    Item item;
    ((Parts::field(item) = Parts::finish(cx, static_cast<const typename Parts::Slot&>(raw).raw)), ...);
    return item;
  }
  static INLINE void write(Context& cx, u64 i, const Item& item) { (Parts::write(cx, i, Parts::field(item)), ...); }
  static INLINE void write_atomic(Context& cx, u64 i, const Item& item) { write(cx, i, item); }

  template <int N> static INLINE bool has_runs(Context& cx, u64 first, u64 count) {
    return (Parts::template has_runs<N>(cx, first, count) && ...);
  }
  template <int N> static INLINE void fetch_run(Context& cx, u64 i, Raw (&raw)[N], bool is_aligned) {
    (Parts::fetch_slots(cx, i, raw, is_aligned), ...);
  }

  template <int N> static INLINE void write_run(Context& cx, u64 i, const Item (&run)[N]) { (Parts::write_fields(cx, i, run), ...); }
  static INLINE void prefetch(Context& cx, u64 first, u64 count) { (Parts::prefetch(cx, first, count), ...); }
};

// The single items of a view whose position `i` is `Inner`'s `View::position(cx, i)`.
template <class View, class Inner> struct Reindexed {
  using Item = typename Inner::Item;
  using Raw = typename Inner::Raw;

  static INLINE Item* at(Context& cx, u64 i) { return Inner::at(cx, View::position(cx, i)); }
  static INLINE Raw fetch(Context& cx, u64 i) { return Inner::fetch(cx, View::position(cx, i)); }
  static INLINE Item finish(Context& cx, const Raw& raw) { return Inner::finish(cx, raw); }
  static INLINE void write(Context& cx, u64 i, const Item& item) { Inner::write(cx, View::position(cx, i), item); }
  static INLINE void write_atomic(Context& cx, u64 i, const Item& item) { Inner::write_atomic(cx, View::position(cx, i), item); }
};

template <class Inner, u64 Args::*STEP> struct StepBy : Reindexed<StepBy<Inner, STEP>, Inner>, OneByOne<StepBy<Inner, STEP>> {
  static INLINE u64 position(Context& cx, u64 i) { return i * cx.args.*STEP; }
};

// A view whose ranges are ranges of `Inner`, which start at `View::start(cx, first, count)`.
template <class View, class Inner, bool BACKWARDS> struct Shifted : Reindexed<View, Inner> {
  static INLINE u64 position(Context& cx, u64 i) { return View::start(cx, i, 1); }

  template <int N> static INLINE bool has_runs(Context& cx, u64 first, u64 count) {
    return Inner::template has_runs<N>(cx, View::start(cx, first, count), count);
  }
  template <class Raw, int N> static INLINE void fetch_run(Context& cx, u64 i, Raw (&raw)[N], bool is_aligned) {
    Raw inner[N];
    Inner::fetch_run(cx, View::start(cx, i, N), inner, is_aligned);
    orient(inner, raw);
  }
  template <class Item, int N> static INLINE void write_run(Context& cx, u64 i, const Item (&run)[N]) {
    Item inner[N];
    orient(run, inner);
    Inner::write_run(cx, View::start(cx, i, N), inner);
  }
  static INLINE void prefetch(Context& cx, u64 first, u64 count) { Inner::prefetch(cx, View::start(cx, first, count), count); }

  template <class T, int N> static INLINE void orient(const T (&from)[N], T (&to)[N]) {
#pragma unroll
    for (int k = 0; k < N; k++) to[k] = from[BACKWARDS ? N - 1 - k : k];
  }
};

template <class Inner, u64 Args::*OFFSET> struct Window : Shifted<Window<Inner, OFFSET>, Inner, false> {
  static INLINE u64 start(Context& cx, u64 first, u64) { return cx.args.*OFFSET + first; }
};

template <class Inner, u64 Args::*LEN> struct Rev : Shifted<Rev<Inner, LEN>, Inner, true> {
  static INLINE u64 start(Context& cx, u64 first, u64 count) { return cx.args.*LEN - first - count; }
};

// Each item with the next, or if BACK with the one before it and a flag that marks the first.
template <class Tuple, class Inner, bool BACK> struct Pairs : Inner {
  using Item = Tuple;
  struct Raw {
    typename Inner::Raw left, right;
    bool is_first;
  };

  static INLINE Raw fetch(Context& cx, u64 i) { return {Inner::fetch(cx, i - (BACK && i > 0)), Inner::fetch(cx, i + !BACK), i == 0}; }
  static INLINE Item finish(Context& cx, const Raw& raw) {
    if constexpr (BACK) return Tuple::of(Inner::finish(cx, raw.left), Inner::finish(cx, raw.right), raw.is_first);
    else return Tuple::of(Inner::finish(cx, raw.left), Inner::finish(cx, raw.right));
  }
  template <int N> static INLINE void fetch_run(Context& cx, u64 i, Raw (&raw)[N], bool is_aligned) {
    typename Inner::Raw inner[N];
    Inner::fetch_run(cx, i, inner, is_aligned);
    if constexpr (BACK) raw[0] = {Inner::fetch(cx, i - (i > 0)), inner[0], i == 0};
    else raw[N - 1] = {inner[N - 1], Inner::fetch(cx, i + N), false};
#pragma unroll
    for (int k = 0; k + 1 < N; k++) raw[k + BACK] = {inner[k], inner[k + 1], false};
  }
};

// Each query comes with the bounds of its search.
template <class Sorted, class Queries, auto GOES_BEFORE, u64 Args::*SORTED_LEN> struct Rank : Queries {
  using Item = u64;

  static INLINE Item finish(Context& cx, const typename Queries::Raw& raw) {
    const auto query = Queries::finish(cx, raw);
    const u64 begin = query.field0.field0, end = lesser(query.field0.field1, cx.args.*SORTED_LEN);
    return partition_point(begin, end, [&](u64 at) { return GOES_BEFORE(cx, read<Sorted>(cx, at), query.field1); });
  }
};

template <class First, class Second, u64 Args::*SEAM> struct Chain : OneByOne<Chain<First, Second, SEAM>> {
  using Item = typename First::Item;
  struct Raw {
    bool is_first;
    typename First::Raw first;
    typename Second::Raw second;
  };

  static INLINE Raw fetch(Context& cx, u64 i) {
    const u64 seam = cx.args.*SEAM;
    Raw raw{};
    raw.is_first = i < seam;
    if (raw.is_first) raw.first = First::fetch(cx, i);
    else raw.second = Second::fetch(cx, i - seam);
    return raw;
  }
  static INLINE Item finish(Context& cx, const Raw& raw) {
    return raw.is_first ? First::finish(cx, raw.first) : Second::finish(cx, raw.second);
  }
};

// `Stretches` gives a position's place in `Inner`, the step to the next one's, and how many go on by that step.
template <class Inner, class Stretches> struct Repeat : Reindexed<Repeat<Inner, Stretches>, Inner>, OneByOne<Repeat<Inner, Stretches>> {
  static INLINE u64 position(Context& cx, u64 i) { return read<Stretches>(cx, i).field0; }
  template <class Raw, int N> static INLINE void fetch_run(Context& cx, u64 i, Raw (&raw)[N], bool) {
    const auto stretch = read<Stretches>(cx, i);
    raw[0] = Inner::fetch(cx, stretch.field0);
    if (stretch.field2 < N) {
#pragma unroll
      for (int k = 1; k < N; k++) raw[k] = Inner::fetch(cx, position(cx, i + k));
    } else {
// To copy the first item, where the step is zero, it would have to wait for it.
#pragma unroll
      for (int k = 1; k < N; k++) raw[k] = Inner::fetch(cx, stretch.field0 + k * stretch.field1);
    }
  }
};

template <class Source, class Indices, u64 Args::*SOURCE_LEN> struct Gather : Indices {
  using Item = typename Source::Item;

  static INLINE Item finish(Context& cx, const typename Indices::Raw& raw) {
    const u64 index = Indices::finish(cx, raw), len = cx.args.*SOURCE_LEN;
    if (index < len) return read<Source>(cx, index);
    cx.fault(BAD_INDEX, index, len);
    return {};
  }
};
