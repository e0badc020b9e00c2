// CUDA's built-ins for the host's compiler, and the twins of kernels/language/hardware.cuh.
#include "fibers.h"

static Machine* machine;

#define __global__
#define __device__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(threads, blocks)
#define threadIdx (machine->thread)
#define blockIdx (machine->block)
#define gridDim (machine->grid)
#define memcpy __builtin_memcpy

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

inline void __syncthreads() { machine->sync_block(false); }
inline int __syncthreads_or(int vote) { return machine->sync_block(vote); }
inline void __syncwarp() { machine->exchange(0); }
inline unsigned __shfl_sync(unsigned, unsigned value, int source) { return machine->exchange(value)[source & 31]; }
inline unsigned __ballot_sync(unsigned, int vote) {
  const unsigned* votes = machine->exchange(vote != 0);
  unsigned bits = 0;
  for (int lane = 0; lane < 32; lane++) bits |= votes[lane] << lane;
  return bits;
}
inline unsigned __match_any_sync(unsigned, unsigned value) {
  const unsigned* values = machine->exchange(value);
  unsigned alike = 0;
  for (int lane = 0; lane < 32; lane++) alike |= unsigned(values[lane] == value) << lane;
  return alike;
}
inline void __threadfence() {}
inline void __threadfence_system() {}
inline void __nanosleep(unsigned) { machine->pause(true); }

inline int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(unsigned long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long mirrored = 0;
  for (int bit = 0; bit < 64; bit++) mirrored = mirrored << 1 | (x >> bit & 1);
  return mirrored;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
  unsigned picked = 0;
  for (int byte = 0; byte < 4; byte++) picked |= ((high * 0x100000000ull | low) >> (picks >> 4 * byte & 7) * 8 & 0xFF) << 8 * byte;
  return picked;
}
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }

// Fibers switch only where they ask to, so plain code is atomic.
template <class Word> Word atomicExch(Word* address, Word value) {
  const Word old = *address;
  *address = value;
  return old;
}
#define ATOMIC(name, result) template <class Word> Word name(Word* address, Word value) { return atomicExch<Word>(address, result); }
ATOMIC(atomicAdd, *address + value) ATOMIC(atomicAnd, *address & value) ATOMIC(atomicOr, *address | value) ATOMIC(atomicXor, *address ^ value)
ATOMIC(atomicMin, value < *address ? value : *address) ATOMIC(atomicMax, value > *address ? value : *address)
#undef ATOMIC
// Others may get in between the read before it and the swap.
template <class Word> Word atomicCAS(Word* address, Word expected, Word value) {
  machine->pause(false);
  return atomicExch(address, *address == expected ? value : *address);
}
inline unsigned atomicInc(unsigned* address, unsigned last) { return atomicExch(address, *address >= last ? 0 : *address + 1); }

// Declared here because <math.h> would double the time that each kernel takes to compile.
#define UNARY(name) extern "C" float name##f(float); extern "C" double name(double);
#define BINARY(name) extern "C" float name##f(float, float); extern "C" double name(double, double);
UNARY(floor) UNARY(ceil) UNARY(round) UNARY(rint) UNARY(trunc) UNARY(sqrt) UNARY(cbrt) UNARY(exp) UNARY(exp2) UNARY(expm1)
UNARY(log) UNARY(log1p) UNARY(log2) UNARY(log10) UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) BINARY(fmod) BINARY(hypot) BINARY(pow) BINARY(atan2)
extern "C" float fmaf(float, float, float);
extern "C" double fma(double, double, double);

template <class Layout> Layout& block_shared() {
  static char key;
  return *static_cast<Layout*>(machine->shared(&key, sizeof(Layout)));
}

template <class Layout> Layout& launched_shared() { return *static_cast<Layout*>(machine->shared(nullptr, sizeof(Layout))); }

template <class Word> Word load_relaxed(const Word* address) { return *address; }

// Others may look between any two words of a value.
template <class Word> void store_relaxed(Word* address, Word word) {
  *address = word;
  machine->pause(false);
}

inline unsigned lanes_with_byte(unsigned byte) { return __match_any_sync(~0u, byte & 0xFF); }

inline void follow_previous_kernel() {}
inline void prefetch_line(const void*) {}
template <class T> T opaque(T value) { return value; }

#ifdef __aarch64__
using HostHalf = __fp16;
#else
using HostHalf = _Float16;
#endif
inline float widen_f16(unsigned short bits) { return __builtin_bit_cast(HostHalf, bits); }
inline unsigned short round_to_f16(float wide) { return __builtin_bit_cast(unsigned short, HostHalf(wide)); }
