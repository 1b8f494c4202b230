/* xtcbench compiles this after a user's sources, to inline their switch into callers.h. It defines
 * XTC_SHAPE_<shape>, and XTC_ROLE_<role> as each role's symbol in quotes.
 *
 * An alias reaches a function by its symbol, whatever its types and its namespace. */
#include "interface.h"

#if defined(XTC_SHAPE_xtc)

extern const xtci_word xtci_users_size __asm__(XTC_ROLE_size);
extern void xtci_users_make(void*, void*, xtci_word, void (*)(void*), void*) __asm__(XTC_ROLE_make);
static void xtci_users_switch(void*, void*) __attribute__((__alias__(XTC_ROLE_switch)));
#define XTC_INLINED_SWITCH xtci_users_switch

static xtci_word xtci_context_bytes(void) { return xtci_users_size; }

static void xtci_make_context(void* xtci_self, void* xtci_stack, xtci_word xtci_size) {
  xtci_users_make(xtci_self, xtci_stack, xtci_size, XTC_SHARED(entry), 0);
}

#elif defined(XTC_SHAPE_fcontext)

/* A context is a handle, which the resumed side files for the sender. */
struct xtci_transfer {
  void* xtci_handle;
  void* xtci_sender;
};

extern void* xtci_users_make(void*, xtci_word,
                             void (*)(struct xtci_transfer)) __asm__(XTC_ROLE_make);
static struct xtci_transfer xtci_users_switch(void*, void*)
    __attribute__((__alias__(XTC_ROLE_switch)));
#define XTC_INLINED_SWITCH(from, to) xtci_file_sender(xtci_users_switch(*(void**)(to), from))

static __inline__ void xtci_file_sender(struct xtci_transfer xtci_given) {
  *(void**)xtci_given.xtci_sender = xtci_given.xtci_handle;
}

static void xtci_start_context(struct xtci_transfer xtci_given) {
  xtci_file_sender(xtci_given);
  XTC_SHARED(entry)(0);
}

static xtci_word xtci_context_bytes(void) { return sizeof(void*); }

static void xtci_make_context(void* xtci_self, void* xtci_stack, xtci_word xtci_size) {
  *(void**)xtci_self =
      xtci_users_make((char*)xtci_stack + xtci_size, xtci_size, xtci_start_context);
}

#elif defined(XTC_SHAPE_ucontext)

#include <ucontext.h>

extern int xtci_users_get(void*) __asm__(XTC_ROLE_get) __attribute__((__returns_twice__));
extern void xtci_users_make(void*, void (*)(void), int, ...) __asm__(XTC_ROLE_make);
static int xtci_users_switch(void*, void*) __attribute__((__alias__(XTC_ROLE_switch)));
#define XTC_INLINED_SWITCH xtci_users_switch

static void xtci_start_context(void) { XTC_SHARED(entry)(0); }

static xtci_word xtci_context_bytes(void) { return sizeof(ucontext_t); }

static void xtci_make_context(void* xtci_self, void* xtci_stack, xtci_word xtci_size) {
  ucontext_t* xtci_made = (ucontext_t*)xtci_self;
  xtci_users_get(xtci_made);
  xtci_made->uc_stack.ss_sp = xtci_stack;
  xtci_made->uc_stack.ss_size = xtci_size;
  xtci_made->uc_link = 0;
  xtci_users_make(xtci_made, xtci_start_context, 0);
}

#endif

static void xtci_adopt_thread(void* xtci_self) { (void)xtci_self; }

#include "callers.h"

/* Never run. xtcbench looks in its assembly for whether any inline assembly came along. */
void xtci_bare_caller(void) __asm__("xtci_bare_caller");
__attribute__((__flatten__)) void xtci_bare_caller(void) { XTC_SWITCH(); }
