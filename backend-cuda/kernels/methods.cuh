// The methods of Rust's numbers. `R` is the result's type.

// An unsigned type that holds a T and that C++ does not promote to int.
template <int BYTES> struct UnsignedOf { using Type = u32; };
template <> struct UnsignedOf<8> { using Type = u64; };
template <> struct UnsignedOf<16> { using Type = u128; };
template <class T> using Unsigned = typename UnsignedOf<sizeof(T)>::Type;

template <class T> INLINE Unsigned<T> zero_extend(T x) {
  return Unsigned<T>(x) & (~Unsigned<T>(0) >> 8 * (sizeof(Unsigned<T>) - sizeof(T)));
}

template <class R, class T> INLINE R method_wrapping_add(T a, T b) { return R(Unsigned<T>(a) + Unsigned<T>(b)); }
template <class R, class T> INLINE R method_wrapping_sub(T a, T b) { return R(Unsigned<T>(a) - Unsigned<T>(b)); }
template <class R, class T> INLINE R method_wrapping_mul(T a, T b) { return R(Unsigned<T>(a) * Unsigned<T>(b)); }
template <class R, class T> INLINE R method_wrapping_neg(T x) { return R(0 - Unsigned<T>(x)); }

template <class R, class T> INLINE R method_rotate_left(T x, u32 by) {
  constexpr u32 MASK = 8 * sizeof(T) - 1;
  return R(zero_extend(x) << (by & MASK) | zero_extend(x) >> (0 - by & MASK));
}
template <class R, class T> INLINE R method_rotate_right(T x, u32 by) { return method_rotate_left<R>(x, 0 - by); }

template <class R, class T> INLINE R method_count_ones(T x) {
  const u128 bits = zero_extend(x);
  return __popcll(u64(bits)) + __popcll(u64(bits >> 64));
}

// A NaN loses to a number.
template <class R, class T> INLINE R method_min(T a, T b) { return b < a || a != a ? b : a; }
template <class R, class T> INLINE R method_max(T a, T b) { return b > a || a != a ? b : a; }

template <class R, class T> INLINE R method_is_nan(T x) { return x != x; }
template <class R, class T> INLINE R method_to_bits(T x) { return bit_cast<R>(x); }
template <class R, class T> INLINE R method_to_f32(T x) { return x.wide(); }

template <class R, class T> INLINE R method_abs(T x) { return x < 0 ? method_wrapping_neg<R>(x) : x; }
template <class R> INLINE R method_abs(f32 x) { return fabsf(x); }
template <class R> INLINE R method_abs(f64 x) { return fabs(x); }
template <class R> INLINE R method_ceil(f32 x) { return ceilf(x); }
template <class R> INLINE R method_ceil(f64 x) { return ceil(x); }
template <class R> INLINE R method_floor(f32 x) { return floorf(x); }
template <class R> INLINE R method_floor(f64 x) { return floor(x); }
template <class R> INLINE R method_sqrt(f32 x) { return sqrtf(x); }
template <class R> INLINE R method_sqrt(f64 x) { return sqrt(x); }
template <class R> INLINE R method_mul_add(f32 a, f32 b, f32 c) { return fmaf(a, b, c); }
template <class R> INLINE R method_mul_add(f64 a, f64 b, f64 c) { return fma(a, b, c); }
