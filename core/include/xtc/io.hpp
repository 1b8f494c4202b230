// Sockets as owning objects, and I/O for both kinds of fiber.
//
// Failures throw Error, and so does a transfer that runs out of time (XTC_E_AGAIN): as a value, it
// would be too easily taken for end of file.
#pragma once

#include <xtc_io.h>
#include <xtc/bytes.hpp>
#include <xtc/detail/names.hpp>
#include <xtc/stackless.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>

namespace xtc {
// A write that failed or ran out of time, after `done` bytes had gone.
class XTC_API WriteError : public Error {
 public:
  WriteError(int code, std::size_t done, const char* cause = nullptr) noexcept
      : Error(code, cause), done_(done) {}
  std::size_t done() const noexcept { return done_; }

 private:
  std::size_t done_;
};

namespace detail {

inline constexpr const char* cannot_transfer =
    "the socket, file or descriptor is not open for this call, or the caller cannot wait here: a "
    "stackless fiber must co_await the call in xtc::co";

inline void check_transfer(int code) { check(code, cannot_transfer); }
inline void check_socket(int code) { check(code, "the socket is closed"); }

inline void check_read(int code, std::size_t room) {
  if (code == XTC_E_INVAL && room == 0)
    throw Error(code,
                "the buffer to read into is empty: resize it, since reserve adds no elements");
  check_transfer(code);
}

inline void check_write(int code, std::size_t done) {
  if (code < 0) throw WriteError(code, done, code == XTC_E_INVAL ? cannot_transfer : nullptr);
}

static_assert(sizeof(Bytes) == sizeof(xtc_bytes_t) &&
              offsetof(Bytes, size) == offsetof(xtc_bytes_t, size));

inline void check_connect(int code, const Name& host, std::uint16_t port) {
  check_on(code, "connect to", host, port,
           "it needs a host, and a caller that can wait: a stackless fiber uses xtc::co::connect");
}
inline void check_connect_unix(int code, const Name& path) {
  check_on(code, "connect to", path, no_port, "it needs a path, and a caller that can wait");
}

inline constexpr const char* must_be_numeric = "the address must be numeric, IPv4 or IPv6";

}  // namespace detail

// Where a socket is.
class Address {
 public:
  Address() = default;
  // `host` is numeric, IPv4 or IPv6.
  Address(const detail::Name& host, std::uint16_t port) {
    detail::check_on(xtc_address_init(&native_, host.c_str(), port), "use", host, port,
                     detail::must_be_numeric);
  }

  // Numeric; or a Unix socket's path, which is empty for most clients.
  std::string host() const {
    char text[XTC_ADDRESS_TEXT_SIZE];
    detail::check(xtc_address_host(&native_, text, sizeof text));
    return text;
  }
  std::uint16_t port() const noexcept { return xtc_address_port(&native_); }

  xtc_address_t* native() noexcept { return &native_; }
  const xtc_address_t* native() const noexcept { return &native_; }

 private:
  xtc_address_t native_{};
};

struct ListenOptions {
  bool reuse_port = false;  // Listeners that all ask for it share the port.
  int backlog = 0;          // How many clients may wait to be accepted; 0 is the system's most.
};

// Owns a socket.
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
  // `address` is numeric, IPv4 or IPv6.
  static Socket listen(const detail::Name& address, std::uint16_t port,
                       ListenOptions options = {}) {
    Socket socket;
    const xtc_listen_opts_t opts{options.reuse_port, options.backlog};
    detail::check_on(xtc_socket_listen_with(address.c_str(), port, &opts, &socket.handle_),
                     "listen on", address, port,
                     options.backlog < 0 ? "the backlog is negative" : detail::must_be_numeric);
    return socket;
  }
  // `host` is a name, whose addresses are tried in turn, or a numeric address.
  static Socket connect(const detail::Name& host, std::uint16_t port, Timeout timeout = forever) {
    Socket socket;
    detail::check_connect(xtc_socket_connect(host.c_str(), port, &socket.handle_, timeout.ns()),
                          host, port);
    return socket;
  }

  // No file is ever removed, so `path` must not exist.
  static Socket listen_unix(const detail::Name& path, ListenOptions options = {}) {
    Socket socket;
    const xtc_listen_opts_t opts{options.reuse_port, options.backlog};
    detail::check_on(xtc_socket_listen_unix(path.c_str(), &opts, &socket.handle_), "listen on",
                     path, detail::no_port,
                     "it needs a path, no reuse_port and a backlog that is not negative");
    return socket;
  }
  static Socket connect_unix(const detail::Name& path, Timeout timeout = forever) {
    Socket socket;
    detail::check_connect_unix(xtc_socket_connect_unix(path.c_str(), &socket.handle_, timeout.ns()),
                               path);
    return socket;
  }

