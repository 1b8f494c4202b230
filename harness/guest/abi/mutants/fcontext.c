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
  void (*entry)(struct transfer);
};

static void start(void* argument) {
  const struct suspended* self = argument;
  self->entry(self->incoming);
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
#ifdef FAULT_half_data
  data = (void*)((uintptr_t)data & UINTPTR_MAX >> 4 * WORD);
#endif
  to->incoming = (struct transfer){&self, data};
  xtc_context_switch(self.context, to->context);
  return self.incoming;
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
