// The methods of Rust's integers, and those that floats share. `R` is the result's type. What would
// make a method panic has been checked before it is called.

#include "language/arithmetic.cuh"

#define METHOD template <class R, class T> INLINE R

template <class T> INLINE Unsigned<T> zero_extend(T x) { return Unsigned<T>(x) & (~Unsigned<T>(0) >> (BITS<Unsigned<T>> - BITS<T>)); }

// A result wrapped to its type, and whether that changed it. If so, `bound` is the nearest value.
template <class T> struct Wrapped {
  T value;
  bool overflowed;
  T bound;

  // Not an aggregate: NVRTC 13.0 miscompiles a `?:` between aggregates that leave out members.
  INLINE Wrapped(T value, bool overflowed = false, T bound = 0) : value(value), overflowed(overflowed), bound(bound) {}

  INLINE T saturated() const { return overflowed ? bound : value; }
  template <class Option> INLINE Option checked() const { return Option::of(!overflowed, overflowed ? T(0) : value); }
};

template <class T> INLINE Wrapped<T> exact_add(T a, T b) {
  const T sum = wrap<T>(Unsigned<T>(a) + Unsigned<T>(b));
  return {sum, (sum < a) != (b < 0), b < 0 ? LEAST<T> : GREATEST<T>};
}

template <class T> INLINE Wrapped<T> exact_sub(T a, T b) {
  const T difference = wrap<T>(Unsigned<T>(a) - Unsigned<T>(b));
  return {difference, (difference > a) != (b < 0), b < 0 ? GREATEST<T> : LEAST<T>};
}

template <class T> INLINE Wrapped<T> exact_neg(T x) { return exact_sub(T(0), x); }
template <class T> INLINE Wrapped<T> exact_abs(T x) { return x < 0 ? exact_neg(x) : Wrapped<T>{x}; }

template <class T> INLINE Wrapped<T> exact_mul(T a, T b) {
  const T product = wrap<T>(Unsigned<T>(a) * Unsigned<T>(b));
  bool overflowed;
  if constexpr (sizeof(T) < 16) overflowed = u128(a) * u128(b) != u128(product);
  else overflowed = IS_SIGNED<T> && a == T(-1) ? b == LEAST<T> : a != 0 && product / a != b;
  return {product, overflowed, (a < 0) != (b < 0) ? LEAST<T> : GREATEST<T>};
}

template <class T> INLINE Wrapped<T> exact_pow(T base, u32 exponent) {
  Wrapped<T> power{1, false, base < 0 && exponent % 2 == 1 ? LEAST<T> : GREATEST<T>};
  for (Wrapped<T> square{base}; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) {
      const Wrapped<T> product = exact_mul(power.value, square.value);
      power.value = product.value;
      power.overflowed |= product.overflowed || square.overflowed;
    }
    const Wrapped<T> next = exact_mul(square.value, square.value);
    square = {next.value, next.overflowed || square.overflowed};
  }
  return power;
}

// Dividing by zero counts as overflow, for `checked_div`.
template <class T> INLINE Wrapped<T> exact_div(T a, T b) {
  return b == 0 ? Wrapped<T>{0, true} : IS_SIGNED<T> && b == T(-1) ? exact_neg(a) : Wrapped<T>{T(a / b)};
}
template <class T> INLINE Wrapped<T> exact_rem(T a, T b) {
  return b == 0 || (IS_SIGNED<T> && b == T(-1)) ? Wrapped<T>{0, b == 0 || a == LEAST<T>} : Wrapped<T>{T(a % b)};
}

template <class T> INLINE Wrapped<T> exact_shl(T x, u32 by) { return {T(Unsigned<T>(x) << by % BITS<T>), by >= BITS<T>}; }
template <class T> INLINE Wrapped<T> exact_shr(T x, u32 by) { return {T(x >> by % BITS<T>), by >= BITS<T>}; }

#define FORMS(name)                                                                                                     \
  template <class R, class... A> INLINE R method_wrapping_##name(A... a) { return exact_##name(a...).value; }           \
  template <class R, class... A> INLINE R method_saturating_##name(A... a) { return exact_##name(a...).saturated(); }   \
  template <class R, class... A> INLINE R method_checked_##name(A... a) { return exact_##name(a...).template checked<R>(); } \
  template <class R, class... A> INLINE R method_overflowing_##name(A... a) {                                           \
    return R::of(exact_##name(a...).value, exact_##name(a...).overflowed);                                              \
  }
FORMS(add) FORMS(sub) FORMS(neg) FORMS(abs) FORMS(mul) FORMS(pow) FORMS(div) FORMS(rem) FORMS(shl) FORMS(shr)

