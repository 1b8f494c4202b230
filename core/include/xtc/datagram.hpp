// UDP sockets.
#pragma once

#include <xtc/io.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace xtc {

// A datagram that has been put in the caller's buffer. A size of 0 is an empty one.
struct Received {
  std::size_t size = 0;
  Address from;
};

// A datagram was longer than the buffer, which holds its beginning. The rest is gone.
class XTC_API TruncatedError : public Error {
 public:
  explicit TruncatedError(const Received& received) noexcept
      : Error(XTC_E_IO, "the datagram is longer than the buffer, and its end is lost"),
        received_(received) {}
  const Received& received() const noexcept { return received_; }

 private:
  Received received_;
};

namespace detail {

inline Received check_received(int code, const Received& received, std::size_t room) {
  if (code == XTC_E_IO && errno == EMSGSIZE) throw TruncatedError(received);
  check_read(code, room);
  return received;
}

// It owns the address that it sends to or fills in.
template <bool receives>
class DatagramCase {
 public:
  DatagramCase(const xtc_io_request_t& request, const Address& address) noexcept
      : request_(request), address_(address) {}
  xtc_case_t describe() noexcept {
    request_.address = address_.native();
    return xtc_on_io(&request_);
  }
  auto finish(int code) const {
    if constexpr (receives) {
      return check_received(code, {request_.done, address_}, request_.size);
    } else {
      check_transfer(code);
    }
  }

 private:
  xtc_io_request_t request_;
  Address address_;
};

}  // namespace detail

class Datagram {
 public:
  Datagram() = default;
  // For a datagram socket of any family.
  explicit Datagram(Socket socket) noexcept : socket_(std::move(socket)) {}

  // `address` is numeric, IPv4 or IPv6, and port 0 picks a free port.
  static Datagram bind(const detail::Name& address, std::uint16_t port) {
    xtc_socket_t* handle = nullptr;
    detail::check_on(xtc_socket_bind_datagram(address.c_str(), port, &handle), "bind to", address,
                     port, detail::must_be_numeric);
    return Datagram(Socket(handle));
  }

  void send_to(Bytes bytes, const Address& to, Timeout timeout = forever) const {
    detail::check_transfer(
        xtc_socket_send_to(native(), bytes.data, bytes.size, to.native(), timeout.ns()));
  }
  // Throws TruncatedError if the datagram does not fit.
  Received receive_from(Buffer buffer, Timeout timeout = forever) const {
    Received received;
    const int code = xtc_socket_receive_from(native(), buffer.data, buffer.size, &received.size,
                                             received.from.native(), timeout.ns());
    return detail::check_received(code, received, buffer.size);
  }

  [[nodiscard]] int release() { return socket_.release(); }
  void close() noexcept { socket_.close(); }

  Address address() const { return socket_.address(); }
  std::uint16_t port() const { return socket_.port(); }
  int fd() const noexcept { return socket_.fd(); }
  xtc_socket_t* native() const noexcept { return socket_.native(); }
  explicit operator bool() const noexcept { return static_cast<bool>(socket_); }

 private:
  Socket socket_;
};

namespace co {

inline auto send_to(const Datagram& socket, Bytes bytes, const Address& to,
                    Timeout timeout = forever) {
  return detail::Waiting<detail::DatagramCase<false>>(
      timeout, Target(socket).request(XTC_IO_OP_SEND_TO, bytes.data, bytes.size), to);
}
inline auto receive_from(const Datagram& socket, Buffer buffer, Timeout timeout = forever) {
  return detail::Waiting<detail::DatagramCase<true>>(
      timeout, Target(socket).request(XTC_IO_OP_RECEIVE_FROM, buffer), Address());
}

}  // namespace co
}  // namespace xtc
