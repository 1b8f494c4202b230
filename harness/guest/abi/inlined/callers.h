/* Functions that keep values alive across an inlined switch, as any caller may. Two contexts run
 * each function with different values, so whatever the switch neither keeps nor declares comes back
 * with the other's. First define XTC_INLINED_SWITCH(from, to), and the functions that the last
 * line names.
 *
 * No register is named here. A function keeps more values alive than a bank has registers, so the
 * compiler uses every one that it believes to be safe, and an empty `asm` notes which. These are
 * ordinary functions: if one goes wrong, so can a user's. */
#pragma once

#include "banks.h"
#include "interface.h"

/* NOLINTBEGIN(bugprone-macro-parentheses, modernize-use-nullptr): types as arguments, and C */

typedef void* xtci_pointer;
typedef float xtci_vector __attribute__((__vector_size__(XTC_VECTOR_SIZE)));

#define XTC_CALLER(name) \
  __attribute__((__flatten__, __noinline__)) XTC_IN_TEXT static void xtci_caller_##name(void)
#define XTC_IN(type, slot) (*(volatile type*)XTC_SHARED(in)[slot])
#define XTC_OUT(type, slot) (*(volatile type*)XTC_SHARED(out)[slot])
#define XTC_SWITCH() XTC_INLINED_SWITCH(XTC_SHARED(from), XTC_SHARED(to))

/* With a call in it, a function has no red zone, which is left to the functions that judge it. */
#define XTC_GIVE_UP_RED_ZONE() XTC_SHARED(nothing)()

/* Each function's notes form one string. PE's assembler has no stack of sections. */
#ifdef __ELF__
#define XTC_IN_TEXT
#define XTC_IN_NOTES(code) ".pushsection .rodata.xtci_notes, \"a\"\n" code "\n.popsection\n"
#else
#define XTC_IN_TEXT __attribute__((__section__(".text$xtci_callers")))
#define XTC_IN_NOTES(code) \
  ".section .rdata$xtci_notes, \"dr\"\n" code "\n.section .text$xtci_callers, \"x\"\n"
