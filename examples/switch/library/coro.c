#include "coro.h"

#include <stdlib.h>

// In ../x86_64.S and ../aarch64.S, where a context is one pointer.
void xtc_context_make(void* ctx, void* stack_base, size_t size, void (*entry)(void*), void* arg);
void xtc_context_switch(void* from, void* to);

struct coro {
  void* own;
  void* resumer;
  void (*function)(void*);
  void* argument;
  char stack[];
};

static void start(void* self) {
  struct coro* coro = self;
  coro->function(coro->argument);
  for (;;) coro_yield(coro);
}

struct coro* coro_create(void (*function)(void*), void* argument, size_t stack_size) {
  struct coro* coro = malloc(sizeof *coro + stack_size);
  if (coro == NULL) return NULL;
  coro->function = function;
  coro->argument = argument;
  xtc_context_make(&coro->own, coro->stack, stack_size, start, coro);
  return coro;
}

void coro_resume(struct coro* coro) { xtc_context_switch(&coro->resumer, &coro->own); }

void coro_yield(struct coro* self) { xtc_context_switch(&self->own, &self->resumer); }

void coro_free(struct coro* coro) { free(coro); }
