/* Processes: fibers with an identity and a mailbox, which fail alone. */
#ifndef XTC_PROC_H
#define XTC_PROC_H

#include "xtc_io.h"
#include "xtc_loop.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct xtc_pid {
  uint64_t id;
} xtc_pid_t;

#ifdef __cplusplus
#define XTC_PID_NONE (xtc_pid_t{0})
#else
#define XTC_PID_NONE ((xtc_pid_t){0})
#endif

static inline int xtc_pid_eq(xtc_pid_t a, xtc_pid_t b) { return a.id == b.id; }
static inline int xtc_pid_is_none(xtc_pid_t pid) { return pid.id == 0; }

typedef struct xtc_proc_opts {
  const char* name;   /* for messages about the process; copied; may be null */
  size_t mailbox_cap; /* 0 means 4,096 */
} xtc_proc_opts_t;

typedef void (*xtc_proc_fn)(void* arg);

/* `opts` and `out` may be null. Any thread. */
XTC_API int xtc_proc_spawn(xtc_loop_t* loop, xtc_proc_fn fn, void* arg, const xtc_proc_opts_t* opts,
                           xtc_pid_t* out);

/* The same, and on_end(arg) is called once the process has ended, even if it never started. */
XTC_API int xtc_proc_spawn_with(xtc_loop_t* loop, xtc_proc_fn fn, void* arg,
                                void (*on_end)(void* arg), const xtc_proc_opts_t* opts,
                                xtc_pid_t* out);

/* The same for a process that is a step task. */
XTC_API int xtc_proc_spawn_step(xtc_loop_t* loop, xtc_task_fn step, void* user,
                                void (*on_end)(void* user), const xtc_proc_opts_t* opts,
                                xtc_pid_t* out);

/* XTC_PID_NONE outside a process. */
XTC_API xtc_pid_t xtc_self(void);

/* Suspends any fiber for at least `ns`; 0 yields. */
XTC_API int xtc_proc_sleep(int64_t ns);

#define XTC_WAIT_MAILBOX 0x10000u
#define XTC_WAIT_TIMEOUT 0x20000u

/* Suspends any fiber until the descriptor is ready for `interest` (XTC_IO_*), the time is up, or,
 * in a process, the mailbox holds a message. `revents` says which. */
XTC_API int xtc_proc_wait_fd(int fd, uint32_t interest, int64_t timeout, uint32_t* revents);

/* Copies the message. XTC_E_AGAIN: the mailbox is full. XTC_E_INVAL: the process has ended. Any
 * thread; one sender's messages arrive in order. */
XTC_API int xtc_send(xtc_pid_t to, const void* data, size_t size);
/* The same, but it waits for room. */
XTC_API int xtc_send_wait(xtc_pid_t to, const void* data, size_t size, int64_t timeout);
XTC_API xtc_case_t xtc_on_room(xtc_pid_t to, const void* data, size_t size);

/* Takes the oldest message, which the caller frees with xtc_free. `size` may be null. */
XTC_API int xtc_recv(void** out, size_t* size, int64_t timeout);

/* Takes the oldest message for which `match` is not 0, and leaves the others in order. */
typedef int (*xtc_match_fn)(const void* data, size_t size, void* user);
XTC_API int xtc_recv_match(xtc_match_fn match, void* user, void** out, size_t* size,
                           int64_t timeout);
/* Either of the two: `match` may be null. */
XTC_API xtc_case_t xtc_on_message(xtc_match_fn match, void* user, void** out, size_t* size);

typedef struct xtc_msg {
  void* data;
  size_t size;
} xtc_msg_t;

/* Takes `n` messages that begin with the prefix. After a timeout the caller owns the `*got` that
 * came in time. */
XTC_API int xtc_recv_correlate(const void* prefix, size_t prefix_size, int n, xtc_msg_t* out,
                               int* got, int64_t timeout);

/* A process's exit reason is 0 if it returned, XTC_E_INTERNAL if it threw, XTC_E_ABORTED if it was
 * cancelled, or what is given here. xtc_exit_self unwinds a fiber, and ends a step task at its next
 * wait; xtc_exit_pid cancels, from any thread. */
XTC_API int xtc_exit_self(int reason);
XTC_API int xtc_exit_pid(xtc_pid_t pid, int reason);

/* When either of two linked processes ends, the other gets one exit message. A monitor gives the
 * caller one down message when `pid` ends. Both reach even a full mailbox. `ref` may be null. */
XTC_API int xtc_link(xtc_pid_t pid);
XTC_API int xtc_unlink(xtc_pid_t pid);
XTC_API int xtc_monitor(xtc_pid_t pid, uint64_t* ref);

/* XTC_E_INVAL if the message is of another kind. `pid` and `reason` may be null. */
XTC_API int xtc_down_decode(const void* message, size_t size, xtc_pid_t* pid, int* reason);
XTC_API int xtc_exit_decode(const void* message, size_t size, xtc_pid_t* pid, int* reason);

/* xtc_defer, for processes only. It runs before links and monitors are told. */
XTC_API int xtc_proc_at_exit(void (*fn)(void* arg), void* arg);

#ifdef __cplusplus
}
#endif
#endif
