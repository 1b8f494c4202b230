// Accepting and connecting.
#include <xtc/io.hpp>

#include "harness/guest/checks/io/fixture.hpp"
#include "harness/guest/checks/support/thrown.hpp"

namespace xtc::guest::io {
namespace {

CHECK("io/accept-connect", "Accept and connect suspend, on sockets in blocking mode",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Bound bound = tcp_listener();
    const End listener(bound.fd, form);
    int accepted = -1;
    REQUIRE_EQ(listener.accept(accepted, 0), XTC_E_AGAIN);
    REQUIRE_EQ(listener.accept(accepted, millisecond), XTC_E_AGAIN);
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

CHECK("io/socket-objects", "xtc::Socket listens, connects, half-closes, throws and closes itself",
      .per_poller = true) {
  in_fiber([] {
    const Socket listener = Socket::listen("127.0.0.1", 0);
    REQUIRE_EQ(error_of([&] { Socket::listen("127.0.0.1", listener.port()); }), XTC_E_IO);
    Task<> server = start([&] {
      const Socket client = listener.accept();
      std::string request;
      char buffer[3];
      while (const size_t size = client.read(buffer)) request.append(buffer, size);
      client.write("got " + request);
    });

    const Socket socket = Socket::connect("127.0.0.1", listener.port());
    std::string reply(32, '\0');
    REQUIRE_EQ(error_of([&] { socket.read(reply, std::chrono::milliseconds(1)); }), XTC_E_AGAIN);
    socket.write("ping");
    socket.shutdown();
    server.get();
    reply.resize(socket.read(reply));
    REQUIRE_EQ(reply, "got ping");
    REQUIRE_EQ(socket.read(reply), 0);
  });
}

}  // namespace
}  // namespace xtc::guest::io
