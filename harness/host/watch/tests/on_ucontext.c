// The `xtc` shape as a wrapper round the C library's switch.
#include <stddef.h>
#include <ucontext.h>

typedef struct {
  ucontext_t state;
  void (*entry)(void*);
  void* argument;
} Context;

const size_t xtc_context_size = sizeof(Context);
static Context* running;

static void start(void) { running->entry(running->argument); }

void xtc_context_make(void* memory, void* stack, size_t size, void (*entry)(void*),
                      void* argument) {
  Context* const context = memory;
  getcontext(&context->state);
  context->state.uc_stack.ss_sp = stack;
  context->state.uc_stack.ss_size = size;
  context->entry = entry;
  context->argument = argument;
  makecontext(&context->state, start, 0);
}

void xtc_context_switch(void* from, void* to) {
  running = to;
  swapcontext(&((Context*)from)->state, &running->state);
}
