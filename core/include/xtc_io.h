/* I/O that suspends a fiber instead of its thread, and the bare poller beneath it.
 *
 * A timeout is in nanoseconds and covers the whole call: 0 does not wait, a negative one waits for
 * ever, and running out of time is XTC_E_AGAIN. An error of the system is XTC_E_IO, with errno set.
 * Outside any task these calls block the thread; in a step task or a stackless fiber, a timeout
 * other than 0 is XTC_E_INVAL. On Windows a descriptor is a SOCKET or the C runtime's number for a
 * file, and a number that is both at once is XTC_E_INVAL. */
#ifndef XTC_IO_H
#define XTC_IO_H

#include <stddef.h>
#include <stdint.h>

#include "xtc_loop.h"

#ifdef __cplusplus
extern "C" {
#endif

#define XTC_IO_READABLE 0x01u
#define XTC_IO_WRITABLE 0x02u
#define XTC_IO_HUP 0x04u    /* The peer has ended that direction. Bytes may still be unread. */
#define XTC_IO_ERR 0x08u    /* An error is pending, or the descriptor was closed. */
#define XTC_IO_WAKEUP 0x10u /* xtc_io_wakeup was called. The tag is null. */

struct sockaddr;

/* Where a socket is: a struct sockaddr of any family, and its size. */
typedef struct {
  uint64_t storage[16];
  size_t size;
} xtc_address_t;

/* `host` is a numeric IPv4 or IPv6 address; null is 127.0.0.1. */
XTC_API int xtc_address_init(xtc_address_t* address, const char* host, uint16_t port);
/* The numeric host, or a Unix socket's path, which may be empty. XTC_E_RANGE if it does not fit. */
#define XTC_ADDRESS_TEXT_SIZE 128
XTC_API int xtc_address_host(const xtc_address_t* address, char* text, size_t size);
/* 0 for a Unix socket. */
XTC_API uint16_t xtc_address_port(const xtc_address_t* address);

/* One part of a gathering write. */
typedef struct {
  const void* data;
  size_t size;
} xtc_bytes_t;

/* Raw descriptors. They may be in blocking mode, and a plain close is safe. */

/* Returns once it has any bytes. End of file is XTC_OK with *done == 0, so a `size` of 0 is
 * XTC_E_INVAL. */
XTC_API int xtc_read(int fd, void* buf, size_t size, size_t* done, int64_t timeout_ns);
/* Sends all, and never raises SIGPIPE. *done, if not null, counts what went even on failure. */
XTC_API int xtc_write(int fd, const void* buf, size_t size, size_t* done, int64_t timeout_ns);
/* The new descriptor is in blocking mode and closes on exec. */
XTC_API int xtc_accept(int fd, int* client, int64_t timeout_ns);
/* After a timeout or a failure, close the socket. */
XTC_API int xtc_connect(int fd, const struct sockaddr* address, size_t size, int64_t timeout_ns);
/* Closes, and ends every wait on `fd` with EBADF, on any loop or thread. */
XTC_API int xtc_close(int fd);

/* Owned sockets: the fast way, since they stay registered between waits. Any loops and threads may
 * use one, also at the same time. Once it is closed, its handle gives XTC_E_INVAL. */

typedef struct xtc_socket xtc_socket_t;

/* Takes over `fd` and makes it non-blocking. On failure `fd` is still the caller's. */
XTC_API int xtc_socket_adopt(int fd, xtc_socket_t** out);
/* Listens on a numeric IPv4 or IPv6 address; null is 127.0.0.1, and port 0 picks a free port. */
XTC_API int xtc_socket_listen(const char* address, uint16_t port, xtc_socket_t** out);
/* Zeroes are the defaults. */
typedef struct {
  int reuse_port; /* Listeners that all ask for it share the port. XTC_E_NOSYS on Windows. */
  int backlog;    /* How many clients may wait to be accepted; 0 is the system's most. */
} xtc_listen_opts_t;
XTC_API int xtc_socket_listen_with(const char* address, uint16_t port,
                                   const xtc_listen_opts_t* opts, xtc_socket_t** out);
/* Connects to a host's name or numeric address; null is 127.0.0.1. It tries each of a name's
 * addresses in turn. With none it gives XTC_E_NOHOST, and errno is ENOENT for an unknown name,
 * EAGAIN if the name server gave no answer, or else EIO. */
XTC_API int xtc_socket_connect(const char* host, uint16_t port, xtc_socket_t** out,
                               int64_t timeout_ns);
/* Unix streams. No file is ever removed, so a path that exists gives EADDRINUSE. `opts` may be
 * null. */
XTC_API int xtc_socket_listen_unix(const char* path, const xtc_listen_opts_t* opts,
                                   xtc_socket_t** out);
XTC_API int xtc_socket_connect_unix(const char* path, xtc_socket_t** out, int64_t timeout_ns);
XTC_API int xtc_socket_accept(xtc_socket_t* listener, xtc_socket_t** out, int64_t timeout_ns);
XTC_API int xtc_socket_read(xtc_socket_t* socket, void* buf, size_t size, size_t* done,
                            int64_t timeout_ns);
XTC_API int xtc_socket_write(xtc_socket_t* socket, const void* buf, size_t size, size_t* done,
                             int64_t timeout_ns);
/* As a read, but the bytes stay for the next. */
XTC_API int xtc_socket_peek(xtc_socket_t* socket, void* buf, size_t size, size_t* done,
                            int64_t timeout_ns);
/* As one write of the parts joined, without joining them. A datagram has at most 64: XTC_E_RANGE.
 */
XTC_API int xtc_socket_write_parts(xtc_socket_t* socket, const xtc_bytes_t* parts, size_t count,
                                   size_t* done, int64_t timeout_ns);

/* A UDP socket, on an address as for xtc_socket_listen. */
XTC_API int xtc_socket_bind_datagram(const char* address, uint16_t port, xtc_socket_t** out);
/* Sends one datagram, whole or not at all. */
XTC_API int xtc_socket_send_to(xtc_socket_t* socket, const void* buf, size_t size,
                               const xtc_address_t* to, int64_t timeout_ns);
/* Takes one datagram, which may be empty. `from` may be null. One that does not fit gives EMSGSIZE,
 * with its beginning in `buf`, and `done` and `from` set; the rest is gone. */
XTC_API int xtc_socket_receive_from(xtc_socket_t* socket, void* buf, size_t size, size_t* done,
                                    xtc_address_t* from, int64_t timeout_ns);

/* Ends the sending direction: the peer reads end of file. */
XTC_API int xtc_socket_shutdown(xtc_socket_t* socket);
/* The library keeps no bytes of its own, so the descriptor may be read or lent. Do not close it. */
XTC_API int xtc_socket_fd(const xtc_socket_t* socket);
/* The local port. */
XTC_API int xtc_socket_port(const xtc_socket_t* socket, uint16_t* port);
/* The two ends' addresses. */
XTC_API int xtc_socket_address(const xtc_socket_t* socket, xtc_address_t* out);
XTC_API int xtc_socket_peer(const xtc_socket_t* socket, xtc_address_t* out);
/* Takes the socket off the running loop's poller until it is next waited for there. */
XTC_API int xtc_socket_unbind(xtc_socket_t* socket);
/* As xtc_socket_close, but it leaves the descriptor open, non-blocking and the caller's. */
XTC_API int xtc_socket_release(xtc_socket_t* socket, int* fd);
/* Ends every wait on the socket with EBADF, closes it and frees the handle. Never suspends. */
XTC_API int xtc_socket_close(xtc_socket_t* socket);

/* The same operations for a step task, which cannot suspend in a call. */

typedef enum xtc_io_op {
  XTC_IO_OP_READ,     /* into `buffer` */
  XTC_IO_OP_WRITE,    /* from `data` */
  XTC_IO_OP_ACCEPT,   /* gives `new_socket` if the listener is a socket, or else `new_fd` */
  XTC_IO_OP_CONNECT,  /* `data` is a struct sockaddr */
  XTC_IO_OP_DIAL,     /* as xtc_socket_connect: `data` is the host, and it gives `new_socket` */
  XTC_IO_OP_READABLE, /* only waits */
  XTC_IO_OP_WRITABLE,
  XTC_IO_OP_DIAL_UNIX, /* `data` is the path, and it gives `new_socket` */
  /* These need `socket`. */
  XTC_IO_OP_PEEK,        /* into `buffer` */
  XTC_IO_OP_WRITE_PARTS, /* `data` is an array of `size` xtc_bytes_t */
  XTC_IO_OP_SEND_TO,     /* from `data`, to `address` */
  XTC_IO_OP_RECEIVE_FROM /* into `buffer`, and fills `address` unless it is null */
} xtc_io_op_t;

/* It must stay in place until it is done or abandoned. */
typedef struct {
  xtc_io_op_t op;
  int fd; /* Used if `socket` is null. */
  xtc_socket_t* socket;
  void* buffer;
  const void* data;
  size_t size;
  int64_t timeout_ns;
  uint16_t port;

  int new_fd;
  xtc_socket_t* new_socket;
  size_t done;

  void* pending; /* The library's. */

  xtc_address_t* address; /* For datagrams. No other operation looks this far. */
} xtc_io_request_t;

/* A new request. Fill in what else its operation needs. */
static inline xtc_io_request_t xtc_io_request(xtc_io_op_t op, int fd, xtc_socket_t* socket,
                                              int64_t timeout_ns) {
  /* NOLINTBEGIN(modernize-use-nullptr): this is C */
  const xtc_io_request_t request = {op, fd, socket, NULL, NULL, 0,   timeout_ns,
                                    0,  -1, NULL,   0,    NULL, NULL};
  /* NOLINTEND(modernize-use-nullptr) */
  return request;
}

/* The request as a case, whose wait gives the timeout. */
XTC_API xtc_case_t xtc_on_io(xtc_io_request_t* request);

/* XTC_TASK_DONE, an error, or XTC_TASK_PENDING: return that, and call again in the next step. */
XTC_API int xtc_io_step(xtc_task_t* self, xtc_io_request_t* request);
/* Withdraws a pending request, as a task must if it ends early. Harmless on any other. */
XTC_API void xtc_io_abandon(xtc_io_request_t* request);

/* The bare poller: level-triggered readiness, with no loop and no fibers. */

typedef struct xtc_io xtc_io_t;

typedef struct xtc_io_event {
  void* tag;
  uint32_t flags;
} xtc_io_event_t;

/* Takes the poller that XTC_POLLER names, or else the best that the system allows. */
XTC_API int xtc_io_init(xtc_io_t** out);
/* An unknown name is XTC_E_INVAL, and a poller that is not available here XTC_E_NOSYS. */
XTC_API int xtc_io_init_with(xtc_io_t** out, const char* poller);
XTC_API int xtc_io_fini(xtc_io_t* io);
/* The poller that xtc_io_init and xtc_loop_init would take now, or "none" if they would fail. */
XTC_API const char* xtc_io_backend_name(void);
/* The names that a poller may have, on any system, best first; null past the last. */
XTC_API const char* xtc_io_backend_at(size_t index);
/* Delete a descriptor before closing it. */
XTC_API int xtc_io_reg_fd(xtc_io_t* io, int fd, uint32_t interest, void* tag);
XTC_API int xtc_io_mod_fd(xtc_io_t* io, int fd, uint32_t interest, void* tag);
XTC_API int xtc_io_del_fd(xtc_io_t* io, int fd);
/* Stores up to `max` events and their count. A timeout is XTC_E_AGAIN with *n == 0. */
XTC_API int xtc_io_poll(xtc_io_t* io, xtc_io_event_t* events, int max, int64_t timeout_ns, int* n);
/* Ends the present or the next poll. The only call on `io` that is safe from any thread. */
XTC_API int xtc_io_wakeup(xtc_io_t* io);

#ifdef __cplusplus
}
#endif

#endif
