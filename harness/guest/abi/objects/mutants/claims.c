// The compiled half of claims.S.
#include <stddef.h>
#include <stdint.h>

void mutant_start(void);
void wrapped_switch(void* from, void* to);

const size_t xtc_context_size = 4 * sizeof(uintptr_t);

void xtc_context_make(uintptr_t* made, char* base, size_t size, void (*entry)(void*), void* value) {
  made[0] = (uintptr_t)base + size - 64;
  made[1] = (uintptr_t)mutant_start;
  made[2] = (uintptr_t)entry;
  made[3] = (uintptr_t)value;
}

#ifdef VARIANT_wrapped
void xtc_context_switch(void* from, void* to) { wrapped_switch(from, to); }
#endif
