// Where Rust's arithmetic is not C++'s.

#include "language/hardware.cuh"

// An unsigned type that holds a T and that C++ does not promote to int.
template <int BYTES> struct UnsignedOf { using Type = u32; };
template <> struct UnsignedOf<8> { using Type = u64; };
template <> struct UnsignedOf<16> { using Type = u128; };
template <class T> using Unsigned = typename UnsignedOf<sizeof(T)>::Type;

template <class T> constexpr u32 BITS = 8 * sizeof(T);
template <class T> constexpr bool IS_SIGNED = T(-1) < T(0);
template <class T> constexpr T LEAST = IS_SIGNED<T> ? T(Unsigned<T>(1) << (BITS<T> - 1)) : T(0);
template <class T> constexpr T GREATEST = T(~LEAST<T>);

// Keeps the low bits. Hiding how a value arose avoids two faults of CUDA 13.0's compilers: a 16-bit
// negation or absolute value is left unwrapped, so that -i16::MIN widens to 32768; and a byte cut from
// 128 bits can lose its sign.
template <class T, class Wide> INLINE T wrap(Wide value) {
  if constexpr (sizeof(T) == 2 || (sizeof(T) == 1 && sizeof(Wide) == 16)) return T(opaque(u32(value)));
  else return T(value);
}

// `as` from a float to an integer: NaN gives zero, and what does not fit gives the nearest bound.
template <class Int, class Float> INLINE Int saturate(Float x) {
  constexpr bool SIGNED = Int(-1) < Int(0);
  constexpr Int HALF = Int(1) << (8 * sizeof(Int) - 1 - SIGNED), MAX = HALF - 1 + HALF, MIN = ~MAX;
  // Twice HALF is one past MAX, and unlike MAX, it is exact as a float.
  return x != x ? Int(0) : x * Float(0.5) >= Float(HALF) ? MAX : x <= Float(MIN) ? MIN : Int(x);
}

INLINE f32 float_remainder(f32 a, f32 b) { return fmodf(a, b); }
INLINE f64 float_remainder(f64 a, f64 b) { return fmod(a, b); }
