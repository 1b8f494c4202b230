// Gives fiber.h the `xtc` shape.
#include "fiber.h"

const size_t xtc_context_size = sizeof(struct fiber);

void xtc_context_make(void* ctx, void* stack_base, size_t size, void (*entry)(void*), void* arg) {
  fiber_init(ctx, (char*)stack_base + size, entry, arg);
}

void xtc_context_switch(void* from, void* to) { fiber_jump(to, from); }
