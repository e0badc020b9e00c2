// Switches between stacks. That is most of the emulator's time, and the C library's ways are slower:
// swapcontext makes a system call, and longjmp spoils the processor's prediction of returns.
#pragma once

// Pushes the registers that a call must keep, stores the stack pointer at `from`, and pops those of `to`.
extern "C" __attribute__((visibility("hidden"))) void switch_stacks(void** from, void* to);

#if defined(__x86_64__)
// The last word is padding, so that a fiber starts aligned as if it had been called.
constexpr int FRAME_WORDS = 8, RETURN_ADDRESS_WORD = 6;
asm(R"(.pushsection .text
switch_stacks:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi); mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
.popsection)");
#elif defined(__aarch64__)
constexpr int FRAME_WORDS = 20, RETURN_ADDRESS_WORD = 1;
asm(R"(.pushsection .text
.balign 4
switch_stacks:
  stp x29, x30, [sp, -160]!; stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]; stp x23, x24, [sp, 48]; stp x25, x26, [sp, 64]
  stp x27, x28, [sp, 80]; stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]
  mov x2, sp; str x2, [x0]; mov sp, x1
  ldp x27, x28, [sp, 80]; ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]
  ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x23, x24, [sp, 48]; ldp x25, x26, [sp, 64]; ldp x29, x30, [sp], 160
  ret
.popsection)");
#endif

// The stack pointer at which `entry` starts, which must never return. `top` is aligned to 16 bytes.
inline void* prepare_stack(char* top, void (*entry)()) {
  void** frame = reinterpret_cast<void**>(top) - FRAME_WORDS;
  frame[RETURN_ADDRESS_WORD] = reinterpret_cast<void*>(entry);
  return frame;
}
