// The `fcontext` shape over the switch of this folder. Being C, it passes and returns the two-word
// structure as the compiler does, which is what the checker's own rules for that are held against.
#include <stddef.h>
#include <stdint.h>

#include "context.h"

void xtc_context_make(void* context, void* stack_base, size_t size, void (*entry)(void*),
                      void* argument);
void xtc_context_switch(void* from, void* to);

// A handle points to one of these, on the suspended stack.
struct suspended;

struct transfer {
  struct suspended* sender;
  void* data;
};

struct suspended {
  _Alignas(16) char context[CONTEXT_SIZE];
  struct transfer incoming;
  struct transfer outgoing;
  void (*entry)(struct transfer);
  struct transfer (*on_top)(struct transfer);
};

static void start(void* argument) {
  const struct suspended* self = argument;
#if defined(FAULT_transfer_on_sender)
  // Where a transfer is passed by reference, this is the same call.
  ((void (*)(const struct transfer*))self->entry)(&self->incoming.sender->outgoing);
#elif defined(FAULT_transfer_shared)
  static struct transfer only_one;
  only_one = self->incoming;
  ((void (*)(const struct transfer*))self->entry)(&only_one);
#else
  self->entry(self->incoming);
#endif
  __builtin_trap();
}

struct suspended* make_fcontext(char* top, size_t size, void (*entry)(struct transfer)) {
  char* const base = top - size;
  struct suspended* self = (struct suspended*)(top - (uintptr_t)top % 16) - 1;
  *self = (struct suspended){.entry = entry};
  xtc_context_make(self->context, base, (size_t)((char*)self - base), start, self);
  return self;
}

static inline __attribute__((always_inline)) struct transfer jump(struct suspended* to,
                                                                  void* data) {
  struct suspended self;
  self.on_top = NULL;
#ifdef FAULT_half_data
  data = (void*)((uintptr_t)data & UINTPTR_MAX >> 4 * WORD);
#endif
  to->incoming = self.outgoing = (struct transfer){&self, data};
  xtc_context_switch(self.context, to->context);
  if (self.on_top == NULL) return self.incoming;
#ifdef FAULT_ontop_result
  self.on_top(self.incoming);
  return self.incoming;
#else
  return self.on_top(self.incoming);
#endif
}

#ifdef FAULT_no_result_address
// The hidden argument spelled out, so that something else can be returned.
void* jump_fcontext(struct transfer* result, struct suspended* to, void* data) {
  *result = jump(to, data);
  return NULL;
}
#else
struct transfer jump_fcontext(struct suspended* to, void* data) { return jump(to, data); }
#endif

struct transfer ontop_fcontext(struct suspended* to, void* data,
                               struct transfer (*function)(struct transfer)) {
#if defined(FAULT_ontop_early)
  data = function((struct transfer){NULL, data}).data;
#elif !defined(FAULT_ontop_never)
  to->on_top = function;
#endif
#ifdef FAULT_ontop_loses_register
  __asm__ volatile("notq %r15");
#endif
  return jump(to, data);
}
