// Fails to compile, with the target's name in the message. The compiler is asked because
// CMAKE_SYSTEM_PROCESSOR knows nothing of -m32, the float ABI or the byte order.
#if defined(_WIN64) && defined(__x86_64__)
#error xtc_target=win64
#elif defined(_WIN32) || defined(__CYGWIN__)
#error xtc_target=other
#elif defined(__x86_64__) && defined(__LP64__)
#error xtc_target=x86_64
#elif defined(__i386__)
#error xtc_target=i686
#elif defined(__aarch64__) && defined(__LP64__)
#error xtc_target=aarch64
#elif defined(__ARM_PCS_VFP) && defined(__ARM_ARCH_ISA_ARM)
#error xtc_target=arm
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__) && defined(_ARCH_PWR8)
#error xtc_target=ppc64le
#elif defined(__riscv_float_abi_double) && defined(__LP64__)
#error xtc_target=riscv64
#elif defined(__s390x__)
#error xtc_target=s390x
#elif defined(__sparc__) && defined(__arch64__)
#error xtc_target=sparc64
#else
#error xtc_target=other
#endif

#if defined(__CET__) && (__CET__ & 2)
#error xtc_claims_shadow_stack
#endif
