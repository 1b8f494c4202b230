/* Signals as waits, for any fiber or thread, whichever thread the system gives a signal to.
 *
 * A signal that is caught is counted until a wait takes it, so none is lost between two waits, and
 * each goes to one waiter. XTC_E_INVAL: the list is empty, or has a number that is no signal,
 * cannot be caught, or reports a fault. Windows has SIGINT, SIGTERM and SIGBREAK. */
#ifndef XTC_SIGNAL_H
#define XTC_SIGNAL_H

#include "xtc_wait.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces these signals' handlers from now on. A wait does that too, but only once it begins. */
XTC_API int xtc_signal_catch(const int* signals, size_t count);
/* Puts the earlier handlers back. A forked child starts so. */
XTC_API int xtc_signal_restore(const int* signals, size_t count);

/* Takes one of these signals. `which` may be null. */
XTC_API int xtc_signal_wait(const int* signals, size_t count, int* which, int64_t timeout_ns);
XTC_API xtc_case_t xtc_on_signal(const int* signals, size_t count, int* which);

#ifdef __cplusplus
}
#endif
#endif
