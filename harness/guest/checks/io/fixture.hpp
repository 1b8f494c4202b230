// What the io/* checks share. Most run twice: on raw descriptors, then on owned sockets.
#pragma once

#include <cerrno>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <xtc/loop.hpp>

#include "harness/guest/check.hpp"
#include "harness/guest/checks/io/system.hpp"
#include "harness/guest/checks/support/durations.hpp"
#include "xtc_io.h"

// The call must fail with this errno.
#define REQUIRE_ERRNO(call, expected) \
  do {                                \
    errno = 0;                        \
    const int xtc_code = (call);      \
    const int xtc_errno = errno;      \
    REQUIRE_EQ(xtc_code, XTC_E_IO);   \
    REQUIRE_EQ(xtc_errno, expected);  \
  } while (false)

namespace xtc::guest::io {

enum class Form { raw, owned };

// One socket, used through the calls of its form. Closes itself.
class End {
 public:
  End(int fd, Form form);
  End(const End&) = delete;
  End& operator=(const End&) = delete;
  ~End();

  int read(void* buffer, size_t size, size_t& done, int64_t timeout = no_timeout) const;
  int write(std::string_view bytes, size_t& done, int64_t timeout = no_timeout) const;
  int accept(int& client, int64_t timeout = no_timeout) const;
  int close();
  // A one-byte transfer for xtc_io_step.
  xtc_io_request_t request(xtc_io_op_t op, char* byte) const;

  // The status of a read or write whose bytes do not matter.
  int try_read(int64_t timeout = no_timeout) const;
  int try_write(std::string_view bytes, int64_t timeout = no_timeout) const;

  // These must succeed.
  void send(std::string_view bytes) const;
  std::string receive(size_t most = 4096) const;
  std::string receive_exactly(size_t size) const;
  // Writes until the peer has no room left, and says how much that took.
  size_t fill() const;

  int fd() const { return fd_; }
  xtc_socket_t* socket() const { return socket_; }

 private:
  int fd_;
  xtc_socket_t* socket_ = nullptr;
  bool open_ = true;
};

// Two connected ends.
struct Link {
  explicit Link(Form form, Pair pair = stream_pair()) : ours(pair.a, form), theirs(pair.b, form) {}

  End ours;
  End theirs;
};

// Runs `body` in a fiber of a new loop, which must then have nothing left to do.
void in_fiber(const std::function<void()>& body);
void in_each_form(const std::function<void(Form)>& body);

// Spawns a fiber and lets it run to its first wait.
Task<> start(std::function<void()> body);

// Lets the loop poll, and every fiber that is ready run.
void settle();

// Bytes that differ from those at nearby offsets, so that a loss or a swap shows.
std::string pattern(size_t size, size_t offset = 0);

// Sleeps, and fails if the process was busy meanwhile.
void require_idle();

}  // namespace xtc::guest::io