#endif
#define XTC_LABEL_ONCE(label) ".ifndef " label "\n" label ":\n.endif"
#define XTC_BEGIN_NOTES(name) \
  __asm__ __volatile__(XTC_IN_NOTES(XTC_LABEL_ONCE("xtci_notes_" #name)))
#define XTC_NOTE(text) XTC_IN_NOTES(".ascii \"" text "\"")
#define XTC_END_NOTES() __asm__ __volatile__(XTC_IN_NOTES(".byte 0"))
#define XTC_DECLARE_NOTES(name) extern const char xtci_notes_##name[] __asm__("xtci_notes_" #name)

/* The ways in and out of a bank. xtci_slot points to the value's slot. */
#define XTC_SLOT(type, offset) (*(volatile type*)(xtci_slot + (offset)))

#define XTC_PLAIN_KEEPS xtci_keeps_values
#define XTC_PLAIN_LOAD(value, type, constraint) \
  value = XTC_SLOT(type, 0);                    \
  __asm__ __volatile__("" : "+" constraint(value));
#define XTC_PLAIN_STORE(value, type, constraint, operand) \
  XTC_STORE_FROM("X", "%0", value, type, constraint, operand)
#define XTC_STORE_FROM(anywhere, home, value, type, constraint, operand)      \
  __asm__ __volatile__(XTC_NOTE(home "=") : : anywhere(value));               \
  __asm__ __volatile__(XTC_NOTE(home "=" operand ";") : : constraint(value)); \
  XTC_SLOT(type, 0) = value;

/* PowerPC prints f1 and v1 alike, except as VSX registers. */
#define XTC_VSX_KEEPS XTC_PLAIN_KEEPS
#define XTC_VSX_LOAD XTC_PLAIN_LOAD
#define XTC_VSX_STORE(value, type, constraint, operand) \
  XTC_STORE_FROM("wa", "%x0", value, type, constraint, operand)

#define XTC_STACKED_KEEPS xtci_keeps_values
#define XTC_STACKED_LOAD(value, type, constraint) value = XTC_SLOT(type, 0);
#define XTC_STACKED_STORE(value, type, constraint, operand) \
  __asm__ __volatile__(XTC_NOTE("==" operand ";") :);       \
  XTC_SLOT(type, 0) = value;

/* One comparison serves a branch before the switch and another after it. */
#define XTC_COMPARED_KEEPS xtci_keeps_comparisons
#define XTC_COMPARED_LOAD(value, type, constraint) \
  value = XTC_SLOT(type, 0);                       \
  value##_right = XTC_SLOT(type, xtci_right_side); \
  if (value == value##_right) return;
#define XTC_COMPARED_STORE(value, type, constraint, operand) \
  __asm__ __volatile__(XTC_NOTE("==" operand ";") :);        \
  if (value < value##_right) {                               \
    XTC_SLOT(char, xtci_was_less) = 0;                       \
  } else {                                                   \
    XTC_SLOT(char, xtci_was_greater) = 0;                    \
  }

/* F(variable, ...) for each value. */
#define XTC_TWO(F, v, t, m, c, o) F(v##0, t, m, c, o) F(v##1, t, m, c, o)
#define XTC_FOUR(F, v, t, m, c, o) XTC_TWO(F, v##0, t, m, c, o) XTC_TWO(F, v##1, t, m, c, o)
#define XTC_EIGHT(F, v, t, m, c, o) XTC_FOUR(F, v##0, t, m, c, o) XTC_FOUR(F, v##1, t, m, c, o)
#define XTC_EACH_1(F, t, m, c, o) F(xtci_a0, t, m, c, o)
#define XTC_EACH_8(F, t, m, c, o) XTC_EIGHT(F, xtci_a, t, m, c, o)
#define XTC_EACH_16(F, t, m, c, o) XTC_EACH_8(F, t, m, c, o) XTC_EIGHT(F, xtci_b, t, m, c, o)
#define XTC_EACH_32(F, t, m, c, o) \
  XTC_EACH_16(F, t, m, c, o) XTC_EIGHT(F, xtci_c, t, m, c, o) XTC_EIGHT(F, xtci_d, t, m, c, o)

#define XTC_DECLARE(value, type, moves, constraint, operand) \
  type value;                                                \
  __attribute__((__unused__)) type value##_right;
/* An addition may set the flags, so none stands between a value and the switch. */
#define XTC_LOAD(value, type, moves, constraint, operand) \
  xtci_slot = xtci_next_in;                               \
  xtci_next_in = xtci_slot + xtci_slot_size;              \
  moves##_LOAD(value, type, constraint)
#define XTC_STORE(value, type, moves, constraint, operand) \
  xtci_slot = xtci_next_out;                               \
  moves##_STORE(value, type, constraint, operand) xtci_next_out = xtci_slot + xtci_slot_size;

/* The slots are found through the stack. An address that outlived the switch would be the same in
 * both contexts, and could hide in the one register that is wrongly thought safe. */
#define XTC_DEFINE_CALLER(name, count, type, moves, constraint, operand) \
  XTC_DECLARE_NOTES(name);                                               \
  XTC_CALLER(name) {                                                     \
    unsigned char* volatile xtci_next_in = XTC_SHARED(in)[0];            \
    unsigned char* volatile xtci_next_out = XTC_SHARED(out)[0];          \
    void* volatile xtci_self = XTC_SHARED(from);                         \
    void* volatile xtci_other = XTC_SHARED(to);                          \
    unsigned char* xtci_slot;                                            \
    XTC_EACH_##count(XTC_DECLARE, type, moves, constraint, operand);     \
    XTC_GIVE_UP_RED_ZONE();                                              \
    XTC_EACH_##count(XTC_LOAD, type, moves, constraint, operand);        \
    XTC_INLINED_SWITCH(xtci_self, xtci_other);                           \
    XTC_BEGIN_NOTES(name);                                               \
    XTC_EACH_##count(XTC_STORE, type, moves, constraint, operand);       \
    XTC_END_NOTES();                                                     \
  }
XTC_BANKS(XTC_DEFINE_CALLER)

/* An input operand is a promise that its register comes back unchanged. */
XTC_DECLARE_NOTES(arguments);
XTC_CALLER(arguments) {
  unsigned char* volatile xtci_next_out = XTC_SHARED(out)[0];
  unsigned char* xtci_slot;
  void* xtci_self;
  void* xtci_other;
  XTC_GIVE_UP_RED_ZONE();
  xtci_self = XTC_SHARED(from);
  xtci_other = XTC_SHARED(to);
  XTC_INLINED_SWITCH(xtci_self, xtci_other);
  XTC_BEGIN_NOTES(arguments);
  XTC_STORE(xtci_self, xtci_pointer, XTC_PLAIN, "r", XTC_GENERAL_OPERAND)
  XTC_STORE(xtci_other, xtci_pointer, XTC_PLAIN, "r", XTC_GENERAL_OPERAND)
  XTC_END_NOTES();
}

XTC_CALLER(global) {
  XTC_GIVE_UP_RED_ZONE();
  XTC_SHARED(global) = XTC_IN(xtci_word, 0);
  XTC_SWITCH();
  XTC_OUT(xtci_word, 0) = XTC_SHARED(global);
}

XTC_CALLER(addresses) {
  void* volatile xtci_self = XTC_SHARED(from);
  void* volatile xtci_other = XTC_SHARED(to);
  void* xtci_first;
  void* xtci_second;
  XTC_GIVE_UP_RED_ZONE();
  xtci_first = xtci_self;
  xtci_second = xtci_other;
  XTC_SHARED(running) = xtci_other;
  XTC_INLINED_SWITCH(xtci_first, xtci_second);
  if (XTC_SHARED(running) != xtci_self) {
    XTC_SHARED(astray)();
    __builtin_unreachable();
  }
  XTC_SHARED(running) = xtci_other;
  XTC_INLINED_SWITCH(xtci_first, xtci_second);
  if (XTC_SHARED(running) != xtci_self) XTC_SHARED(astray)();
}

/* x86-64 puts the low end of any frame in the red zone, and PowerPC only a frame that fits. There
 * is no loop, for which the array's address could stay in a register that the switch loses. */
#define XTC_WORDS_4(F, i) F(i) F((i) + 1) F((i) + 2) F((i) + 3)
#define XTC_WORDS_8(F, i) XTC_WORDS_4(F, i) XTC_WORDS_4(F, (i) + 4)
#define XTC_WORDS_16(F, i) XTC_WORDS_8(F, i) XTC_WORDS_8(F, (i) + 8)
#define XTC_WORDS_32(F, i) XTC_WORDS_16(F, i) XTC_WORDS_16(F, (i) + 16)
#define XTC_TO_FRAME(i) xtci_frame[i] = XTC_IN(xtci_word, i);
#define XTC_FROM_FRAME(i) XTC_OUT(xtci_word, i) = xtci_frame[i];
#define XTC_DEFINE_LEAF(name, words)      \
  XTC_CALLER(name) {                      \
    volatile xtci_word xtci_frame[words]; \
    XTC_WORDS_##words(XTC_TO_FRAME, 0);   \
    XTC_SWITCH();                         \
    XTC_WORDS_##words(XTC_FROM_FRAME, 0); \
  }
XTC_DEFINE_LEAF(small_leaf, 8)
XTC_DEFINE_LEAF(large_leaf, 32)

static const char* xtci_find_missing_extension(void) { return XTC_MISSING_EXTENSION; }

#define XTC_LIST_CALLER(name, count, type, moves, constraint, operand) \
  {xtci_caller_##name, moves##_KEEPS, xtci_notes_##name},
static const struct xtci_caller xtci_caller_list[] = {
    {xtci_caller_arguments, xtci_keeps_arguments, xtci_notes_arguments},
    {xtci_caller_global, xtci_keeps_global, ""},
    XTC_BANKS(XTC_LIST_CALLER){xtci_caller_addresses, xtci_keeps_addresses, ""},
    {xtci_caller_small_leaf, xtci_keeps_frame, ""},
    {xtci_caller_large_leaf, xtci_keeps_frame, ""},
    {0, xtci_keeps_frame, ""}};

const struct xtc_inlined_switch xtc_inlined = {xtci_context_bytes, xtci_adopt_thread,
                                               xtci_make_context, xtci_find_missing_extension,
                                               xtci_caller_list};
/* NOLINTEND(bugprone-macro-parentheses, modernize-use-nullptr) */
