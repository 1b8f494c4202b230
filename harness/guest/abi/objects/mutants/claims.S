// A called switch for the targets with control-flow protection, and for arm. It keeps only what
// the checks of its objects look at. A context is a stack pointer, a place to resume, an entry
// function and its argument.

.macro function name
  .globl \name
#ifndef FAULT_untyped
  .type \name, %function
#endif
\name:
.endm

  .text
#if defined(__x86_64__) || defined(__i386__)

#ifdef __x86_64__
#define PAD endbr64
#define SP %rsp
#define AX %rax
#define FROM %rdi
#define TO %rsi
#else
#define PAD endbr32
#define SP %esp
#define AX %eax
#define FROM %ecx
#define TO %edx
#endif

function xtc_context_switch
#ifndef FAULT_no_entry_pad
  PAD
#endif
#ifdef __i386__
  mov 4(SP), FROM
  mov 8(SP), TO
#endif
#ifdef FAULT_inner_jump
  call 1f
1:
  pop AX
  add $2f - 1b, AX
  jmp *AX
2:
#endif
  pop __SIZEOF_POINTER__(FROM)
  mov SP, (FROM)
  mov (TO), SP
#if defined(FAULT_resume_by_jump)
  jmp *__SIZEOF_POINTER__(TO)
#elif defined(VARIANT_notrack)
  notrack jmp *__SIZEOF_POINTER__(TO)
#else
  push __SIZEOF_POINTER__(TO)
  ret
#endif
#ifdef VARIANT_switches_shadow_stack
  rstorssp -8(AX)
#endif

function mutant_start
  PAD
  mov 3 * __SIZEOF_POINTER__(TO), FROM
  push FROM
  jmp *2 * __SIZEOF_POINTER__(TO)

#elif defined(__aarch64__)
  .arch armv8.5-a

function xtc_context_switch
#ifndef FAULT_no_entry_pad
  bti c
#endif
#ifdef FAULT_inner_jump
  adr x9, 1f
  br x9
1:
  bti c
#endif
#ifdef VARIANT_signs
  paciasp
#endif
  mov x9, sp
  stp x9, x30, [x0]
  ldp x9, x30, [x1]
  mov sp, x9
#ifdef VARIANT_signs
  adr x9, mutant_start
  cmp x9, x30
  b.eq mutant_start
  autiasp
#endif
#if defined(FAULT_resume_by_jump)
  br x30
#elif defined(VARIANT_other_register)
  mov x10, x30
  ret x10
#else
  ret
#endif
#ifdef VARIANT_switches_shadow_stack
  sys #3, c7, c7, #2, x9  // gcsss1
#endif

  .hidden mutant_start
function mutant_start
  bti j
  ldp x16, x0, [x1, 16]
#ifdef FAULT_enter_by_jump
  mov x9, x16
  br x9
#endif
  br x16

#elif defined(__arm__)
  .syntax unified
#ifdef VARIANT_thumb
  .thumb
#endif

#ifdef VARIANT_wrapped
function wrapped_switch
#else
function xtc_context_switch
#endif
  mov r2, sp
  str r2, [r0]
  str lr, [r0, #4]
  ldr r2, [r1]
  mov sp, r2
  ldr pc, [r1, #4]

function mutant_start
  ldr r0, [r1, #12]
  ldr pc, [r1, #8]

#endif

#include "notes.inc"