METHOD method_abs(T x) { return exact_abs(x).value; }
METHOD method_unsigned_abs(T x) { return R(exact_abs(x).value); }
METHOD method_abs_diff(T a, T b) { return R(a < b ? exact_sub(b, a).value : exact_sub(a, b).value); }
METHOD method_pow(T base, u32 exponent) { return exact_pow(base, exponent).value; }
METHOD method_signum(T x) { return (x > 0) - (x < 0); }
METHOD method_is_positive(T x) { return x > 0; }
METHOD method_is_negative(T x) { return x < 0; }

METHOD method_div_euclid(T a, T b) { return wrap<R>(a % b >= 0 ? a / b : b > 0 ? a / b - 1 : a / b + 1); }
METHOD method_rem_euclid(T a, T b) { return a % b >= 0 ? a % b : exact_add(T(a % b), exact_abs(b).value).value; }
METHOD method_div_ceil(T a, T b) { return a / b + (a % b != 0); }
METHOD method_is_multiple_of(T a, T b) { return b == 0 ? a == 0 : a % b == 0; }

INLINE u32 ones(u32 x) { return __popc(x); }
INLINE u32 ones(u64 x) { return __popcll(x); }
INLINE u32 ones(u128 x) { return ones(u64(x)) + ones(u64(x >> 64)); }

// How many bits it takes to write.
INLINE u32 width(u32 x) { return 32 - __clz(x); }
INLINE u32 width(u64 x) { return 64 - __clzll(x); }
INLINE u32 width(u128 x) { return x >> 64 ? 64 + width(u64(x >> 64)) : width(u64(x)); }

INLINE u32 mirrored(u32 x) { return __brev(x); }
INLINE u64 mirrored(u64 x) { return __brevll(x); }
INLINE u128 mirrored(u128 x) { return u128(mirrored(u64(x))) << 64 | mirrored(u64(x >> 64)); }

METHOD method_count_ones(T x) { return ones(zero_extend(x)); }
METHOD method_count_zeros(T x) { return method_count_ones<R>(T(~x)); }
METHOD method_leading_zeros(T x) { return BITS<T> - width(zero_extend(x)); }
METHOD method_leading_ones(T x) { return method_leading_zeros<R>(T(~x)); }
METHOD method_reverse_bits(T x) { return R(mirrored(zero_extend(x)) >> (BITS<Unsigned<T>> - BITS<T>)); }
METHOD method_trailing_zeros(T x) { return method_leading_zeros<R>(method_reverse_bits<T>(x)); }
METHOD method_trailing_ones(T x) { return method_trailing_zeros<R>(T(~x)); }
METHOD method_rotate_left(T x, u32 by) { return R(zero_extend(x) << by % BITS<T> | zero_extend(x) >> (0 - by) % BITS<T>); }
METHOD method_rotate_right(T x, u32 by) { return method_rotate_left<R>(x, 0 - by); }
METHOD method_ilog2(T x) { return width(zero_extend(x)) - 1; }
METHOD method_is_power_of_two(T x) { return ones(zero_extend(x)) == 1; }
// Past the greatest power it gives zero, as a release build does.
METHOD method_next_power_of_two(T x) { return x <= 1 ? R(1) : R(Unsigned<T>(2) << (width(zero_extend(T(x - 1))) - 1)); }

METHOD method_isqrt(T x) {
  Unsigned<T> root = 0;
  for (Unsigned<T> bit = Unsigned<T>(1) << (BITS<T> / 2 - 1); bit > 0; bit /= 2)
    if ((root | bit) * (root | bit) <= zero_extend(x)) root |= bit;
  return R(root);
}

METHOD method_swap_bytes(T x) {
  const auto bytes = bit_cast<Array<u8, sizeof(T)>>(x);
  Array<u8, sizeof(T)> swapped;
#pragma unroll
  for (u32 i = 0; i < sizeof(T); i++) swapped.item[i] = bytes.item[sizeof(T) - 1 - i];
  return bit_cast<R>(swapped);
}
METHOD method_to_be_bytes(T x) { return method_swap_bytes<R>(x); }
METHOD method_from_be_bytes(T x) { return method_swap_bytes<R>(x); }
METHOD method_to_le_bytes(T x) { return bit_cast<R>(x); }
METHOD method_from_le_bytes(T x) { return bit_cast<R>(x); }
METHOD method_to_ne_bytes(T x) { return bit_cast<R>(x); }
METHOD method_from_ne_bytes(T x) { return bit_cast<R>(x); }

// Among floats, a NaN loses to a number.
METHOD method_min(T a, T b) { return b < a || a != a ? b : a; }
METHOD method_max(T a, T b) { return b > a || a != a ? b : a; }
METHOD method_clamp(T x, T least, T most) { return x < least ? least : x > most ? most : x; }
