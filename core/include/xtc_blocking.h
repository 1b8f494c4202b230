/* A pool of threads for calls that would stall a loop. */
#ifndef XTC_BLOCKING_H
#define XTC_BLOCKING_H

#include "xtc_wait.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Runs fn(arg) on a pool thread while the fiber is parked; `result` may be null, and errno comes
 * back with it. A cancel withdraws a call that is still queued, and waits for one that has begun.
 * Thread code calls fn itself. XTC_E_INTERNAL: fn threw. */
XTC_API int xtc_blocking_run(int (*fn)(void* arg), void* arg, int* result);
/* It cannot be one of several. */
XTC_API xtc_case_t xtc_on_blocking(int (*fn)(void* arg), void* arg, int* result);

/* The most threads that the pool starts, as calls need them: 1 to 1,024, and 16 at first.
 * XTC_E_INVAL while the pool has threads. */
XTC_API int xtc_blocking_pool_size(int threads);

/* Finishes the queued calls and ends the threads. A later call starts the pool again. */
XTC_API void xtc_blocking_shutdown(void);

#ifdef __cplusplus
}
#endif
#endif
