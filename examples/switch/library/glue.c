// Gives coro.h the `xtc` shape. One coroutine reaches another by way of the thread.
#include <stdlib.h>

#include "coro.h"

struct context {
  struct coro* coro;  // null in a thread's context, which is never made
};

const size_t glue_size = sizeof(struct context);

static _Thread_local struct context* wanted;

void glue_make(struct context* context, void* stack_base, size_t size, void (*entry)(void*),
               void* argument) {
  (void)stack_base;  // a switch that has the role `destroy` may bring its own stacks
  context->coro = coro_create(entry, argument, size);
  if (context->coro == NULL) abort();
}

void glue_switch(struct context* from, struct context* to) {
  wanted = to;
  if (from->coro != NULL) {
    coro_yield(from->coro);
  } else {
    while (wanted != from) coro_resume(wanted->coro);
  }
}

void glue_destroy(struct context* context) { coro_free(context->coro); }
