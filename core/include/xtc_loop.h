/* The event loop, its timers, and step tasks: functions that the loop calls until they are done. */
#ifndef XTC_LOOP_H
#define XTC_LOOP_H

#include "xtc.h"
#include "xtc_wait.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct xtc_loop xtc_loop_t;

/* Tasks and timers are handles with a generation, not addresses: a stale one is refused. */
typedef struct xtc_task xtc_task_t;
typedef struct xtc_timer xtc_timer_t;

/* Takes the poller that XTC_POLLER names, or else the best one that the system allows. */
XTC_API int xtc_loop_init(xtc_loop_t** out);
XTC_API int xtc_loop_init_with(xtc_loop_t** out, const char* poller);

/* Drops the timers, cancels the tasks that are left, waits for their clean-up and frees the loop.
 * Meanwhile new tasks and timers are refused with XTC_E_ABORTED. */
XTC_API int xtc_loop_fini(xtc_loop_t* loop);

/* Runs until nothing is left, or until xtc_loop_stop. A loop with started fibers runs only on the
 * thread that started them. */
XTC_API int xtc_loop_run(xtc_loop_t* loop);

/* Ends the current run, or the next one if there is none. Any thread. */
XTC_API int xtc_loop_stop(xtc_loop_t* loop);

/* How many tasks of any kind have not ended. */
XTC_API size_t xtc_loop_live(const xtc_loop_t* loop);
XTC_API const char* xtc_loop_poller(const xtc_loop_t* loop);

/* The name that the running task was spawned with, or "". */
XTC_API const char* xtc_task_name(void);

/* The loop and the task that are running the caller, or null. */
XTC_API xtc_loop_t* xtc_loop_current(void);
XTC_API xtc_task_t* xtc_task_current(void);

enum {
  XTC_TASK_DONE = 0,
  XTC_TASK_RESCHED = 1, /* call again after the others that are ready */
  XTC_TASK_PENDING = 2  /* call again when a waker, or something parked on, fires */
};

typedef int (*xtc_task_fn)(xtc_task_t* self, void* user);

/* With a null `out` nothing is kept of the task once it ends. */
XTC_API int xtc_task_spawn(xtc_loop_t* loop, xtc_task_fn step, void* user, xtc_task_t** out);

/* The same, and on_end(user) is called once the task has ended, even if it never started. */
XTC_API int xtc_task_spawn_with(xtc_loop_t* loop, xtc_task_fn step, void* user,
                                void (*on_end)(void* user), xtc_task_t** out);

typedef struct xtc_spawn_opts {
  const char* name;  /* for messages and debuggers; its first 31 bytes are copied; may be null */
  size_t stack_size; /* a fiber's; 0 means xtc_stack_size() */
} xtc_spawn_opts_t;

/* The same with options, which may be null. */
XTC_API int xtc_task_spawn_opts(xtc_loop_t* loop, xtc_task_fn step, void* user,
                                void (*on_end)(void* user), const xtc_spawn_opts_t* opts,
                                xtc_task_t** out);

/* What a step that returns XTC_TASK_PENDING waits for. It may park on one of each kind: the first
 * to fire schedules the next step, and the others are withdrawn. */
XTC_API int xtc_task_park_on_timer(xtc_task_t* self, int64_t ns);
XTC_API int xtc_task_park_on_fd(xtc_task_t* self, int fd, uint32_t interest);
XTC_API int xtc_task_park_on_task(xtc_task_t* self, xtc_task_t* other);

/* In the step after xtc_task_park_on_task: what xtc_await would give, or XTC_E_AGAIN if something
 * else woke the task. */
XTC_API int xtc_task_awaited(xtc_task_t* self, intptr_t* result);

/* A plain value: copy it freely, and use it from any thread. */
typedef struct xtc_waker {
  xtc_task_t* task;
} xtc_waker_t;

XTC_API int xtc_task_waker(xtc_task_t* task, xtc_waker_t* out);

/* Schedules a pending step task, or ends a fiber's xtc_park. A wake that comes first is kept for
 * the next park; several count as one. Waking a finished task is XTC_OK. */
XTC_API int xtc_waker_wake(const xtc_waker_t* waker);

/* As xtc_park. */
XTC_API xtc_case_t xtc_on_wake(void);

/* Calls fn(user) from the loop, once, no sooner than `ns` from now. `out` may be null. It is
 * XTC_E_INVAL while another thread runs the loop. */
XTC_API int xtc_timer_set(xtc_loop_t* loop, int64_t ns, void (*fn)(void* user), void* user,
                          xtc_timer_t** out);
/* Any thread. On return the call will not begin, and is not running on another thread. A spent
 * timer is XTC_OK. */
XTC_API int xtc_timer_cancel(xtc_timer_t* timer);

#ifdef __cplusplus
}
#endif
#endif
