// All that needs PTX or static shared memory. The test emulator supplies its own twin of each.

#include "language/types.cuh"

#ifdef __CUDA_ARCH__

template <class Layout> INLINE Layout& block_shared() {
  __shared__ Layout shared;
  return shared;
}

// The same for a kernel that is launched with SHARED_BYTES, which may be more than 48 KiB.
template <class Layout> INLINE Layout& launched_shared() {
  extern __shared__ uint4 launched_words[];
  return *reinterpret_cast<Layout*>(launched_words);
}

// Whole words that other blocks see, in no order with anything else.
INLINE u64 load_relaxed(const u64* address) {
  u64 word;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
  return word;
}

INLINE void store_relaxed(u64* address, u64 word) {
  asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(address), "l"(word) : "memory");
}

INLINE u32 load_relaxed(const u32* address) {
  u32 word;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(word) : "l"(address) : "memory");
  return word;
}

INLINE void store_relaxed(u32* address, u32 word) {
  asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(address), "r"(word) : "memory");
}

// The lanes that pass the same byte, from a vote on each bit. `match.any` takes a step for each
// distinct value. Where lanes may have parted in a loop before it, ptxas 13.0 cannot compile this.
INLINE u32 lanes_with_byte(u32 byte) {
  u32 agree[8];
#pragma unroll
  for (int bit = 0; bit < 8; bit++)
    asm volatile("{ .reg .pred is_set; setp.ne.u32 is_set, %1, 0; vote.sync.ballot.b32 %0, is_set, -1; @!is_set not.b32 %0, %0; }"
                 : "=r"(agree[bit])
                 : "r"(byte & 1 << bit));
  // Left to itself, the compiler spends two instructions on each `and` of three.
  const auto all_of = [](u32 a, u32 b, u32 c) {
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
    return a;
  };
  return all_of(all_of(all_of(agree[0], agree[1], agree[2]), agree[3], agree[4]), agree[5], agree[6]) & agree[7];
}

// A kernel may start while the one before it runs, which hides the time that starting takes.
INLINE void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

INLINE void prefetch_line(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// The same value, which the optimiser can no longer see into.
INLINE u32 opaque(u32 value) {
  asm("" : "+r"(value));
  return value;
}

template <class T> INLINE T* opaque(T* address) {
  asm("" : "+l"(address));
  return address;
}

INLINE f32 widen_f16(u16 bits) {
  f32 wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
  return wide;
}

INLINE u16 round_to_f16(f32 wide) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(wide));
  return bits;
}

#endif
