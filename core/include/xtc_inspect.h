/* Finding out what the tasks are doing. docs/debugging.md shows the output. */
#ifndef XTC_INSPECT_H
#define XTC_INSPECT_H

#include "xtc_loop.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a line for each task of every loop: its handle, name, loop and what it waits for. Any
 * thread or task may call it, but no signal handler. It blocks the thread. A loop that another
 * thread runs has a second to answer; if one does not, a line says so and the result is
 * XTC_E_AGAIN. */
XTC_API int xtc_dump(int fd);

/* After XTC_E_DEADLK: one line on who waits for whom, cut to fit `size`. Give the loop that was
 * run, or any loop of the executor, or else the task that was awaited. */
XTC_API int xtc_explain_deadlock(xtc_loop_t* loop, xtc_task_t* task, char* text, size_t size);

/* For the gdb script alone: where the library keeps its tasks. */
XTC_API extern const void* xtc_debug_layout;

#ifdef __cplusplus
}
#endif
#endif
