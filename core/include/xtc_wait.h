/* Waits as values, for xtc_select and for step tasks; and timeouts around any code.
 *
 * Each header has an xtc_on_* call for each of its waits. A case ends with the status that the
 * waiting call would give. What it points to must last until the wait is over. */
#ifndef XTC_WAIT_H
#define XTC_WAIT_H

#include "xtc.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The members are the library's. */
typedef struct xtc_case {
  const void* kind;
  uintptr_t arguments[4];
} xtc_case_t;

/* Waits until one case can be carried out, and carries out that one alone; ready cases take turns.
 * Gives its status and, in `chosen`, its index. That is `count` after a timeout, or an error that
 * is no one case's. For fibers and plain threads. */
XTC_API int xtc_select(const xtc_case_t* cases, size_t count, size_t* chosen, int64_t timeout);

/* The same for the running step task; with no cases it sleeps. XTC_TASK_DONE: it is over already.
 * XTC_TASK_PENDING: return that, and the next step comes once it is over. */
XTC_API int xtc_task_wait(const xtc_case_t* cases, size_t count, int64_t timeout);
/* What xtc_select would have given for that wait. `chosen` may be null. */
XTC_API int xtc_task_waited(size_t* chosen);

/* For a wait that a step task finds over without asking: 1 if it should end its step all the same,
 * since it is cancelled or has had its turn. */
XTC_API int xtc_task_must_give_way(void);

/* Calls fn(arg), and unwinds it from whatever wait it is in when time runs out: then XTC_E_AGAIN.
 * These nest. For fibers and plain threads. */
XTC_API int xtc_with_timeout(int64_t timeout, void (*fn)(void* arg), void* arg);

/* What that is made of, for a step task. The members are the library's. */
typedef struct xtc_deadline {
  struct xtc_deadline* outer;
  const void* loop;
  int64_t time;
  unsigned holds;
  unsigned uncaught;
  int has_interrupted;
} xtc_deadline_t;

/* Between the two, the caller's xtc_task_wait ends with XTC_E_ABORTED once time has run out. Pairs
 * nest, and `deadline` must stay in place. */
XTC_API int xtc_deadline_begin(xtc_deadline_t* deadline, int64_t timeout);
XTC_API void xtc_deadline_end(xtc_deadline_t* deadline);
/* The outermost that has run out, or null. */
XTC_API xtc_deadline_t* xtc_deadline_expired(void);

#ifdef __cplusplus
}
#endif
#endif
