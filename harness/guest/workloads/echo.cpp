// Workloads on socket pairs. In echo/*, there is a fiber at each end of every pair.
#include "harness/guest/jobs/echo.hpp"

#include <deque>
#include <vector>

#include <xtc/io.hpp>
#include <xtc/loop.hpp>

#include "harness/guest/checks/io/system.hpp"

namespace xtc::guest::echo {
namespace {

// The same two calls as Socket, on a descriptor that the library does not own.
class RawSocket {
 public:
  static RawSocket adopt(int fd) { return RawSocket(fd); }
  RawSocket(const RawSocket&) = delete;
  RawSocket& operator=(const RawSocket&) = delete;
  ~RawSocket() { xtc_close(fd_); }

  std::size_t read(Buffer buffer) const { return xtc::read(fd_, buffer); }
  void write(Bytes bytes) const { xtc::write(fd_, bytes); }

 private:
  explicit RawSocket(int fd) : fd_(fd) {}
  int fd_;
};

template <class End>
struct Players {
  explicit Players(io::Pair ends) : client(End::adopt(ends.a)), server(End::adopt(ends.b)) {}

  End client;
  End server;
  Rally rally;
};

struct WithStacks {
  static auto server(const auto& socket) {
    return [&socket] {
      for (EchoBuffer buffer;;) socket.write({buffer.data(), socket.read(buffer)});
    };
  }
  static auto client(const auto& socket, Rally& rally) {
    return [&socket, &rally] {
      for (EchoBuffer buffer; !rally.is_over();) {
        socket.write(rally.serve());
        rally.take(buffer.data(), socket.read(buffer));
      }
    };
  }
};

struct WithoutStacks {
  static Stackless<> server(const Socket& socket) {
    for (EchoBuffer buffer;;) {
      const std::size_t size = co_await co::read(socket, buffer);
      co_await co::write(socket, {buffer.data(), size});
    }
  }
  static Stackless<> client(const Socket& socket, Rally& rally) {
    for (EchoBuffer buffer; !rally.is_over();) {
      co_await co::write(socket, rally.serve());
      const std::size_t size = co_await co::read(socket, buffer);
      rally.take(buffer.data(), size);
    }
  }
};

template <class End, class Fibers>
class Court {
 public:
  // The servers of the idle pairs wait all along, and nothing is ever sent to them.
  Court(std::size_t count, std::size_t idle_count) {
    io::allow_descriptors(static_cast<int>(2 * (count + idle_count) + 100));
    while (pairs.size() < count) add_to(pairs);
    while (idle_.size() < idle_count) add_to(idle_);
  }

  void play() {
    std::vector<Task<>> clients;
    clients.reserve(pairs.size());
    for (auto& pair : pairs)
      clients.push_back(loop_.spawn(Fibers::client(pair.client, pair.rally)));
    for (Task<>& client : clients) client.get();
  }

  std::deque<Players<End>> pairs;

 private:
  void add_to(std::deque<Players<End>>& group) {
    loop_.spawn(Fibers::server(group.emplace_back(io::stream_pair()).server)).detach();
  }

  std::deque<Players<End>> idle_;
  Loop loop_;  // Last, so that it cancels the servers while their sockets live.
};

using Owned = Court<Socket, WithStacks>;
using Raw = Court<RawSocket, WithStacks>;
using Coroutines = Court<Socket, WithoutStacks>;

WORKLOAD("echo/1", .per = "round trip", .per_poller = true) { time_echo<Owned>(run, 1, 0U); }
WORKLOAD("echo/100", .per = "round trip", .per_poller = true) { time_echo<Owned>(run, 100, 0U); }

WORKLOAD("echo/1", .substrate = "stackless", .per = "round trip", .per_poller = true) {
  time_echo<Coroutines>(run, 1, 0U);
}
WORKLOAD("echo/100", .substrate = "stackless", .per = "round trip", .per_poller = true) {
  time_echo<Coroutines>(run, 100, 0U);
}

WORKLOAD("echo/raw/1", .per = "round trip", .per_poller = true, .on_request = true) {
  time_echo<Raw>(run, 1, 0U);
}
WORKLOAD("echo/raw/100", .per = "round trip", .per_poller = true, .on_request = true) {
  time_echo<Raw>(run, 100, 0U);
}

// Beside echo/1, it shows what idle descriptors add to a wake-up.
WORKLOAD("echo/1-among-5000", .per = "round trip", .per_poller = true, .native_only = true,
         .on_request = true) {
  time_echo<Owned>(run, 1, 5000U);
}

// Times the close of sockets whose readers have a byte on its way to them.
template <std::size_t Size>
void close_sockets(Run& run) {
  io::allow_descriptors(2 * Size + 100);
  const Loop loop;
  const auto closer = [&] {
    std::deque<Players<Socket>> pairs;
    std::vector<Task<>> readers;
    while (pairs.size() < Size) {
      const Socket& server = pairs.emplace_back(io::stream_pair()).server;
      readers.push_back(spawn([handle = server.native()] {
        char byte = 0;
        std::size_t done = 0;
        REQUIRE_EQ(xtc_socket_read(handle, &byte, 1, &done, -1), XTC_E_IO);
      }));
    }
    yield();
    for (auto& pair : pairs) io::plain_send(pair.client.fd(), "x");
    run.start();
    for (auto& pair : pairs) pair.server.close();
    for (Task<>& reader : readers) reader.get();
    run.stop(Size);
  };
  while (run.done() < run.operations()) loop.spawn(closer).get();
}

WORKLOAD("scale/close-500", .per = "socket", .per_poller = true, .on_request = true) {
  close_sockets<500>(run);
}
WORKLOAD("scale/close-5000", .per = "socket", .per_poller = true, .native_only = true,
         .on_request = true) {
  close_sockets<5000>(run);
}

}  // namespace
}  // namespace xtc::guest::echo
