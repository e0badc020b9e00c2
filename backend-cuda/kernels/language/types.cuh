// Rust's types. It includes no system header, since NVRTC has none.

#include "generated/constants.cuh"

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

template <class T, u64 N, bool LARGE = (sizeof(T) * N > MAX_REGISTER_BYTES)> struct Array {
  T item[N];

  template <class... Items> static INLINE Array of(const Items&... items) { return {{items...}}; }
};

// The compiler would spell out each copy of a large array word by word, and take many seconds over it.
template <class T, u64 N> struct Array<T, N, true> {
  T item[N];

  Array() = default;
  INLINE Array(const Array& other) { *this = other; }
  __device__ __noinline__ Array& operator=(const Array& other) {
    if (sizeof(T) < 4 && (u64(item) | u64(other.item) | sizeof item) % 4 == 0) {
#pragma unroll 4
      for (u64 at = 0; at < sizeof item; at += 4)
        memcpy(__builtin_assume_aligned((u8*)item + at, 4), __builtin_assume_aligned((const u8*)other.item + at, 4), 4);
      return *this;
    }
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

template <class T> using Pointer = T*;

template <bool FIRST, class A, class B> struct Choice { using Type = A; };
template <class A, class B> struct Choice<false, A, B> { using Type = B; };
template <bool FIRST, class A, class B> using Choose = typename Choice<FIRST, A, B>::Type;

template <class T> struct Slice {
  T* item;
  u64 len;
};

// Rust has checked which places may be written, so C++'s `const` is dropped.
template <class T> INLINE T* address_of(const T& place) { return const_cast<T*>(&place); }
template <class T, class Enum> INLINE T& payload(const Enum& whole, u64 offset) {
  return *reinterpret_cast<T*>(reinterpret_cast<u8*>(address_of(whole)) + offset);
}
template <class T> INLINE Slice<T> subslice(const T* items, u64 start, u64 len) { return {const_cast<T*>(items) + start, len}; }

template <class To, class From> INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class T> INLINE constexpr T lesser(T a, T b) { return b < a ? b : a; }

// The first position from `begin` for which `is_before` is false, or else `end`.
template <class Index, class Test> INLINE Index partition_point(Index begin, Index end, Test is_before) {
  while (begin < end) {
    const Index middle = begin + ((end - begin) >> 1);
    if (is_before(middle)) begin = middle + 1;
    else end = middle;
  }
  return begin;
}
