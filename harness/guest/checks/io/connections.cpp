// Accepting and connecting.
#include <xtc/io.hpp>

#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

CHECK("io/accept-connect", "Accept and connect suspend, on sockets in blocking mode",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Bound bound = tcp_listener();
    const End listener(bound.fd, form);
    int accepted = -1;
    REQUIRE_EQ(listener.accept(accepted, 0), XTC_E_AGAIN);
    REQUIRE_EQ(listener.accept(accepted, one_ms), XTC_E_AGAIN);
    Task<> server = start([&] {
      REQUIRE_OK(listener.accept(accepted));
      End(accepted, form).send("welcome");
    });
    const End client(tcp_socket(), Form::raw);
    REQUIRE_OK(xtc_connect(client.fd(), bound.address(), sizeof bound.name, no_timeout));
    REQUIRE_EQ(client.receive_exactly(7), "welcome");
    server.get();
  });
}

CHECK("io/refused", "A connect to a port where nobody listens gives ECONNREFUSED",
      .per_poller = true) {
  in_fiber([] {
    // The port is ours throughout, so no stranger can be listening there.
    const Bound deaf = bound_socket();
    const End client(tcp_socket(), Form::raw);
    REQUIRE_ERRNO(xtc_connect(client.fd(), deaf.address(), sizeof deaf.name, no_timeout),
                  ECONNREFUSED);
    xtc_socket_t* socket = nullptr;
    REQUIRE_ERRNO(xtc_socket_connect(nullptr, deaf.port(), &socket, no_timeout), ECONNREFUSED);
    REQUIRE(socket == nullptr);
    plain_close(deaf.fd);
  });
}

template <class Call>
int code_thrown_by(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code();
  }
  return XTC_OK;
}

CHECK("io/socket-objects", "xtc::Socket listens, connects, half-closes, throws and closes itself",
      .per_poller = true) {
  in_fiber([] {
    const Socket listener = Socket::listen("127.0.0.1", 0);
    REQUIRE_EQ(code_thrown_by([&] { Socket::listen("127.0.0.1", listener.port()); }), XTC_E_IO);
    Task<> server = start([&] {
      const Socket client = listener.accept();
      std::string request;
      char buffer[3];
      while (const size_t size = client.read(buffer)) request.append(buffer, size);
      client.write("got " + request);
    });

    const Socket socket = Socket::connect("127.0.0.1", listener.port());
    std::string reply(32, '\0');
    REQUIRE_EQ(code_thrown_by([&] { socket.read(reply, std::chrono::milliseconds(1)); }),
               XTC_E_AGAIN);
    socket.write("ping");
    socket.shutdown();
    server.get();
    reply.resize(socket.read(reply));
    REQUIRE_EQ(reply, "got ping");
    REQUIRE_EQ(socket.read(reply), 0);
  });
}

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
