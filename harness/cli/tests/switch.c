/* A correct switch for every Linux target, which each macro spoils in one way. */
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include "fault.h"

#ifndef IN_MAKE
#define IN_MAKE
#endif
#ifndef IN_SWITCH
#define IN_SWITCH
#endif

const size_t xtc_context_size = sizeof(ucontext_t);

void xtc_context_make(void* context, void* stack, size_t size, void (*entry)(void*), void* arg) {
  IN_MAKE;
  ucontext_t* made = context;
  getcontext(made);
  made->uc_stack.ss_sp = stack;
  made->uc_stack.ss_size = size;
  made->uc_link = NULL;
  makecontext(made, (void (*)(void))entry, 1, arg);
}

void xtc_context_switch(void* from, void* to) {
  IN_SWITCH;
  swapcontext(from, to);
}