  Socket accept(Timeout timeout = forever) const {
    Socket client;
    detail::check_transfer(xtc_socket_accept(handle_, &client.handle_, timeout.ns()));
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
  // As read, but the bytes stay for the next.
  std::size_t peek(Buffer buffer, Timeout timeout = forever) const {
    std::size_t done = 0;
    detail::check_read(xtc_socket_peek(handle_, buffer.data, buffer.size, &done, timeout.ns()),
                       buffer.size);
    return done;
  }
  // As one write of the parts joined, without joining them.
  void write_parts(std::span<const Bytes> parts, Timeout timeout = forever) const {
    std::size_t done = 0;
    const int code =
        xtc_socket_write_parts(handle_, reinterpret_cast<const xtc_bytes_t*>(parts.data()),
                               parts.size(), &done, timeout.ns());
    detail::check_write(code, done);
  }
  void write_parts(std::initializer_list<Bytes> parts, Timeout timeout = forever) const {
    write_parts(std::span(parts.begin(), parts.size()), timeout);
  }

  void shutdown() const { detail::check_socket(xtc_socket_shutdown(handle_)); }
  void unbind() const { detail::check(xtc_socket_unbind(handle_)); }
  // Gives the descriptor up, open and non-blocking.
  [[nodiscard]] int release() {
    int descriptor = -1;
    detail::check_socket(xtc_socket_release(std::exchange(handle_, nullptr), &descriptor));
    return descriptor;
  }
  void close() noexcept {
    if (handle_ != nullptr) xtc_socket_close(std::exchange(handle_, nullptr));
  }

  std::uint16_t port() const {
    std::uint16_t port = 0;
    detail::check(xtc_socket_port(handle_, &port), "the socket is closed, or has no port");
    return port;
  }
  Address address() const {
    Address local;
    detail::check_socket(xtc_socket_address(handle_, local.native()));
    return local;
  }
  Address peer() const {
    Address remote;
    detail::check_socket(xtc_socket_peer(handle_, remote.native()));
    return remote;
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

class Datagram;

namespace detail {

// A Socket, a Datagram or a raw descriptor.
struct Target {
  Target(int descriptor) noexcept : fd(descriptor) {}
  Target(const Socket& owner) noexcept : socket(owner.native()) {}
  template <std::same_as<Datagram> Owner>
  Target(const Owner& owner) noexcept : socket(owner.native()) {}

  xtc_io_request_t request(xtc_io_op_t op, const void* data = nullptr,
                           std::size_t size = 0) const noexcept {
    xtc_io_request_t request = xtc_io_request(op, fd, socket, -1);
    request.data = data;
    request.size = size;
    return request;
  }
  xtc_io_request_t request(xtc_io_op_t op, Buffer buffer) const noexcept {
    xtc_io_request_t into = request(op, nullptr, buffer.size);
    into.buffer = buffer.data;
    return into;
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
    check_transfer(code);
    return Socket(request.new_socket);
  }
  static int fd(int code, const xtc_io_request_t& request) {
    check_transfer(code);
    return request.new_fd;
  }
  static void nothing(int code, const xtc_io_request_t& /*request*/) { check_transfer(code); }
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

// It owns its host or path, so it may outlive the expression that made it.
class DialCase {
 public:
  DialCase(xtc_io_op_t op, Name name, std::uint16_t port)
      : name_(std::move(name)), request_(Target(-1).request(op)) {
    request_.port = port;
  }
  xtc_case_t describe() noexcept {
    request_.data = name_.c_str();
    return xtc_on_io(&request_);
  }
  Socket finish(int code) const {
    if (request_.op == XTC_IO_OP_DIAL) {
      check_connect(code, name_, request_.port);
    } else {
      check_connect_unix(code, name_);
    }
    return Socket(request_.new_socket);
  }

 private:
  Name name_;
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
  return io_wait<IoResult::count>(from.request(XTC_IO_OP_READ, buffer), timeout);
}
inline auto peek(const Socket& from, Buffer buffer, Timeout timeout = forever) {
  return io_wait<IoResult::count>(Target(from).request(XTC_IO_OP_PEEK, buffer), timeout);
}
inline auto write_parts(const Socket& to, std::span<const Bytes> parts, Timeout timeout = forever) {
  return io_wait<IoResult::written>(
      Target(to).request(XTC_IO_OP_WRITE_PARTS, parts.data(), parts.size()), timeout);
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

inline auto connect(const detail::Name& host, std::uint16_t port, Timeout timeout = forever) {
  return detail::Waiting<detail::DialCase>(timeout, XTC_IO_OP_DIAL, host, port);
}
inline auto connect_unix(const detail::Name& path, Timeout timeout = forever) {
  return detail::Waiting<detail::DialCase>(timeout, XTC_IO_OP_DIAL_UNIX, path, std::uint16_t{0});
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
