// `make` for every target's switch in this folder, with the faults that need no assembly.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "context.h"

// The first byte that is not make's own, counted from its canonical frame address.
#if defined(_WIN64)
#define CALLERS_FRAME 40
#elif defined(__i386__)
#define CALLERS_FRAME 20
#elif defined(__arm__)
#define CALLERS_FRAME 4
#elif defined(__s390x__)
#define CALLERS_FRAME 0
#else
#define CALLERS_FRAME mutant_callee_area
#endif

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
#ifdef FAULT_top_overstepped
  top += mutant_alignment;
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

#ifdef GLUED
#define xtc_context_make mutant_make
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

#ifdef FAULT_teb_garbage
  FIELD(FIBER_DATA) = FIELD(GUARANTEE) = *(uint32_t*)base;
#endif

#if defined(FAULT_half_argument)
  FIELD(ARGUMENT) &= UINTPTR_MAX >> 4 * WORD;
#elif defined(FAULT_write_above)
  base[size] = 0;
#elif defined(FAULT_write_below)
  base[-4096] = 0;
#elif defined(FAULT_make_clobbers)
  __asm__ volatile("notq %r15");
#elif defined(FAULT_make_callers_frame)
  ((volatile char*)__builtin_dwarf_cfa())[CALLERS_FRAME] = 0;
#elif defined(FAULT_small_context)
  FIELD(CONTEXT_SIZE) = 0;
#endif
}
