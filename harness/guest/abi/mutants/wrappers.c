// The variants and faults that need no more than C round a target's switch.
#include <signal.h>
#include <stddef.h>
#include <stdint.h>

#include "context.h"

void mutant_switch(void* from, void* to);

#if defined(FAULT_takes_thread_pointer)

#if defined(_WIN64)
#define GET "movq %%gs:0x58, %0"
#define SET "movq %0, %%gs:0x58"
#elif defined(__x86_64__)
#define GET "movq %%fs:0, %0"
#define SET "movq %0, %%rsi; movl $0x1002, %%edi; movl $158, %%eax; syscall"  // arch_prctl
#define SCRATCH "rax", "rcx", "rsi", "rdi", "r11",
#elif defined(__i386__)
#define GET "movl %%gs:0, %0"
#define SET "movl %0, %%gs:0"
#elif defined(__aarch64__)
#define GET "mrs %0, tpidr_el0"
#define SET "msr tpidr_el0, %0"
#elif defined(__arm__)
#define GET "mrc p15, 0, %0, c13, c0, 3"
#define SET "mov r1, r7; mov r0, %0; movw r7, 5; movt r7, 15; svc 0; mov r7, r1"  // set_tls
#define SCRATCH "r0", "r1",
#elif defined(__powerpc64__)
#define GET "mr %0, 13"
#define SET "mr 13, %0"
#elif defined(__powerpc__)
#define GET "mr %0, 2"
#define SET "mr 2, %0"
#elif defined(__riscv)
#define GET "mv %0, tp"
#define SET "mv tp, %0"
#elif defined(__loongarch__)
#define GET "move %0, $tp"
#define SET "move $tp, %0"
#elif defined(__mips__)
#define GET "rdhwr $3, $29; move %0, $3"
#define SET "move $4, %0; li $2, 5242; syscall"  // set_thread_area
#define SCRATCH "$2", "$3", "$4", "$7",
#elif defined(__s390x__)
#define GET "ear %0, %%a0; sllg %0, %0, 32; ear %0, %%a1"
#define SET "sar %%a1, %0; srlg %%r1, %0, 32; sar %%a0, %%r1"
#define SCRATCH "r1",
#elif defined(__sparc__)
#define GET "mov %%g7, %0"
#define SET ".register %%g7, #ignore; mov %0, %%g7"
#endif
#ifndef SCRATCH
#define SCRATCH
#endif

void xtc_context_switch(void* from, void* to) {
  uintptr_t pointer;
  __asm__ volatile(GET : "=r"(pointer) : : SCRATCH "memory");
  mutant_switch(from, to);
  __asm__ volatile(SET : : "r"(pointer) : SCRATCH "memory");
}

#elif defined(HAS_TEMPORARY)

#ifdef VARIANT_thread_local
static _Thread_local void* volatile temporary;
#else
static void* volatile temporary;
#endif
static volatile int has_switched;  // written once, which is no race worth a warning

void xtc_context_switch(void* from, void* to) {
  if (!has_switched) has_switched = 1;
  temporary = to;
  to = temporary;
#ifdef FAULT_shared_briefly
  temporary = NULL;
#endif
  mutant_switch(from, to);
}

#elif defined(FAULT_stale_unwind_rule)

// For one instruction, the frame's address is said to be stored at address 0.
void xtc_context_switch(void* from, void* to) {
  __asm__ volatile(".cfi_remember_state; .cfi_escape 0x0f, 2, 0x30, 0x06; nop; .cfi_restore_state");
  mutant_switch(from, to);
  __asm__ volatile("");
}

#elif defined(WRAPPED) && !defined(GLUED)

// The switch behind calls of the C library, which the stepping has to follow in and out of.
void xtc_context_switch(void* from, void* to) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
#ifdef FAULT_unblocks_early
  sigprocmask(SIG_SETMASK, &before, NULL);
#endif
  mutant_switch(from, to);
  sigprocmask(SIG_SETMASK, &before, NULL);
}

#endif
