// The C calls on descriptors and sockets. Those that may wait describe a request and perform it.
#include <xtc_io.h>

#include "core/io/drivers.hpp"
#include "core/io/socket.hpp"
#include "core/scheduler/loop.hpp"
#include "core/system/network.hpp"

using namespace xtc::core;

namespace {

int read_from(int fd, xtc_socket_t* socket, void* buf, size_t size, size_t* done, int64_t timeout) {
  if (done == nullptr) return XTC_E_INVAL;
  xtc_io_request_t request = xtc_io_request(XTC_IO_OP_READ, fd, socket, timeout);
  request.buffer = buf;
  request.size = size;
  *done = 0;
  const int status = perform(request);
  *done = request.done;
  return status;
}

int write_to(int fd, xtc_socket_t* socket, const void* buf, size_t size, size_t* done,
             int64_t timeout) {
  // Also when a cancel unwinds the call, so that the caller's clean-up knows what went.
  struct Counted {
    ~Counted() {
      if (done != nullptr) *done = request.done;
    }
    xtc_io_request_t request;
    size_t* done;
  } write{xtc_io_request(XTC_IO_OP_WRITE, fd, socket, timeout), done};
  write.request.data = buf;
  write.request.size = size;
  return perform(write.request);
}

int perform_for_socket(xtc_io_request_t request, xtc_socket_t** out) {
  if (out == nullptr) return XTC_E_INVAL;
  *out = nullptr;
  const int status = perform(request);
  *out = request.new_socket;
  return status;
}

}  // namespace

int xtc_read(int fd, void* buf, size_t size, size_t* done, int64_t timeout_ns) {
  return read_from(fd, nullptr, buf, size, done, timeout_ns);
}

int xtc_write(int fd, const void* buf, size_t size, size_t* done, int64_t timeout_ns) {
  return write_to(fd, nullptr, buf, size, done, timeout_ns);
}

int xtc_accept(int fd, int* client, int64_t timeout_ns) {
  if (client == nullptr) return XTC_E_INVAL;
  xtc_io_request_t request = xtc_io_request(XTC_IO_OP_ACCEPT, fd, nullptr, timeout_ns);
  *client = -1;
  const int status = perform(request);
  *client = request.new_fd;
  return status;
}

int xtc_connect(int fd, const sockaddr* address, size_t size, int64_t timeout_ns) {
  xtc_io_request_t request = xtc_io_request(XTC_IO_OP_CONNECT, fd, nullptr, timeout_ns);
  request.data = address;
  request.size = size;
  return perform(request);
}

int xtc_close(int fd) {
  if (fd < 0) return XTC_E_INVAL;
  if (Loop* loop = current_loop()) loop->reactor().forget(fd);
  return system::close_descriptor(fd);
}

int xtc_socket_adopt(int fd, xtc_socket_t** out) {
  if (fd < 0 || out == nullptr) return XTC_E_INVAL;
  *out = nullptr;
  bool is_stream = false;
  int status = network::is_stream(fd, is_stream);
  if (status == XTC_OK) status = system::prepare_socket(fd);
  return status == XTC_OK ? Socket::create(fd, is_stream, *out) : status;
}

int xtc_socket_listen(const char* address, uint16_t port, xtc_socket_t** out) {
  if (out == nullptr) return XTC_E_INVAL;
  *out = nullptr;
  int fd = -1;
  int status = network::listen_on(address, port, fd);
  if (status != XTC_OK) return status;
  status = Socket::create(fd, true, *out);
  if (status != XTC_OK) network::discard(fd);
  return status;
}

int xtc_socket_connect(const char* address, uint16_t port, xtc_socket_t** out, int64_t timeout_ns) {
  xtc_io_request_t request = xtc_io_request(XTC_IO_OP_DIAL, -1, nullptr, timeout_ns);
  request.data = address;
  request.port = port;
  return perform_for_socket(request, out);
}

int xtc_socket_accept(xtc_socket_t* listener, xtc_socket_t** out, int64_t timeout_ns) {
  return perform_for_socket(xtc_io_request(XTC_IO_OP_ACCEPT, -1, listener, timeout_ns), out);
}

// These two are flattened. Where the kernel guards against speculation, a system call leaves the
// return predictor useless, and every frame above the call costs a miss.
[[gnu::flatten]] int xtc_socket_read(xtc_socket_t* socket, void* buf, size_t size, size_t* done,
                                     int64_t timeout_ns) {
  return read_from(-1, socket, buf, size, done, timeout_ns);
}

[[gnu::flatten]] int xtc_socket_write(xtc_socket_t* socket, const void* buf, size_t size,
                                      size_t* done, int64_t timeout_ns) {
  return write_to(-1, socket, buf, size, done, timeout_ns);
}

int xtc_socket_shutdown(xtc_socket_t* socket) {
  Socket* found = Socket::find(socket);
  const int status = found != nullptr ? found->bind(current_loop()) : XTC_E_INVAL;
  if (status != XTC_OK) return status;
  found->finish_sending();
  return network::end_sending(found->descriptor().fd);
}

int xtc_socket_fd(const xtc_socket_t* socket) {
  const Socket* found = Socket::find(socket);
  return found != nullptr ? found->descriptor().fd : -1;
}

int xtc_socket_port(const xtc_socket_t* socket, uint16_t* port) {
  const int fd = xtc_socket_fd(socket);
  return fd >= 0 && port != nullptr ? network::local_port(fd, *port) : XTC_E_INVAL;
}

int xtc_socket_unbind(xtc_socket_t* socket) {
  Socket* found = Socket::find(socket);
  return found != nullptr ? found->bind(nullptr) : XTC_E_INVAL;
}

int xtc_socket_close(xtc_socket_t* socket) {
  const int status = xtc_socket_unbind(socket);
  if (status != XTC_OK) return status;
  // A socket that was never bound may still have waits on its descriptor.
  if (Loop* loop = current_loop()) loop->reactor().forget(xtc_socket_fd(socket));
  return Socket::close(socket);
}
