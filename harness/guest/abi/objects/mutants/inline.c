// An inline switch for every target, from which the preprocessor makes mutants. It is both C and
// C++, and keeps only what abi/clobbers and abi/red-zone look at.
//
//   -DOMIT_reg     leaves it out of the clobbers; `memory` too
//   -DFAULT_name   one of the other faults
#include <stddef.h>
#include <stdint.h>

// The text, or something that is listed anyway if OMIT_name is defined.
#define UNLESS(name, text) CHOOSE(OMIT_##name, text)
#define CHOOSE(flag, text) CHOOSE_BY(flag, text)
#define CHOOSE_BY(flag, text) SECOND(COMMA_IF_##flag SCRATCH, text, ~)
#define COMMA_IF_1 ~,
#define SECOND(...) SECOND_OF(__VA_ARGS__)
#define SECOND_OF(first, second, ...) second
#define C(name) UNLESS(name, #name)

#include "inline_targets.h"

struct context {
#ifdef FAULT_derived_inputs
  uintptr_t padding;
#endif
  uintptr_t saved[4];
  void (*entry)(void*);
  void* argument;
};

#ifdef VARIANT_noinline
__attribute__((noinline))
#endif
static void
jump(struct context* from, struct context* to) {
  register uintptr_t* loaded __asm__(TO) = to->saved;
  register uintptr_t* stored __asm__(FROM) = from->saved;
  __asm__ volatile(
#ifdef FAULT_writes_frame
      WRITE_FRAME
#endif
#ifdef FAULT_named_label
      "named_label:\n"
#endif
      CODE
#if defined(FAULT_inputs) || defined(FAULT_derived_inputs)
      :
      : "r"(loaded), "r"(stored)
#else
      : "+r"(loaded), "+r"(stored)
      :
#endif
      : SCRATCH, UNLESS(memory, "memory"), CLOBBERS);
}

ENTRY_ATTRIBUTE static void start(char* saved) {
  const struct context* self = (const struct context*)(saved - offsetof(struct context, saved));
  self->entry(self->argument);
}

#ifdef __cplusplus
namespace mutant {
extern "C" {
#endif

extern const size_t xtc_context_size;
const size_t xtc_context_size = sizeof(struct context);

void xtc_context_make(struct context* made, char* base, size_t size, void (*entry)(void*),
                      void* argument) {
  made->saved[0] = (uintptr_t)base + size - FIRST_FRAME;
  made->saved[1] = (uintptr_t)start;
#if defined(_CALL_ELF) && _CALL_ELF == 1
  made->saved[1] = *(uintptr_t*)made->saved[1];  // from its descriptor
#endif
  made->entry = entry;
  made->argument = argument;
}

void xtc_context_switch(struct context* from, struct context* to) { jump(from, to); }

#ifdef __cplusplus
}
}
#endif
