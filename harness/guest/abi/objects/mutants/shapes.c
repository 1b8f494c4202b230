// Glue in a file of its own, which gives inline.c another name or shape: WRAP_xtc, WRAP_fcontext or
// WRAP_ucontext. Each role is then `glue_` and its name.
#include <stdlib.h>

struct context;
extern const size_t xtc_context_size;
void xtc_context_make(struct context* made, char* base, size_t size, void (*entry)(void*),
                      void* argument);
void xtc_context_switch(struct context* from, struct context* to);

#if defined(WRAP_xtc)

#ifdef VARIANT_name_clash
static void start(void) {}
#endif

void glue_switch(void* from, void* to) { xtc_context_switch(from, to); }

#elif defined(WRAP_fcontext)

struct transfer {
  void* context;
  void* data;
};

static void* threads_context[8];
static void* running = threads_context;
static struct transfer sent;

static void enter(void* entry) { ((void (*)(struct transfer))entry)(sent); }

void* glue_make(char* top, size_t size, void (*entry)(struct transfer)) {
  struct context* made = calloc(1, xtc_context_size);
  xtc_context_make(made, top - size, size, enter, (void*)entry);
  return made;
}

struct transfer glue_switch(void* to, void* data) {
  sent = (struct transfer){running, data};
  running = to;
  xtc_context_switch(sent.context, to);
  return sent;
}

#elif defined(WRAP_ucontext)

#include <ucontext.h>

static struct context* own_part(ucontext_t* context) { return (void*)&context->uc_mcontext; }

int glue_get(ucontext_t* context) { return context == NULL; }

void glue_make(ucontext_t* made, void (*entry)(void*), int count, ...) {
  xtc_context_make(own_part(made), made->uc_stack.ss_sp, made->uc_stack.ss_size, entry, &count);
}

int glue_switch(ucontext_t* from, ucontext_t* to) {
  xtc_context_switch(own_part(from), own_part(to));
  return 0;
}

#endif
