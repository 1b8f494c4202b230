// `make` for every target's switch in this folder, with the faults that need no assembly.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "context.h"

#define FIELD(offset) (((uintptr_t*)context)[(offset) / WORD])

// Each target's assembly defines these.
void mutant_start(void);
extern const uint32_t mutant_alignment, mutant_callee_area, mutant_bias;

const size_t xtc_context_size = CONTEXT_SIZE;

static uintptr_t first_sp(uintptr_t top) {
#ifndef FAULT_unaligned_top
  top &= ~(uintptr_t)15;
#endif
#ifndef FAULT_no_callee_area
  top -= mutant_callee_area;
#endif
#ifndef FAULT_no_bias
  top -= mutant_bias;
#endif
#ifdef FAULT_misaligned
  top -= mutant_alignment / 2;
#endif
#ifdef FAULT_above_top
  top += mutant_callee_area + 32;
#endif
  return top;
}

static void misbehave(void) {
#if defined(FAULT_crash)
  *(volatile char*)(uintptr_t)mutant_alignment = 0;
#elif defined(FAULT_exit)
  exit(0);
#elif defined(FAULT_hang)
  for (;;) sleep(1);
#elif defined(FAULT_flood)
  for (;;) puts("pass");
#endif
}

#ifdef WRAPPED
// The switch behind calls of the C library, which the stepping has to follow in and out of.
void mutant_switch(void* from, void* to);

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

void xtc_context_make(void* context, void* stack_base, size_t size, void (*entry)(void*),
                      void* argument) {
  char* const base = stack_base;
  misbehave();
  FIELD(SAVED_SP) = first_sp((uintptr_t)base + size);
  FIELD(RESUME) = (uintptr_t)mutant_start;
  FIELD(ENTRY) = (uintptr_t)entry;
  FIELD(ARGUMENT) = (uintptr_t)argument;
  FIELD(STACK_BASE) = (uintptr_t)base + size;
  FIELD(STACK_LIMIT) = FIELD(DEALLOCATION_STACK) = (uintptr_t)base;
#if defined(FAULT_fp_uninitialised)
  FIELD(FP_CONTROL) = FIELD(X87_CONTROL) = *(uint32_t*)base;
#elif defined(__x86_64__) || defined(__i386__)
  FIELD(FP_CONTROL) = 0x1f80;
  FIELD(X87_CONTROL) = 0x037f;
#endif

#if defined(FAULT_half_argument)
  FIELD(ARGUMENT) &= UINTPTR_MAX >> 4 * WORD;
#elif defined(FAULT_write_above)
  base[size] = 0;
#elif defined(FAULT_write_below)
  base[-4096] = 0;
#elif defined(FAULT_make_clobbers)
  __asm__ volatile("notq %r15");
#elif defined(FAULT_small_context)
  FIELD(CONTEXT_SIZE) = 0;
#endif
}
