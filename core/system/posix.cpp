// The mode of a caller's descriptor is never left changed: other processes may share it.
#include "core/poller/posix.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <array>
#include <climits>
#include <csignal>
#include <mutex>

#include "core/system/system.hpp"

namespace xtc::core::system {
namespace {

constexpr size_t largest_transfer = largest_send;

// Makes "look, then act" on a blocking descriptor one step for the threads of this process.
std::mutex blocking_mode_lock;

int failure() { return errno == EAGAIN || errno == EWOULDBLOCK ? XTC_E_AGAIN : XTC_E_IO; }

template <class Call>
int transfer(size_t& count, Call call) {
  ssize_t result = call();
  while (result < 0 && errno == EINTR) result = call();
  count = result < 0 ? 0 : static_cast<size_t>(result);
  return result < 0 ? failure() : XTC_OK;
}

// For the socket calls that have no flag against blocking.
template <class Call>
auto without_blocking(Descriptor socket, Call call) {
  if (socket.prepared) return call();
  const std::lock_guard lock(blocking_mode_lock);
  const int flags = fcntl(socket.fd, F_GETFL);
  if (flags < 0 || (flags & O_NONBLOCK) != 0) return call();
  fcntl(socket.fd, F_SETFL, flags | O_NONBLOCK);
  const auto result = call();
  const int error = errno;
  fcntl(socket.fd, F_SETFL, flags);
  errno = error;
  return result;
}

// Gives call(limit) a descriptor that is no socket. Making a pipe or terminal non-blocking even for
// a moment could fail another process's write, so it is asked instead: once it is ready, a read
// does not block, nor does a write of up to PIPE_BUF bytes.
template <class Call>
[[gnu::noinline]] int transfer_on_file(int fd, uint32_t direction, size_t& count, Call call) {
  const int flags = fcntl(fd, F_GETFL);
  const int wrong_mode = direction == io_readable ? O_WRONLY : O_RDONLY;
  struct stat file{};
  if ((flags & O_NONBLOCK) != 0 || (flags & O_ACCMODE) == wrong_mode || fstat(fd, &file) != 0 ||
      S_ISREG(file.st_mode) || S_ISBLK(file.st_mode)) {
    return transfer(count, [&] { return call(largest_transfer); });
  }
  const std::lock_guard lock(blocking_mode_lock);
  const int status = block_until_ready(fd, direction, 0);
  if (status != XTC_OK) return status;
  return transfer(count,
                  [&] { return call(direction == io_readable ? largest_transfer : PIPE_BUF); });
}

#ifdef __APPLE__

// The signal would go to the process, where one thread cannot hold it back.
ssize_t write_without_sigpipe(int fd, const void* bytes, size_t size) {
  fcntl(fd, F_SETNOSIGPIPE, 1);
  return write(fd, bytes, size);
}

void forbid_sigpipe(int fd) {
  const int on = 1;
  setsockopt(fd, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
}

// MSG_DONTWAIT does not keep a send from waiting for room.
ssize_t send_now(Descriptor to, const void* bytes, size_t size) {
  if (!to.prepared) forbid_sigpipe(to.fd);
  return without_blocking(to, [&] { return send(to.fd, bytes, size, MSG_NOSIGNAL); });
}

int closing_on_exec(int fd) {
  if (fd >= 0) fcntl(fd, F_SETFD, FD_CLOEXEC);
  return fd;
}

int new_socket(int family, int type) { return closing_on_exec(socket(family, type, 0)); }

// kqueue, and poll which is built on it, refuse /dev/tty and miss the end of a named FIFO. A pipe
// without a name is on no device.
bool needs_select(int fd) {
  struct stat file{};
  if (fd >= FD_SETSIZE || fstat(fd, &file) != 0) return false;
  if (S_ISFIFO(file.st_mode)) return file.st_dev != 0;
  pollfd entry{fd, POLLIN, 0};
  return S_ISCHR(file.st_mode) && poll(&entry, 1, 0) > 0 && (entry.revents & POLLNVAL) != 0;
}

// The client inherits the listener's mode and options.
int accept_now(Descriptor listener) {
  const int client = closing_on_exec(accept(listener.fd, nullptr, nullptr));
  if (client >= 0 && !listener.prepared) fcntl(client, F_SETFL, 0);
  return client;
}

#else

// Only sockets have a flag for this, so the signal is blocked, and taken if this write raised it.
ssize_t write_without_sigpipe(int fd, const void* bytes, size_t size) {
  sigset_t sigpipe;
  sigset_t mask;
  sigset_t pending;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, &mask);
  const bool was_pending = sigismember(&mask, SIGPIPE) == 1 && sigpending(&pending) == 0 &&
                           sigismember(&pending, SIGPIPE) == 1;
  const ssize_t result = write(fd, bytes, size);
  const int error = errno;
  // A reader that leaves in the middle raises it too, and the write is then only short.
  if (!was_pending && (result < 0 ? error == EPIPE : static_cast<size_t>(result) < size)) {
    const timespec no_wait{};
    sigtimedwait(&sigpipe, nullptr, &no_wait);
  }
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  errno = error;
  return result;
}

void forbid_sigpipe(int /*fd*/) {}

ssize_t send_now(Descriptor to, const void* bytes, size_t size) {
  return send(to.fd, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

int new_socket(int family, int type) { return socket(family, type | SOCK_CLOEXEC, 0); }

bool needs_select(int /*fd*/) { return false; }

int accept_now(Descriptor listener) {
  return accept4(listener.fd, nullptr, nullptr,
                 SOCK_CLOEXEC | (listener.prepared ? SOCK_NONBLOCK : 0));
}

#endif

int select_now(int fd, uint32_t interest) {
  fd_set wanted;
  FD_ZERO(&wanted);
  FD_SET(fd, &wanted);
  timeval no_wait{};
  const bool reads = interest == io_readable;
  const int ready =
      select(fd + 1, reads ? &wanted : nullptr, reads ? nullptr : &wanted, nullptr, &no_wait);
  if (ready < 0 && errno != EINTR) return XTC_E_IO;
  return ready > 0 ? XTC_OK : XTC_E_AGAIN;
}

}  // namespace

int read_some(Descriptor from, std::span<std::byte> into, size_t& count) {
  const size_t size = std::min(into.size(), largest_transfer);
  const int status =
      transfer(count, [&] { return recv(from.fd, into.data(), size, MSG_DONTWAIT); });
  if (status != XTC_E_IO || errno != ENOTSOCK) return status;
  return transfer_on_file(from.fd, io_readable, count, [&](size_t limit) {
    // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): it is known to be ready
    return read(from.fd, into.data(), std::min(size, limit));
  });
}

int write_some(Descriptor to, std::span<const std::byte> bytes, size_t& count) {
  const size_t size = std::min(bytes.size(), largest_transfer);
  const int status = transfer(count, [&] { return send_now(to, bytes.data(), size); });
  if (status != XTC_E_IO || errno != ENOTSOCK) return status;
  return transfer_on_file(to.fd, io_writable, count, [&](size_t limit) {
    return write_without_sigpipe(to.fd, bytes.data(), std::min(size, limit));
  });
}

int send_message(int fd, std::span<const xtc_bytes_t> parts, const xtc_address_t* to,
                 size_t& count) {
  // macOS refuses a message of no parts.
  std::array<iovec, most_parts> vector{};
  for (size_t i = 0; i < parts.size(); ++i)
    vector[i] = {const_cast<void*>(parts[i].data), parts[i].size};
  msghdr message{};
  message.msg_iov = vector.data();
  message.msg_iovlen = std::max(static_cast<int>(parts.size()), 1);
  if (to != nullptr) {
    message.msg_name = const_cast<uint64_t*>(to->storage);
    message.msg_namelen = static_cast<socklen_t>(to->size);
  }
  return transfer(count, [&] { return sendmsg(fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL); });
}

int receive_message(int fd, std::span<std::byte> into, xtc_address_t& from, size_t& count) {
  iovec room{into.data(), std::min(into.size(), largest_transfer)};
  from = {};
  msghdr message{};
  message.msg_iov = &room;
  message.msg_iovlen = 1;
  message.msg_name = from.storage;
  message.msg_namelen = sizeof from.storage;
  const int status = transfer(count, [&] { return recvmsg(fd, &message, MSG_DONTWAIT); });
  if (status != XTC_OK) return status;
  from.size = message.msg_namelen;
  return (message.msg_flags & MSG_TRUNC) != 0 ? failure_with(EMSGSIZE) : XTC_OK;
}

int peek(int fd, std::span<std::byte> into, size_t& count) {
  const size_t size = std::min(into.size(), largest_transfer);
  return transfer(count, [&] { return recv(fd, into.data(), size, MSG_PEEK | MSG_DONTWAIT); });
}

int accept_one(Descriptor listener, int& client) {
  // These errors belong to a client that has gone, not to the listener.
  do {
    client = without_blocking(listener, [&] { return accept_now(listener); });
  } while (client < 0 && (errno == EINTR || errno == ECONNABORTED || errno == EPROTO));
  return client < 0 ? failure() : XTC_OK;
}

int start_connect(Descriptor socket, const sockaddr* address, size_t size) {
  const auto length = static_cast<socklen_t>(size);
  if (without_blocking(socket, [&] { return connect(socket.fd, address, length); }) == 0) {
    return XTC_OK;
  }
  if (errno == EINPROGRESS || errno == EALREADY || errno == EINTR) return XTC_E_AGAIN;
  return errno == EAGAIN && address->sa_family == AF_UNIX ? try_later : XTC_E_IO;
}

// A failed connect leaves its error for the next call. SO_ERROR has it too, but QEMU does not
// translate that into the guest's numbers.
int finish_connect(int fd) {
  const int status = block_until_ready(fd, io_writable, 0);
  if (status != XTC_OK) return status;
  char byte = 0;
  const bool failed = recv(fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && failure() == XTC_E_IO;
  return failed ? XTC_E_IO : XTC_OK;
}

// The descriptor is gone even after EINTR.
int close_descriptor(int fd) { return close(fd) == 0 || errno == EINTR ? XTC_OK : XTC_E_IO; }

[[gnu::noinline]] int block_until_ready(int fd, uint32_t interest, int64_t timeout_ns) {
  if (needs_select(fd)) return select_now(fd, interest);
  pollfd entry{fd, static_cast<short>(to_poll_mask(interest)), 0};
  const int ready = poll_for(&entry, 1, timeout_ns);
  if (ready < 0 && errno != EINTR) return XTC_E_IO;
  if ((entry.revents & POLLNVAL) != 0 && !is_open(fd)) return XTC_E_IO;
  return ready > 0 ? XTC_OK : XTC_E_AGAIN;
}

bool is_open(int fd) { return fcntl(fd, F_GETFD) >= 0; }

bool is_ambiguous(int /*fd*/) { return false; }

bool is_watchable(int fd) { return !needs_select(fd); }

uint64_t identity(int fd) {
  struct stat file{};
  if (fstat(fd, &file) != 0) return 0;
  return static_cast<uint64_t>(file.st_dev) << 40 ^ file.st_ino;
}

int prepare_socket(int fd) {
  const int flags = fcntl(fd, F_GETFL);
  if (flags < 0 || fcntl(fd, F_SETFL, flags | O_NONBLOCK) != 0) return XTC_E_IO;
  forbid_sigpipe(fd);
  return XTC_OK;
}

int open_socket(int family, int type, int& fd) {
  fd = new_socket(family, type);
  return fd < 0 ? XTC_E_IO : XTC_OK;
}

int socket_failure() { return XTC_E_IO; }

}  // namespace xtc::core::system
