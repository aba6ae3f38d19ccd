//===- Fiber.c - Switching stacks -----------------------------------------===//
//
// A switch pushes the registers that a callee must keep, swaps stack pointers,
// and pops them. swapcontext would also make a system call each time.
//
//===----------------------------------------------------------------------===//

#include "Simulator.h"

#define TK_DEFINE_SWITCH(BODY)                                                 \
  __asm__(".pushsection .text\n"                                               \
          ".globl tkrt_sim_switch\n"                                           \
          ".hidden tkrt_sim_switch\n"                                          \
          ".type tkrt_sim_switch, %function\n"                                 \
          ".p2align 4\n"                                                       \
          "tkrt_sim_switch:\n" BODY ".popsection\n")

#if defined(__x86_64__)

/// The last word aligns the stack as a call would have.
enum { kFrameWords = 8, kReturnAddress = 6 };

// An indirect jump is predicted well here, and a return is not.
TK_DEFINE_SWITCH("push %rbp; push %rbx; push %r12\n"
                 "push %r13; push %r14; push %r15\n"
                 "mov %rsp, (%rdi)\n"
                 "mov %rsi, %rsp\n"
                 "pop %r15; pop %r14; pop %r13\n"
                 "pop %r12; pop %rbx; pop %rbp\n"
                 "pop %rcx; jmp *%rcx\n");

#elif defined(__aarch64__)

enum { kFrameWords = 20, kReturnAddress = 11 };

#define TK_EACH_PAIR(OP)                                                       \
  OP " x19, x20, [sp, 0]\n" OP " x21, x22, [sp, 16]\n" OP                      \
     " x23, x24, [sp, 32]\n" OP " x25, x26, [sp, 48]\n" OP                     \
     " x27, x28, [sp, 64]\n" OP " x29, x30, [sp, 80]\n" OP                     \
     " d8, d9, [sp, 96]\n" OP " d10, d11, [sp, 112]\n" OP                      \
     " d12, d13, [sp, 128]\n" OP " d14, d15, [sp, 144]\n"

// clang-format off
TK_DEFINE_SWITCH("sub sp, sp, 160\n"
                 TK_EACH_PAIR("stp")
                 "mov x2, sp\n"
                 "str x2, [x0]\n"
                 "mov sp, x1\n"
                 TK_EACH_PAIR("ldp")
                 "add sp, sp, 160\n"
                 "ret\n");
// clang-format on

#else
#error "the simulator runs on x86-64 and AArch64"
#endif

Fiber tkrt_sim_create_fiber(char *stackEnd, void (*entry)(void)) {
  uintptr_t *frame = (uintptr_t *)stackEnd - kFrameWords;
  frame[kReturnAddress] = (uintptr_t)entry;
  return frame;
}
