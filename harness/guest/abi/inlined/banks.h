/* Per target: the banks of registers that the compiler allocates by itself, under the flags in use.
 *
 * XTC_BANKS(X) calls X(name, count, type, moves, constraint, operand) for each. `count` is at least
 * the bank's size, `operand` prints a register's name, and `moves` says how a value gets into one:
 * XTC_PLAIN, or another of the ways in callers.h. */
#pragma once

/* On x86, every `asm` clobbers the flags without saying so. */
#define XTC_FLAGS(X) X(xtci_flags, 1, xtci_word, XTC_COMPARED, "", "cc")

#if defined(__x86_64__) || defined(__i386__)

#if defined(__AVX512F__)
#define XTC_VECTOR_SIZE 64
#elif defined(__AVX__)
#define XTC_VECTOR_SIZE 32
#endif

#ifdef __APX_F__
#define XTC_GENERAL(X) X(xtci_general, 32, xtci_word, XTC_PLAIN, "r", "%0")
#else
#define XTC_GENERAL(X) X(xtci_general, 16, xtci_word, XTC_PLAIN, "r", "%0")
#endif

#if !defined(__SSE__)
#define XTC_VECTORS(X)
#elif defined(__AVX512F__) && defined(__x86_64__)
#define XTC_VECTORS(X) X(xtci_vector, 32, xtci_vector, XTC_PLAIN, "v", "%x0")
#elif defined(__x86_64__)
#define XTC_VECTORS(X) X(xtci_vector, 16, xtci_vector, XTC_PLAIN, "x", "%x0")
#else
#define XTC_VECTORS(X) X(xtci_vector, 8, xtci_vector, XTC_PLAIN, "x", "%x0")
#endif

#ifdef __AVX512F__
#define XTC_MASKS(X) X(xtci_mask, 8, unsigned short, XTC_PLAIN, "k", "%0")
#else
#define XTC_MASKS(X)
#endif

/* These form a stack, where a value has no fixed place, so they share one name. */
#ifdef _SOFT_FLOAT
#define XTC_X87(X)
#else
#define XTC_X87(X) X(xtci_x87, 8, long double, XTC_STACKED, "", "st")
#endif

/* A fault may leave the x87 stack unbalanced, so it comes last. */
#define XTC_BANKS(X) XTC_GENERAL(X) XTC_VECTORS(X) XTC_MASKS(X) XTC_X87(X)

#if defined(__AVX512F__)
#define XTC_MISSING_EXTENSION (__builtin_cpu_supports("avx512f") ? 0 : "AVX-512")
#elif defined(__AVX__)
#define XTC_MISSING_EXTENSION (__builtin_cpu_supports("avx") ? 0 : "AVX")
#endif

#elif defined(__aarch64__)

#if defined(__ARM_FEATURE_SVE)
#define XTC_VECTORS(X)                                  \
  X(xtci_vector, 32, __SVUint8_t, XTC_PLAIN, "w", "%0") \
  X(xtci_predicate, 16, __SVBool_t, XTC_PLAIN, "Upa", "%0")
#elif defined(__ARM_FP)
#define XTC_VECTORS(X) X(xtci_vector, 32, xtci_vector, XTC_PLAIN, "w", "%0")
#else
#define XTC_VECTORS(X)
#endif
#define XTC_BANKS(X) \
  X(xtci_general, 32, xtci_word, XTC_PLAIN, "r", "%0") XTC_FLAGS(X) XTC_VECTORS(X)

#elif defined(__arm__) && defined(__ARM_FP)

#define XTC_BANKS(X)                                   \
  X(xtci_general, 16, xtci_word, XTC_PLAIN, "r", "%0") \
  X(xtci_float, 16, double, XTC_PLAIN, "w", "%P0")     \
  X(xtci_more_floats, 32, double, XTC_PLAIN, "w", "%P0") XTC_FLAGS(X)

#elif defined(__powerpc__) && !defined(_SOFT_FLOAT)

/* With VSX, each floating-point register is the first half of a vector register. */
#if defined(__VSX__)
#define XTC_FLOATS(X)                                 \
  X(xtci_float, 32, xtci_vector, XTC_VSX, "d", "f%0") \
  X(xtci_vector, 32, xtci_vector, XTC_VSX, "v", "v%0")
#elif defined(__ALTIVEC__)
#define XTC_FLOATS(X)                              \
  X(xtci_float, 32, double, XTC_PLAIN, "d", "f%0") \
  X(xtci_vector, 32, xtci_vector, XTC_PLAIN, "v", "v%0")
#else
#define XTC_FLOATS(X) X(xtci_float, 32, double, XTC_PLAIN, "d", "f%0")
#endif

#define XTC_GENERAL_OPERAND "r%0"
#define XTC_BANKS(X)                                    \
  X(xtci_general, 32, xtci_word, XTC_PLAIN, "r", "r%0") \
  X(xtci_counter, 1, xtci_word, XTC_PLAIN, "c", "ctr")  \
  X(xtci_link, 1, xtci_word, XTC_PLAIN, "l", "lr")      \
  X(xtci_flags, 8, xtci_word, XTC_COMPARED, "", "cr") XTC_FLOATS(X)

#elif defined(__riscv)

#define XTC_BANKS(X)                                   \
  X(xtci_general, 32, xtci_word, XTC_PLAIN, "r", "%0") \
  X(xtci_float, 32, double, XTC_PLAIN, "f", "%0")

#elif defined(__s390x__) && !defined(_SOFT_FLOAT)

#ifdef __VX__
#define XTC_VECTORS(X) X(xtci_vector, 32, xtci_vector, XTC_PLAIN, "v", "%v0")
#else
#define XTC_VECTORS(X) X(xtci_float, 16, double, XTC_PLAIN, "f", "%0")
#endif
#define XTC_BANKS(X) \
  X(xtci_general, 16, xtci_word, XTC_PLAIN, "r", "%0") XTC_FLAGS(X) XTC_VECTORS(X)

#elif defined(__sparc__)

/* A double fills two of f0-f31, which a list may name apart. */
#define XTC_BANKS(X)                                   \
  X(xtci_general, 32, xtci_word, XTC_PLAIN, "r", "%0") \
  X(xtci_float, 32, float, XTC_PLAIN, "f", "%0")       \
  X(xtci_double, 32, double, XTC_PLAIN, "e", "%0") XTC_FLAGS(X)

#elif defined(__mips__)

#define XTC_BANKS(X)                                   \
  X(xtci_general, 32, xtci_word, XTC_PLAIN, "r", "%0") \
  X(xtci_float, 32, double, XTC_PLAIN, "f", "%0")      \
  X(xtci_product, 1, xtci_word, XTC_PLAIN, "l", "lo")

#elif defined(__loongarch__)

#define XTC_BANKS(X)                                   \
  X(xtci_general, 32, xtci_word, XTC_PLAIN, "r", "%0") \
  X(xtci_float, 32, double, XTC_PLAIN, "f", "%0")

#else

#define XTC_BANKS(X) X(xtci_general, 32, xtci_word, XTC_PLAIN, "r", "%0")

#endif

#ifndef XTC_GENERAL_OPERAND
#define XTC_GENERAL_OPERAND "%0"
#endif
#ifndef XTC_VECTOR_SIZE
#define XTC_VECTOR_SIZE 16
#endif
#ifndef XTC_MISSING_EXTENSION
#define XTC_MISSING_EXTENSION 0
#endif
