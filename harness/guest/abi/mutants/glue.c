// Glue of the kinds that people write round a switch. GLUE_name chooses one, and GLUED
// renames the routines beneath it.
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "context.h"

void mutant_make(void* context, void* stack_base, size_t size, void (*entry)(void*), void* value);
void mutant_switch(void* from, void* to);

// What the glue keeps at the end of a context.
struct extra {
  void (*entry)(void*);
  void* argument;
  char* memory;
};

static struct extra* extra_of(void* context) {
  return (struct extra*)((char*)context + CONTEXT_SIZE) - 1;
}

// It has a frame, and so makes a right entry whatever it was given.
static void trampoline(void* context) {
  extra_of(context)->entry(extra_of(context)->argument);
  __builtin_trap();
}

#ifdef GLUE_saves_all
// A frame that saves every callee-saved register, and gives none of them a value of its own.
__attribute__((noinline)) static void deeper(void* from, void* to) {
  __builtin_unwind_init();
  void (*volatile routine)(void*, void*) = mutant_switch;
  routine(from, to);
  __asm__ volatile("");
}
#elif defined(GLUE_own_convention)
// Only assembly reaches the routine, which may then lose what the clobber list names.
static void deeper(void* from, void* to) {
  __asm__ volatile("subq $128, %%rsp; call mutant_switch; addq $128, %%rsp"
                   : "+D"(from), "+S"(to)
                   :
                   : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "memory", "cc");
}
#elif defined(GLUE_constant)
// Every context has the same value in rbx, so comparing alone would not show its loss.
static void deeper(void* from, void* to) {
  register long kept __asm__("rbx") = 7;
  __asm__ volatile("" : "+r"(kept));
  mutant_switch(from, to);
  __asm__ volatile("" : "+r"(kept));
}
#elif defined(GLUE_system_v)
// On Windows, a routine of the other convention. Its caller saves what it may lose.
__attribute__((sysv_abi)) void system_v_switch(void* from, void* to);
__asm__(
    ".text\nsystem_v_switch: movq %rdi, %rcx; movq %rsi, %rdx\n"
    "subq $40, %rsp; call mutant_switch; addq $40, %rsp; xorl %edi, %edi; xorl %esi, %esi\n"
    ".irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; pxor %xmm\\n, %xmm\\n; .endr; ret");
#define deeper system_v_switch
#elif defined(GLUE_setjmp)
// Only a context's first switch goes through the routine.
static jmp_buf* suspended_in(void* context) { return (jmp_buf*)extra_of(context)->memory; }

__attribute__((noinline)) static void deeper(void* from, void* to) {
  jmp_buf here;
  char unused[CONTEXT_SIZE] __attribute__((aligned(16)));
  extra_of(from)->memory = (char*)&here;
  if (_setjmp(here) != 0) return;
  if (suspended_in(to) != NULL) _longjmp(*suspended_in(to), 1);
  mutant_switch(unused, to);
}
#elif defined(GLUE_copies) || defined(GLUE_shares)
// Every fiber runs on this stack. The thread is on another, and so does the copying.
static _Alignas(16) char shared[32 * 1024];

static void deeper(void* from, void* to) {
#ifdef GLUE_copies
  static void* occupant;
  if (extra_of(from)->memory == NULL && occupant != to) {
    if (occupant != NULL) memcpy(extra_of(occupant)->memory, shared, sizeof shared);
    memcpy(shared, extra_of(to)->memory, sizeof shared);
    occupant = to;
  }
#endif
  mutant_switch(from, to);
}
#else
#define deeper mutant_switch
#endif

static void* volatile last_resumed;

void xtc_context_switch(void* from, void* to) {
  deeper(from, to);
  last_resumed = from;
}

void xtc_context_make(void* context, void* stack_base, size_t size, void (*entry)(void*),
                      void* argument) {
  *extra_of(context) = (struct extra){entry, argument, NULL};
#if defined(GLUE_own_stacks) || defined(GLUE_no_destroy)
  stack_base = extra_of(context)->memory = malloc(size);
#elif defined(GLUE_copies) || defined(GLUE_shares)
  extra_of(context)->memory = stack_base;
  stack_base = shared;
  size = sizeof shared;
#endif
  mutant_make(context, stack_base, size, trampoline, context);
}

#ifdef GLUE_own_stacks
void xtc_context_destroy(void* context) { free(extra_of(context)->memory); }
#endif
