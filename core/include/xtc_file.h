/* Files on disk. A call runs on the blocking pool, so it suspends the fiber and not the loop.
 *
 * As with xtc_blocking_run, a cancel withdraws a call that is still queued and waits for one that
 * has begun. An error of the system is XTC_E_IO, with errno set. */
#ifndef XTC_FILE_H
#define XTC_FILE_H

#include "xtc_wait.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Any loops and threads may use one, also at the same time. It has no position. */
typedef struct xtc_file xtc_file_t;

typedef enum xtc_file_mode {
  XTC_FILE_READ,   /* It must exist. */
  XTC_FILE_UPDATE, /* To read and write. It is made if it is missing. */
  XTC_FILE_REPLACE /* The same, and it is emptied. */
} xtc_file_mode_t;

XTC_API int xtc_file_open(const char* path, xtc_file_mode_t mode, xtc_file_t** out);
/* Takes over `fd`, which must not be in append mode. On failure it is still the caller's. */
XTC_API int xtc_file_adopt(int fd, xtc_file_t** out);
/* Fills the buffer, unless the file ends first. A `size` of 0 is XTC_E_INVAL. */
XTC_API int xtc_file_read_at(xtc_file_t* file, uint64_t offset, void* buf, size_t size,
                             size_t* done);
/* Writes all. *done, if not null, counts what was written even on failure. */
XTC_API int xtc_file_write_at(xtc_file_t* file, uint64_t offset, const void* buf, size_t size,
                              size_t* done);
/* Returns once what was written is on the disk. */
XTC_API int xtc_file_sync(xtc_file_t* file);

/* These never suspend. */
XTC_API int xtc_file_size(const xtc_file_t* file, uint64_t* size);
XTC_API int xtc_file_fd(const xtc_file_t* file);
/* Frees the handle. Calls that have begun finish first, and the last of them closes the file. */
XTC_API int xtc_file_close(xtc_file_t* file);

/* The same for a step task. */

typedef enum xtc_file_op {
  XTC_FILE_OP_OPEN,  /* `data` is the path, and it sets `file` */
  XTC_FILE_OP_READ,  /* into `buffer` */
  XTC_FILE_OP_WRITE, /* from `data` */
  XTC_FILE_OP_SYNC
} xtc_file_op_t;

typedef struct {
  xtc_file_op_t op;
  xtc_file_t* file;
  xtc_file_mode_t mode;
  uint64_t offset;
  void* buffer;
  const void* data;
  size_t size;
  size_t done;
} xtc_file_request_t;

/* It cannot be one of several. */
XTC_API xtc_case_t xtc_on_file(xtc_file_request_t* request);

#ifdef __cplusplus
}
#endif
#endif
