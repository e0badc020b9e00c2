// Rust's atomics: CUDA's, which are relaxed, between the fences that the ordering asks for.

#include "language/arithmetic.cuh"

// Mirrors `AtomicOp` in impel-ir.
enum class Atomic { Load, Store, Add, Swap, And, Nand, Or, Xor, Min, Max, CompareExchange };

template <class Bits, class Change> INLINE Bits change_by_swaps(Bits* place, Change change) {
  for (Bits old = load_relaxed(place), seen;; old = seen)
    if ((seen = atomicCAS(place, old, change(old))) == old) return old;
}

// The hardware's addition of f32 takes subnormals for zero, which cannot show beside a larger value.
INLINE f32 add_float(f32* place, f32 value) {
  if (!(value < 0x1p-100f && value > -0x1p-100f)) return atomicAdd(place, value);
  u32* const bits = reinterpret_cast<u32*>(place);
  const auto add = [&](u32 old) { return bit_cast<u32>(bit_cast<f32>(old) + value); };
  // Many threads may be adding zeroes, which need not fight to change nothing.
  const u32 seen = load_relaxed(bits);
  return bit_cast<f32>(add(seen) == seen ? seen : change_by_swaps(bits, add));
}

INLINE f64 add_float(f64* place, f64 value) { return atomicAdd(place, value); }

template <Atomic OP, class T> INLINE T relaxed(T* place, T value, T expected) {
  using Bits = Unsigned<T>;
  Bits* const word = reinterpret_cast<Bits*>(place);
  const Bits bits = bit_cast<Bits>(value);
  if constexpr (OP == Atomic::Load) return bit_cast<T>(load_relaxed(word));
  else if constexpr (OP == Atomic::Store) return store_relaxed(word, bits), value;
  else if constexpr (T(0.5) != 0) return add_float(place, value);
  else if constexpr (OP == Atomic::Add) return atomicAdd(word, bits);
  else if constexpr (OP == Atomic::Swap) return atomicExch(word, bits);
  else if constexpr (OP == Atomic::And) return atomicAnd(word, bits);
  else if constexpr (OP == Atomic::Nand) return change_by_swaps(word, [&](Bits old) { return ~(old & bits); });
  else if constexpr (OP == Atomic::Or) return atomicOr(word, bits);
  else if constexpr (OP == Atomic::Xor) return atomicXor(word, bits);
  else if constexpr (OP == Atomic::Min) return atomicMin(place, value);
  else if constexpr (OP == Atomic::Max) return atomicMax(place, value);
  else return atomicCAS(word, Bits(expected), bits);
}

template <Atomic OP, bool FENCE_BEFORE, bool FENCE_AFTER, class T> INLINE T atomic(T& place, T value, T expected) {
  if (FENCE_BEFORE) __threadfence();
  const T old = relaxed<OP>(&place, value, expected);
  if (FENCE_AFTER) __threadfence();
  return old;
}
