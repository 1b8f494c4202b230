// Sockets as owning objects, and I/O for both kinds of fiber.
//
// Failures throw Error, and so does a transfer that runs out of time (XTC_E_AGAIN): as a value, it
// would be too easily taken for end of file.
#pragma once

#include <xtc_io.h>
#include <xtc/bytes.hpp>
#include <xtc/stackless.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace xtc {
// A write that failed or ran out of time, after `done` bytes had gone.
class XTC_API WriteError : public Error {
 public:
  WriteError(int code, std::size_t done) noexcept : Error(code), done_(done) {}
  std::size_t done() const noexcept { return done_; }

 private:
  std::size_t done_;
};

namespace detail {

inline void check_read(int code, std::size_t room) {
  if (code == XTC_E_INVAL && room == 0)
    throw Error(code,
                "the buffer to read into is empty: resize it, since reserve adds no elements");
  check(code);
}

inline void check_write(int code, std::size_t done) {
  if (code < 0) throw WriteError(code, done);
}

}  // namespace detail

// Owns a socket. Addresses are numeric, IPv4 or IPv6.
class Socket {
 public:
  Socket() = default;
  explicit Socket(xtc_socket_t* handle) noexcept : handle_(handle) {}
  Socket(Socket&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Socket& operator=(Socket other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Socket() { close(); }

  // If it throws, `fd` is still the caller's.
  static Socket adopt(int fd) {
    Socket socket;
    detail::check(xtc_socket_adopt(fd, &socket.handle_));
    return socket;
  }
  static Socket listen(const char* address, std::uint16_t port) {
    Socket socket;
    detail::check(xtc_socket_listen(address, port, &socket.handle_),
                  "the address to listen on must be numeric, IPv4 or IPv6");
    return socket;
  }
  static Socket connect(const char* address, std::uint16_t port, Timeout timeout = forever) {
    Socket socket;
    detail::check(xtc_socket_connect(address, port, &socket.handle_, timeout.ns()),
                  "connect needs a numeric IPv4 or IPv6 address, and a caller that can wait");
    return socket;
  }

  Socket accept(Timeout timeout = forever) const {
    Socket client;
    detail::check(xtc_socket_accept(handle_, &client.handle_, timeout.ns()));
    return client;
  }
  // 0 is end of file.
  std::size_t read(Buffer buffer, Timeout timeout = forever) const {
    std::size_t done = 0;
    detail::check_read(xtc_socket_read(handle_, buffer.data, buffer.size, &done, timeout.ns()),
                       buffer.size);
    return done;
  }
  void write(Bytes bytes, Timeout timeout = forever) const {
    std::size_t done = 0;
    const int code = xtc_socket_write(handle_, bytes.data, bytes.size, &done, timeout.ns());
    detail::check_write(code, done);
  }

  void shutdown() const { detail::check(xtc_socket_shutdown(handle_)); }
  void unbind() const { detail::check(xtc_socket_unbind(handle_)); }
  // Gives the descriptor up, open and non-blocking.
  [[nodiscard]] int release() {
    int descriptor = -1;
    detail::check(xtc_socket_release(std::exchange(handle_, nullptr), &descriptor));
    return descriptor;
  }
  void close() noexcept {
    if (handle_ != nullptr) xtc_socket_close(std::exchange(handle_, nullptr));
  }

  std::uint16_t port() const {
    std::uint16_t port = 0;
    detail::check(xtc_socket_port(handle_, &port));
    return port;
  }
  // -1 if there is no socket.
  int fd() const noexcept { return xtc_socket_fd(handle_); }
  xtc_socket_t* native() const noexcept { return handle_; }
  explicit operator bool() const noexcept { return handle_ != nullptr; }

 private:
  xtc_socket_t* handle_ = nullptr;
};

// Raw descriptors. 0 is end of file.
inline std::size_t read(int fd, Buffer buffer, Timeout timeout = forever) {
  std::size_t done = 0;
  detail::check_read(xtc_read(fd, buffer.data, buffer.size, &done, timeout.ns()), buffer.size);
  return done;
}
inline void write(int fd, Bytes bytes, Timeout timeout = forever) {
  std::size_t done = 0;
  const int code = xtc_write(fd, bytes.data, bytes.size, &done, timeout.ns());
  detail::check_write(code, done);
}

namespace detail {

// A Socket or a raw descriptor.
struct Target {
  Target(int descriptor) noexcept : fd(descriptor) {}
  Target(const Socket& owner) noexcept : socket(owner.native()) {}

  xtc_io_request_t request(xtc_io_op_t op, const void* data = nullptr,
                           std::size_t size = 0) const noexcept {
    xtc_io_request_t request = xtc_io_request(op, fd, socket, -1);
    request.data = data;
    request.size = size;
    return request;
  }

  int fd = -1;
  xtc_socket_t* socket = nullptr;
};

// What each wait gives, from its code and its request.
struct IoResult {
  static std::size_t count(int code, const xtc_io_request_t& request) {
    check_read(code, request.size);
    return request.done;
  }
  static void written(int code, const xtc_io_request_t& request) {
    check_write(code, request.done);
  }
  static Socket socket(int code, const xtc_io_request_t& request) {
    check(code);
    return Socket(request.new_socket);
  }
  static int fd(int code, const xtc_io_request_t& request) {
    check(code);
    return request.new_fd;
  }
  static void nothing(int code, const xtc_io_request_t& /*request*/) { check(code); }
  static bool in_time(int code, const xtc_io_request_t& /*request*/) { return check_in_time(code); }
};

template <auto result>
class IoCase {
 public:
  explicit IoCase(const xtc_io_request_t& request) noexcept : request_(request) {}
  xtc_case_t describe() noexcept { return xtc_on_io(&request_); }
  auto finish(int code) const { return result(code, request_); }

 private:
  xtc_io_request_t request_;
};

template <auto result>
Waiting<IoCase<result>> io_wait(const xtc_io_request_t& request, Timeout timeout) {
  return Waiting<IoCase<result>>(timeout, request);
}

}  // namespace detail

// The same for stackless fibers. Where a Target is asked for, give a Socket or a descriptor.
namespace co {

using detail::io_wait;
using detail::IoResult;
using detail::Target;

inline auto read(Target from, Buffer buffer, Timeout timeout = forever) {
  xtc_io_request_t request = from.request(XTC_IO_OP_READ, nullptr, buffer.size);
  request.buffer = buffer.data;
  return io_wait<IoResult::count>(request, timeout);
}
inline auto write(Target to, Bytes bytes, Timeout timeout = forever) {
  return io_wait<IoResult::written>(to.request(XTC_IO_OP_WRITE, bytes.data, bytes.size), timeout);
}

inline auto accept(const Socket& listener, Timeout timeout = forever) {
  return io_wait<IoResult::socket>(Target(listener).request(XTC_IO_OP_ACCEPT), timeout);
}
inline auto accept(int listener, Timeout timeout = forever) {
  return io_wait<IoResult::fd>(Target(listener).request(XTC_IO_OP_ACCEPT), timeout);
}

inline auto connect(const char* address, std::uint16_t port, Timeout timeout = forever) {
  xtc_io_request_t request = Target(-1).request(XTC_IO_OP_DIAL, address);
  request.port = port;
  return io_wait<IoResult::socket>(request, timeout);
}
inline auto connect(Target socket, const sockaddr* address, std::size_t size,
                    Timeout timeout = forever) {
  return io_wait<IoResult::nothing>(socket.request(XTC_IO_OP_CONNECT, address, size), timeout);
}

// False if the time ran out.
inline auto readable(Target target, Timeout timeout = forever) {
  return io_wait<IoResult::in_time>(target.request(XTC_IO_OP_READABLE), timeout);
}
inline auto writable(Target target, Timeout timeout = forever) {
  return io_wait<IoResult::in_time>(target.request(XTC_IO_OP_WRITABLE), timeout);
}

}  // namespace co
}  // namespace xtc
