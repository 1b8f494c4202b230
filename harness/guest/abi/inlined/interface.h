/* What the checks share with the functions that a switch is inlined into (callers.h).
 *
 * The headers in this folder are compiled after a user's source and with the user's flags. So they
 * are both C89 and C++, include no system header, and begin each name with xtci_ or
 * xtc_inlined, which no glue is likely to use. */
#pragma once

typedef __UINTPTR_TYPE__ xtci_word;

enum { xtci_slots = 32, xtci_slot_size = 256 }; /* SVE's vectors are the widest values */

/* In a comparison's slot: where its second value is, and the bytes that each outcome clears. */
enum { xtci_right_side = 16, xtci_was_less = 32, xtci_was_greater = 48 };

/* Everything that a caller reads or writes. With no arguments, it needs no register to find it. */
struct xtci_exchange {
  unsigned char xtci_in[xtci_slots][xtci_slot_size] __attribute__((__aligned__(64)));
  unsigned char xtci_out[xtci_slots][xtci_slot_size];
  void* volatile xtci_from;
  void* volatile xtci_to;
  void* volatile xtci_running;
  xtci_word xtci_global; /* not volatile, so that the compiler may remember it */
  void (*xtci_entry)(void*);
  void (*volatile xtci_nothing)(void);
  void (*volatile xtci_astray)(void); /* does not return */
};

/* What a caller keeps alive. Each takes its values from xtci_in, switches, and puts them in
 * xtci_out. */
enum xtci_keeps {
  xtci_keeps_values,      /* one for each slot */
  xtci_keeps_arguments,   /* xtci_from and xtci_to */
  xtci_keeps_global,      /* it stores its value there, and reports what is there afterwards */
  xtci_keeps_comparisons, /* one for each slot, in the flags */
  xtci_keeps_addresses,   /* whatever the switch derives from its arguments: it switches twice */
  xtci_keeps_frame        /* an array in the frame of a function that calls nothing */
};

struct xtci_caller {
  void (*xtci_function)(void); /* null ends a list */
  enum xtci_keeps xtci_kept;
  /* For each value, "HOME=REGISTER=NAME;". HOME is where it outlived the switch, and REGISTER the
   * one of its own bank that it was used in afterwards. If they are the same, NAME is its name. */
  const char* xtci_notes;
};

struct xtc_inlined_switch {
  xtci_word (*xtci_context_bytes)(void);
  /* Contexts arrive zeroed. A new one starts in the exchange's xtci_entry. */
  void (*xtci_adopt_thread)(void* xtci_context);
  void (*xtci_make_context)(void* xtci_context, void* xtci_stack, xtci_word xtci_size);
  /* Names an extension that the flags allow and the processor lacks; otherwise null. */
  const char* (*xtci_missing_extension)(void);
  const struct xtci_caller* xtci_callers;
};

#ifdef __cplusplus
extern "C" {
#endif
extern struct xtci_exchange xtc_inlined_exchange;
extern const struct xtc_inlined_switch xtc_inlined;
#ifdef __cplusplus
}
#endif

#define XTC_SHARED(member) xtc_inlined_exchange.xtci_##member
