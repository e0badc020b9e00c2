// All that needs PTX or static shared memory. The test emulator supplies its own twin of each.
#ifdef __CUDA_ARCH__

template <class Layout> INLINE Layout& block_shared() {
  __shared__ Layout shared;
  return shared;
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

INLINE void prefetch_line(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// The same value, which the optimiser can no longer see into.
INLINE u32 opaque(u32 value) {
  asm("" : "+r"(value));
  return value;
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
