/* The executor: one loop per thread. */
#ifndef XTC_EXEC_H
#define XTC_EXEC_H

#include "xtc_async.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct xtc_exec xtc_exec_t;

/* `n_loops` is 1 to 1,024, or 0 for one per core that the process may run on. */
XTC_API int xtc_exec_init(xtc_exec_t** out, int n_loops);

/* xtc_loop_fini for every loop, each on its own thread. */
XTC_API int xtc_exec_fini(xtc_exec_t* exec);

/* Blocks until no loop has anything left, or until xtc_exec_stop. */
XTC_API int xtc_exec_run(xtc_exec_t* exec);

/* Ends the current run, or the next one if there is none. Any thread. */
XTC_API int xtc_exec_stop(xtc_exec_t* exec);

XTC_API int xtc_exec_n_loops(const xtc_exec_t* exec);

/* The index of the loop that is running the caller, or -1 outside an executor. */
XTC_API int xtc_exec_loop_id(void);

/* Null for a wrong index. The executor alone runs and frees its loops. */
XTC_API xtc_loop_t* xtc_exec_loop(xtc_exec_t* exec, int index);

/* Tasks are spread evenly over the loops. Until a task starts, an idle loop may take it from a busy
 * one. */
XTC_API int xtc_exec_spawn(xtc_exec_t* exec, xtc_task_fn step, void* user, xtc_task_t** out);
XTC_API int xtc_exec_async(xtc_exec_t* exec, xtc_coro_fn fn, void* arg, xtc_task_t** out);

/* As xtc_task_spawn_with and xtc_async_with. */
XTC_API int xtc_exec_spawn_with(xtc_exec_t* exec, xtc_task_fn step, void* user,
                                void (*on_end)(void* user), xtc_task_t** out);
XTC_API int xtc_exec_async_with(xtc_exec_t* exec, xtc_coro_fn fn, void* arg,
                                void (*on_end)(void* arg), xtc_task_t** out);

/* As xtc_task_spawn_opts and xtc_async_opts. */
XTC_API int xtc_exec_spawn_opts(xtc_exec_t* exec, xtc_task_fn step, void* user,
                                void (*on_end)(void* user), const xtc_spawn_opts_t* opts,
                                xtc_task_t** out);
XTC_API int xtc_exec_async_opts(xtc_exec_t* exec, xtc_coro_fn fn, void* arg,
                                void (*on_end)(void* arg), const xtc_spawn_opts_t* opts,
                                xtc_task_t** out);

/* These tasks run on the loop given, and never move. */
XTC_API int xtc_exec_spawn_on(xtc_exec_t* exec, int index, xtc_task_fn step, void* user,
                              xtc_task_t** out);
XTC_API int xtc_exec_async_on(xtc_exec_t* exec, int index, xtc_coro_fn fn, void* arg,
                              xtc_task_t** out);

#ifdef __cplusplus
}
#endif
#endif
