/* Synchronisation between fibers of one loop, between loops, and with plain threads.
 *
 * A timeout or a cancel takes nothing: no item, permit or lock is lost or doubled. Waiters are
 * served in order. A step task or a timer's callback may only try, with a timeout of 0; a step task
 * waits through the xtc_on_* cases. Each fini is XTC_E_INVAL, and does nothing, while somebody
 * waits. */
#ifndef XTC_SYNC_H
#define XTC_SYNC_H

#include "xtc_exec.h"
#include "xtc_wait.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These four live in the caller's memory, and must stay in place. The first three are ready for use
 * when they are all zeroes, as static ones are. */
#define XTC_OPAQUE(bytes)                         \
  struct __attribute__((aligned(8), may_alias)) { \
    unsigned char opaque[bytes];                  \
  }
typedef XTC_OPAQUE(48) xtc_mutex_t;
typedef XTC_OPAQUE(32) xtc_cond_t;
typedef XTC_OPAQUE(40) xtc_sem_t;
typedef XTC_OPAQUE(80) xtc_group_t;
#undef XTC_OPAQUE

/* A mutex belongs to a task or a plain thread, or is shared by any number. Locking one that the
 * caller holds alone is XTC_E_DEADLK, and unlocking one that it does not hold XTC_E_INVAL. */
XTC_API int xtc_mutex_lock(xtc_mutex_t* mutex, int64_t timeout);
XTC_API int xtc_mutex_unlock(xtc_mutex_t* mutex);
XTC_API int xtc_mutex_lock_shared(xtc_mutex_t* mutex, int64_t timeout);
XTC_API int xtc_mutex_unlock_shared(xtc_mutex_t* mutex);
XTC_API int xtc_mutex_fini(xtc_mutex_t* mutex);
XTC_API xtc_case_t xtc_on_lock(xtc_mutex_t* mutex);
XTC_API xtc_case_t xtc_on_lock_shared(xtc_mutex_t* mutex);

/* Unlocks, waits and locks again, however it ends. It may also end for no reason. */
XTC_API int xtc_cond_wait(xtc_cond_t* cond, xtc_mutex_t* mutex, int64_t timeout);
/* For any other lock. If it has called unlock(user), and that gave XTC_OK, lock again. */
XTC_API int xtc_cond_wait_with(xtc_cond_t* cond, int (*unlock)(void* user), void* user,
                               int64_t timeout);
XTC_API int xtc_cond_notify_one(xtc_cond_t* cond);
XTC_API int xtc_cond_notify_all(xtc_cond_t* cond);
XTC_API int xtc_cond_fini(xtc_cond_t* cond);
/* It cannot be one of several. A cancel ends it with XTC_E_ABORTED, and lands at the next wait. */
XTC_API xtc_case_t xtc_on_notify(xtc_cond_t* cond, int (*unlock)(void* user), void* user);

/* A semaphore starts with no permits. */
XTC_API int xtc_sem_acquire(xtc_sem_t* sem, int64_t timeout);
XTC_API int xtc_sem_release(xtc_sem_t* sem, size_t permits);
XTC_API int xtc_sem_fini(xtc_sem_t* sem);
XTC_API xtc_case_t xtc_on_acquire(xtc_sem_t* sem);

typedef struct xtc_channel xtc_channel_t;

/* For items that are more than their bytes. Either function may be null; neither may wait, throw or
 * use the channel. `move` constructs at `to`, and leaves `from` for its owner to destroy. */
typedef struct xtc_item_type {
  size_t size;
  size_t alignment;
  void (*move)(void* to, void* from);
  void (*destroy)(void* item);
} xtc_item_type_t;

/* With a capacity of 0, a send waits for a receive. An item has at least one byte. */
XTC_API int xtc_channel_init(xtc_channel_t** out, size_t item_size, size_t capacity);
XTC_API int xtc_channel_init_with(xtc_channel_t** out, const xtc_item_type_t* type,
                                  size_t capacity);
XTC_API int xtc_channel_fini(xtc_channel_t* channel);
/* XTC_E_CLOSED once it is closed; for a receive, closed and drained. */
XTC_API int xtc_channel_send(xtc_channel_t* channel, const void* item, int64_t timeout);
XTC_API int xtc_channel_receive(xtc_channel_t* channel, void* out, int64_t timeout);
XTC_API int xtc_channel_close(xtc_channel_t* channel);
XTC_API xtc_case_t xtc_on_send(xtc_channel_t* channel, const void* item);
XTC_API xtc_case_t xtc_on_receive(xtc_channel_t* channel, void* out);

/* A group's children run in no set order, on `loop` (null: the running one) or, if that is part of
 * an executor, on any of its loops. */
XTC_API int xtc_group_init(xtc_group_t* group, xtc_loop_t* loop);
XTC_API int xtc_group_init_exec(xtc_group_t* group, xtc_exec_t* exec);
/* Its loop, or one of its executor's. */
XTC_API xtc_loop_t* xtc_group_loop(xtc_group_t* group);
/* Cancels the children, and waits for them as xtc_cancel_and_wait does. */
XTC_API int xtc_group_fini(xtc_group_t* group);
/* A fiber, or a step task. on_end(arg), if not null, is called even if it never starts. Any thread.
 */
XTC_API int xtc_group_spawn(xtc_group_t* group, void (*fn)(void* arg), void* arg,
                            void (*on_end)(void* arg));
XTC_API int xtc_group_spawn_step(xtc_group_t* group, xtc_task_fn step, void* user,
                                 void (*on_end)(void* user));
/* The same two with a name or a stack size, as in xtc_async_opts. */
XTC_API int xtc_group_spawn_opts(xtc_group_t* group, void (*fn)(void* arg), void* arg,
                                 void (*on_end)(void* arg), const xtc_spawn_opts_t* opts);
XTC_API int xtc_group_spawn_step_opts(xtc_group_t* group, xtc_task_fn step, void* user,
                                      void (*on_end)(void* user), const xtc_spawn_opts_t* opts);
/* A fiber whose argument points to its own copy of the data, which is 1 KiB at most. */
XTC_API int xtc_group_spawn_copy(xtc_group_t* group, void (*fn)(void* arg), const void* data,
                                 size_t size);
/* Cancels the children, and those that are spawned before the next wait is over. Any thread. */
XTC_API int xtc_group_cancel(xtc_group_t* group);
/* Waits until no child is left; thread code runs an idle loop meanwhile, as in xtc_await.
 * XTC_E_INTERNAL: a child threw, which cancelled the others. xtc_group_rethrow throws it again. */
XTC_API int xtc_group_wait(xtc_group_t* group, int64_t timeout);
XTC_API void xtc_group_rethrow(xtc_group_t* group);
XTC_API xtc_case_t xtc_on_group(xtc_group_t* group);

/* One value for each key in each task, or in each plain thread; null at first. destroy(value), if
 * not null, is called when it is replaced, or after the task's defers. */
typedef uintptr_t xtc_local_t;
XTC_API xtc_local_t xtc_local_key(void);
XTC_API void* xtc_local_get(xtc_local_t key);
XTC_API int xtc_local_set(xtc_local_t key, void* value, void (*destroy)(void* value));

#ifdef __cplusplus
}
#endif
#endif
