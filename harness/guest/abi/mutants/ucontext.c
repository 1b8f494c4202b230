// The `ucontext` shape over the switch of this folder, but for one fault that C cannot avoid: a
// context that `get` saved cannot be resumed. The C library stands for a switch without it.
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

#include "context.h"

void xtc_context_make(void* context, void* stack_base, size_t size, void (*entry)(void*),
                      void* argument);
void xtc_context_switch(void* from, void* to);

// It lies on the suspended stack, and the first word of uc_mcontext points to it.
struct suspended {
  _Alignas(16) char context[CONTEXT_SIZE];
  void (*entry)(int, int, int, int, int, int, int, int, int, int);
  int arguments[10];
  ucontext_t* link;
};

static struct suspended** place_in(const ucontext_t* context) {
  return (struct suspended**)&context->uc_mcontext;
}

int getcontext(ucontext_t* context) {
  sigprocmask(SIG_BLOCK, NULL, &context->uc_sigmask);
#ifdef FAULT_get_result
  return 1;
#else
  return 0;
#endif
}

int swapcontext(ucontext_t* from, const ucontext_t* to) {
  struct suspended self;
  *place_in(from) = &self;
#ifndef FAULT_no_mask
  sigprocmask(SIG_SETMASK, &to->uc_sigmask, &from->uc_sigmask);
#endif
  xtc_context_switch(self.context, (*place_in(to))->context);
#ifdef FAULT_switch_result
  return -1;
#else
  return 0;
#endif
}

static void start(void* argument) {
  const struct suspended* self = argument;
  const int* a = self->arguments;
  self->entry(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
  ucontext_t finished;
#ifndef FAULT_no_link
  if (self->link != NULL) swapcontext(&finished, self->link);
#endif
#ifdef FAULT_null_link
  abort();
#endif
  exit(0);
}

void makecontext(ucontext_t* context, void (*entry)(void), int count, ...) {
  char* const base = context->uc_stack.ss_sp;
  char* const top = base + context->uc_stack.ss_size;
  struct suspended* self = (struct suspended*)(top - (uintptr_t)top % 16) - 1;
  *self = (struct suspended){.entry = (__typeof__(self->entry))entry, .link = context->uc_link};
  va_list list;
  va_start(list, count);
#ifdef FAULT_nine_arguments
  if (count > 9) count = 9;
#endif
  for (int i = 0; i < count; ++i) self->arguments[i] = va_arg(list, int);
  va_end(list);
  *place_in(context) = self;
  xtc_context_make(self->context, base, (size_t)((char*)self - base), start, self);
}
