// The context of the switch that the mutants are made from, as offsets.
#pragma once

#define WORD __SIZEOF_POINTER__
#define SAVED_SP 0
#define RESUME (1 * WORD)
#define ENTRY (2 * WORD)
#define ARGUMENT (3 * WORD)
#define FP_CONTROL (4 * WORD)
#define X87_CONTROL (5 * WORD)
#define STACK_BASE (6 * WORD)
#define STACK_LIMIT (7 * WORD)
#define DEALLOCATION_STACK (8 * WORD)
#define FIBER_DATA (9 * WORD)
#define GUARANTEE (10 * WORD)
#define REGISTERS (12 * WORD)
#define CONTEXT_SIZE (REGISTERS + 576)

// Two switches have a bad stack pointer for a moment, and one of them blocks signals meanwhile.
#if defined(VARIANT_blocks_signals) || defined(FAULT_unblocks_early)
#define WRAPPED
#define FAULT_bad_sp
#endif

#if defined(FAULT_shared_temporary) || defined(FAULT_shared_briefly) || \
    defined(VARIANT_thread_local)
#define HAS_TEMPORARY
#endif

#if defined(HAS_TEMPORARY) || defined(FAULT_takes_thread_pointer) || \
    defined(FAULT_stale_unwind_rule) || defined(GLUED)
#define WRAPPED
#endif
