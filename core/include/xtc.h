/* libxtc: result codes, the clock and memory that the library hands out.
 *
 * Times are nanoseconds. A timeout of 0 does not wait, a negative one waits for ever, and a wait
 * that times out returns XTC_E_AGAIN. A negative delay or sleep is XTC_E_INVAL. */
#ifndef XTC_H
#define XTC_H

#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define XTC_API
#else
#define XTC_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum {
  XTC_OK = 0,
  XTC_E_INVAL = -1,    /* a null or stale argument, or a call from the wrong context */
  XTC_E_NOMEM = -2,    /* out of memory, mappings or handles */
  XTC_E_NOSYS = -3,    /* not available on this system */
  XTC_E_RANGE = -4,    /* a value past a limit */
  XTC_E_AGAIN = -5,    /* timed out, full, or not finished yet */
  XTC_E_INTERNAL = -6, /* a C++ exception left the task's function */
  XTC_E_RESOURCE = -7, /* out of threads or descriptors */
  XTC_E_DEADLK = -8,   /* what is left can never be woken */
  XTC_E_VERSION = -9,  /* reserved */
  XTC_E_ABORTED = -10, /* cancelled */
  XTC_E_IO = -11,      /* a system call failed; see errno */
  XTC_E_CLOSED = -12,  /* the channel is closed */
  XTC_E_NOHOST = -13   /* a host name gave no address; see errno */
};

XTC_API const char* xtc_strerror(int code);
XTC_API const char* xtc_version_string(void);

/* The monotonic clock that timers follow. */
XTC_API int64_t xtc_now_ns(void);

/* Blocks the whole thread. In a fiber, use xtc_proc_sleep. */
XTC_API int xtc_sleep_ns(int64_t ns);

/* Frees a received message, on any thread. Null is allowed. */
XTC_API void xtc_free(void* message);

/* malloc and free with a cache on the running loop, for closures and coroutine frames. A block may
 * be freed on any thread, with the size that it was asked for. */
XTC_API void* xtc_block_alloc(size_t size);
XTC_API void xtc_block_free(void* block, size_t size);

#ifdef __cplusplus
}
#endif
#endif
