// The bytes of a key, from the least significant up, by which it sorts as `Less` or `Greater` has it.
// `Tallies` start zeroed.

#include "block/order.cuh"

constexpr int BINS = 256;
using Bits = Choose<DIGITS <= 4, u32, Choose<DIGITS <= 8, u64, u128>>;

// The first of the tallies has a bit for each digit that varies, and these. The others count each
// value of each digit.
constexpr u32 UNSORTED = 1 << 16, KEY_FAULTED = 1 << 17;
INLINE u64* findings(Context& cx) { return Tallies::at(cx, 0); }
INLINE u64* tally(Context& cx, int digit, int bin) { return Tallies::at(cx, (1 + digit) * BINS + bin); }

template <class Scalar> constexpr u64 INFINITY_BITS = 0;
template <> constexpr u64 INFINITY_BITS<f16> = 0x7C00;
template <> constexpr u64 INFINITY_BITS<bf16> = 0x7F80;
template <> constexpr u64 INFINITY_BITS<f32> = 0x7F80'0000;
template <> constexpr u64 INFINITY_BITS<f64> = 0x7FF0'0000'0000'0000;

// The twin of `Ordered::__order_bits`.
template <class Scalar> INLINE Bits order_bits(Scalar scalar) {
  using Word = Choose<sizeof(Scalar) == 16, u128, typename WordOf<sizeof(Scalar)>::Type>;
  using Wide = Choose<sizeof(Scalar) < 4, u32, Word>;
  constexpr Wide SIGN = Wide(1) << (8 * sizeof(Scalar) - 1);
  const Wide bits = bit_cast<Word>(scalar), magnitude = bits & (SIGN - 1);
  if constexpr (INFINITY_BITS<Scalar> == 0) return Scalar(-1) < Scalar(0) ? bits ^ SIGN : bits;
  else return magnitude > INFINITY_BITS<Scalar> ? 2 * SIGN - 1 : bits & SIGN ? SIGN - magnitude : SIGN + magnitude;
}

INLINE Bits bits_of(Context& cx, const T& item) {
  Bits bits = 0;
  each_scalar(KEY(cx, item), [&](auto scalar) {
    if constexpr (sizeof scalar < sizeof bits) bits <<= 8 * sizeof scalar;
    bits |= order_bits(scalar);
  });
  return DESCENDING ? ~bits : bits;
}

INLINE u32 digit_of(u32 bits, int digit) { return __byte_perm(bits, 0, 0x4440 | digit); }
INLINE u32 digit_of(u64 bits, int digit) { return __byte_perm(bits, bits >> 32, digit) & 0xFF; }
INLINE u32 digit_of(u128 bits, int digit) { return digit_of(u64(digit < 8 ? bits : bits >> 64), digit % 8); }
