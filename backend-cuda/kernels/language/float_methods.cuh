// The methods of Rust's floats. Those that only move bits serve the 16-bit floats too.

#include "language/half.cuh"
#include "language/integer_methods.cuh"

template <int BYTES> struct FloatBitsOf { using Type = Unsigned<Array<u8, BYTES>>; };
template <> struct FloatBitsOf<2> { using Type = u16; };
template <class T> using FloatBits = typename FloatBitsOf<sizeof(T)>::Type;
template <class T> constexpr FloatBits<T> SIGN_BIT = FloatBits<T>(1) << (BITS<T> - 1);

template <class T> INLINE T with_sign(T x, bool negative) {
  return bit_cast<T>(FloatBits<T>((bit_cast<FloatBits<T>>(x) & ~SIGN_BIT<T>) | (negative ? SIGN_BIT<T> : 0)));
}

METHOD method_to_bits(T x) { return bit_cast<R>(x); }
METHOD method_from_bits(T x) { return bit_cast<R>(x); }
METHOD method_is_sign_negative(T x) { return (bit_cast<FloatBits<T>>(x) & SIGN_BIT<T>) != 0; }
METHOD method_is_sign_positive(T x) { return !method_is_sign_negative<R>(x); }
METHOD method_copysign(T x, T sign) { return with_sign(x, method_is_sign_negative<bool>(sign)); }
METHOD method_is_nan(T x) { return x != x; }
// An infinity less itself is a NaN.
METHOD method_is_finite(T x) { return x - x == x - x; }
METHOD method_is_infinite(T x) { return x == x && !method_is_finite<R>(x); }

METHOD method_to_f32(T x) { return x.wide(); }
METHOD method_to_f64(T x) { return x.wide(); }
METHOD method_from_f32(T x) { return R::round(x); }

// A method that is one of C's functions.
#define FROM_C(name, function)                                                          \
  template <class R, class... A> INLINE R method_##name(f32 x, A... more) { return function##f(x, more...); } \
  template <class R, class... A> INLINE R method_##name(f64 x, A... more) { return function(x, more...); }

FROM_C(floor, floor) FROM_C(ceil, ceil) FROM_C(round, round) FROM_C(round_ties_even, rint) FROM_C(trunc, trunc)
FROM_C(sqrt, sqrt) FROM_C(cbrt, cbrt) FROM_C(rough_hypot, hypot) FROM_C(mul_add, fma) FROM_C(powf, pow)
FROM_C(exp, exp) FROM_C(exp2, exp2) FROM_C(exp_m1, expm1) FROM_C(ln, log) FROM_C(ln_1p, log1p) FROM_C(log2, log2) FROM_C(log10, log10)
FROM_C(sin, sin) FROM_C(cos, cos) FROM_C(tan, tan) FROM_C(asin, asin) FROM_C(acos, acos) FROM_C(atan, atan) FROM_C(atan2, atan2)
FROM_C(sinh, sinh) FROM_C(cosh, cosh) FROM_C(tanh, tanh) FROM_C(asinh, asinh) FROM_C(acosh, acosh)

// The integers have methods of these names too, so the floats' must be the closer match.
#define FLOAT_OVERLOADS(F)                                                              \
  template <class R> INLINE R method_abs(F x) { return with_sign(x, false); }           \
  template <class R> INLINE R method_signum(F x) { return x != x ? x : method_copysign<R>(F(1), x); } \
  template <class R> INLINE R method_rem_euclid(F a, F b) {                             \
    const F rest = float_remainder(a, b);                                               \
    return rest < 0 ? rest + with_sign(b, false) : rest;                                \
  }                                                                                     \
  template <class R> INLINE R method_div_euclid(F a, F b) {                             \
    const F quotient = method_trunc<R>(a / b);                                          \
    return float_remainder(a, b) < 0 ? (b > 0 ? quotient - 1 : quotient + 1) : quotient; \
  }
FLOAT_OVERLOADS(f32)
FLOAT_OVERLOADS(f64)

template <class T> constexpr T MIN_NORMAL = T(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022);
constexpr f64 PI = 3.14159265358979323846;

METHOD method_is_subnormal(T x) { return x != 0 && with_sign(x, false) < MIN_NORMAL<T>; }
METHOD method_is_normal(T x) { return method_is_finite<R>(x) && with_sign(x, false) >= MIN_NORMAL<T>; }
METHOD method_fract(T x) { return x - method_trunc<R>(x); }
METHOD method_recip(T x) { return 1 / x; }
METHOD method_to_degrees(T x) { return x * T(180 / PI); }
METHOD method_to_radians(T x) { return x * (T(PI) / 180); }
METHOD method_log(T x, T base) { return method_ln<R>(x) / method_ln<R>(base); }
METHOD method_sin_cos(T x) { return R::of(method_sin<T>(x), method_cos<T>(x)); }

METHOD method_powi(T base, i32 exponent) {
  T power = 1;
  for (u32 rest = method_unsigned_abs<u32>(exponent); rest > 0; rest /= 2, base *= base)
    if (rest % 2 == 1) power *= base;
  return exponent < 0 ? 1 / power : power;
}

// With a side too short to count, CUDA's function can still round up, and at the largest float that is an overflow.
METHOD method_hypot(T x, T y) {
  const T a = with_sign(x, false), b = with_sign(y, false), negligible = sizeof(T) == 4 ? 0x1p-14 : 0x1p-28;
  return b < a * negligible ? a : a < b * negligible ? b : method_rough_hypot<R>(a, b);
}

// Rust's own formula. CUDA's function would disagree with it near -1.
METHOD method_atanh(T x) { return T(0.5) * method_ln_1p<R>(2 * x / (1 - x)); }
