// I/O in stackless fibers.
#include <xtc/io.hpp>

#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

Stackless<size_t> echo_once(const Socket& listener) {
  const Socket client = co_await co::accept(listener);
  char buffer[1000];
  size_t total = 0;
  for (;;) {
    const size_t size = co_await co::read(client, buffer);
    if (size == 0) co_return total;
    co_await co::write(client, {buffer, size});
    total += size;
  }
}

Stackless<> send_all(const Socket& socket, const std::string& bytes) {
  co_await co::write(socket, bytes);
  socket.shutdown();
}

Stackless<std::string> exchange(uint16_t port, const std::string& bytes) {
  const Socket socket = co_await co::connect("127.0.0.1", port);
  const bool early = co_await co::readable(socket, std::chrono::milliseconds(1));
  const bool room = co_await co::writable(socket);
  REQUIRE(!early && room);
  Task<> sender = spawn(send_all(socket, bytes));
  std::string reply;
  char buffer[4096];
  for (size_t size = 1; size != 0; reply.append(buffer, size)) {
    size = co_await co::read(socket, buffer);
  }
  co_await sender;
  co_return reply;
}

CHECK("io/stackless", "Stackless fibers accept, connect, read and write", .per_poller = true) {
  in_fiber([] {
    const std::string bytes = pattern(300'000);
    const Socket listener = Socket::listen(nullptr, 0);
    Task<size_t> server = spawn(echo_once(listener));
    REQUIRE(spawn(exchange(listener.port(), bytes)).get() == bytes);
    REQUIRE_EQ(server.get(), bytes.size());
  });
}

// Gives the code of a one-byte read.
Stackless<int> read_byte(co::Target from, Timeout timeout) {
  char byte[1];
  try {
    co_await co::read(from, byte, timeout);
  } catch (const Error& error) {
    co_return error.code();
  }
  co_return XTC_OK;
}

void end_stackless_reads(co::Target from, int peer, const std::function<void()>& close) {
  REQUIRE_EQ(spawn(read_byte(from, std::chrono::milliseconds(2))).get(), XTC_E_AGAIN);

  const Task<int> cancelled = spawn(read_byte(from, forever));
  settle();
  plain_send(peer, "x");
  cancelled.cancel();
  cancelled.wait();
  REQUIRE(cancelled.cancelled());
  REQUIRE_OK(spawn(read_byte(from, forever)).get());

  Task<int> orphan = spawn(read_byte(from, forever));
  settle();
  close();
  REQUIRE_EQ(orphan.get(), XTC_E_IO);
  plain_close(peer);
}

CHECK("io/stackless-endings",
      "A stackless read ends by timeout, cancel or close, and loses nothing", .per_poller = true) {
  in_fiber([] {
    const Pair raw = stream_pair();
    end_stackless_reads(raw.a, raw.b, [&] { REQUIRE_OK(xtc_close(raw.a)); });
    const Pair owned = stream_pair();
    Socket socket = Socket::adopt(owned.a);
    end_stackless_reads(socket, owned.b, [&] { socket.close(); });
  });
}

}  // namespace
}  // namespace xtc::guest::io
