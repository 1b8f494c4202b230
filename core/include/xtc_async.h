/* Fibers: tasks with a stack of their own, which can wait in the middle of a function. */
#ifndef XTC_ASYNC_H
#define XTC_ASYNC_H

#include "xtc_loop.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef intptr_t (*xtc_coro_fn)(void* arg);

/* Queues a fiber. The handle lasts until xtc_task_release or xtc_loop_fini; with a null `out`
 * nothing is kept. Running out of stacks is reported here, as XTC_E_NOMEM. Any thread. */
XTC_API int xtc_async(xtc_loop_t* loop, xtc_coro_fn fn, void* arg, xtc_task_t** out);

/* The same, and on_end(arg) is called after the defers, even if the fiber never started. */
XTC_API int xtc_async_with(xtc_loop_t* loop, xtc_coro_fn fn, void* arg, void (*on_end)(void* arg),
                           xtc_task_t** out);

/* The same with options, which may be null. */
XTC_API int xtc_async_opts(xtc_loop_t* loop, xtc_coro_fn fn, void* arg, void (*on_end)(void* arg),
                           const xtc_spawn_opts_t* opts, xtc_task_t** out);

/* Waits for a task of any kind on any loop; `result` may be null. A fiber suspends. Thread code
 * drives the task's loop or executor until the task ends, or blocks if another thread runs it.
 * XTC_E_ABORTED: it was cancelled. XTC_E_INTERNAL: it threw. XTC_E_AGAIN: the loop was stopped.
 * XTC_E_INVAL: the loop is idle, and has fibers that started on another thread. */
XTC_API int xtc_await(xtc_task_t* task, intptr_t* result);
/* Ends with XTC_OK when the task has ended, however it has. */
XTC_API xtc_case_t xtc_on_end(xtc_task_t* task);

/* 1 if the task has ended, 0 if not, or XTC_E_INVAL. Any thread. */
XTC_API int xtc_task_done(xtc_task_t* task);

/* Gives up the handle. A task that has not ended runs on. */
XTC_API int xtc_task_release(xtc_task_t* task);

/* For the C++ API. Unless the task is of the caller's loop, xtc_task_fence has every thread run a
 * memory barrier. It needs a task that was spawned where xtc_loop_has_fence gave 1, which it does
 * for the running loop if the system can do that. */
XTC_API int xtc_loop_has_fence(const xtc_loop_t* loop);
XTC_API void xtc_task_fence(xtc_task_t* task);

/* Goes to the back of the run queue. Does nothing outside a fiber. */
XTC_API void xtc_yield(void);

/* Suspends the fiber until its waker fires (xtc_task_waker). */
XTC_API int xtc_park(int64_t timeout);

/* The task does not run past its present or next wait: its stack unwinds and its defers run. One
 * that has not started never does; one that has ended keeps its result. Any thread; from
 * another thread it reaches a busy loop within 64 switches. */
XTC_API int xtc_cancel(xtc_task_t* task);

/* Cancels the task and waits for its end, for a caller whose memory it may be using. Nothing
 * interrupts this, and it works everywhere: a step task or a timer's callback runs the loop from
 * within. An await that would make this a deadlock fails with XTC_E_DEADLK. */
XTC_API int xtc_cancel_and_wait(xtc_task_t* task);

/* 1 if the task was cancelled before it ended, else 0. */
XTC_API int xtc_cancelled(xtc_task_t* task);

/* The same for the running task; 0 outside any. */
XTC_API int xtc_self_cancelled(void);

/* 1 if a cancel or an xtc_with_timeout would end the caller at its next wait, else 0. */
XTC_API int xtc_cancel_due(void);

/* Between the two, waits run their course. A cancel takes effect at the first wait after the
 * outermost pair. */
XTC_API int xtc_cancel_hold(void);
XTC_API int xtc_cancel_allow(void);

/* Calls fn(arg) when the running task ends, however it ends, last first. By then the task's
 * function has returned or unwound, so `arg` must not point to its locals. */
XTC_API int xtc_defer(void (*fn)(void* arg), void* arg);

/* The usable stack of fibers spawned from now on, by the whole process. At first it is
 * 256 KiB, or 64 KiB on a 32-bit target. XTC_E_INVAL below 16 KiB and XTC_E_RANGE above 1 GiB. */
XTC_API size_t xtc_stack_size(void);
XTC_API int xtc_set_stack_size(size_t bytes);

/* Caps the loop's live fibers: a spawn past the cap is XTC_E_NOMEM. 0, the default, is no cap.
 * Fibers that an executor shares out are counted, but never refused. */
XTC_API int xtc_loop_set_fiber_limit(xtc_loop_t* loop, size_t fibers);

/* How long a task may run without waiting before a yield is due. 0, the default, is never. */
XTC_API void xtc_yield_set_budget(xtc_loop_t* loop, int64_t ns);
/* 1 if the running task is over its budget, else 0. */
XTC_API int xtc_yield_check(void);
/* The same, and a fiber that is over its budget yields. */
XTC_API int xtc_yield_if_due(void);
/* How many times the two calls above have answered 1. */
XTC_API uint64_t xtc_yield_due_count(const xtc_loop_t* loop);

#ifdef __cplusplus
}
#endif
#endif
