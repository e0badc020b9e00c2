// Rust's types and arithmetic. It comes first in every kernel, and includes no header, since NVRTC
// has none to include.

#define INLINE __device__ __forceinline__

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using u128 = unsigned __int128;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using i128 = __int128;
using f32 = float;
using f64 = double;

struct Unit {};

template <class T, u64 N, bool LARGE = (sizeof(T) * N > 64)> struct Array {
  T item[N];

  template <class... Items> static INLINE Array of(const Items&... items) { return {{items...}}; }
};

// The compiler would spell out each copy of a large array word by word, and take many seconds over it.
template <class T, u64 N> struct Array<T, N, true> {
  T item[N];

  Array() = default;
  INLINE Array(const Array& other) { *this = other; }
  __device__ __noinline__ Array& operator=(const Array& other) {
#pragma unroll 4
    for (u64 i = 0; i < N; i++) item[i] = other.item[i];
    return *this;
  }

  template <class... Items> static INLINE Array of(const Items&... items) {
    Array array;
    T* next = array.item;
    ((*next++ = items), ...);
    return array;
  }
};

template <class T> struct Slice {
  T* item;
  u64 len;
};

template <class To, class From> INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class T> INLINE constexpr T lesser(T a, T b) { return b < a ? b : a; }

// `as` from a float to an integer: NaN gives zero, and what does not fit gives the nearest bound.
template <class Int, class Float> INLINE Int saturate(Float x) {
  constexpr bool SIGNED = Int(-1) < Int(0);
  constexpr Int HALF = Int(1) << (8 * sizeof(Int) - 1 - SIGNED), MAX = HALF - 1 + HALF, MIN = ~MAX;
  // Twice HALF is one past MAX, and unlike MAX, it is exact as a float.
  return x != x ? Int(0) : x * Float(0.5) >= Float(HALF) ? MAX : x <= Float(MIN) ? MIN : Int(x);
}

INLINE f32 float_remainder(f32 a, f32 b) { return fmodf(a, b); }
INLINE f64 float_remainder(f64 a, f64 b) { return fmod(a, b); }
