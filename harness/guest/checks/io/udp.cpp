// xtc::Datagram.
#include "harness/guest/checks/io/services.hpp"

namespace xtc::guest::io {
namespace {

Stackless<> echo_datagrams(const Datagram& socket, int count) {
  for (char buffer[64]; count != 0; --count) {
    const Received got = co_await co::receive_from(socket, buffer);
    co_await co::send_to(socket, {buffer, got.size}, got.from);
  }
}

CHECK("io/udp", "Datagrams keep their bounds and name their sender, even empty ones",
      .per_poller = true) {
  in_fiber([] {
    const Datagram server = Datagram::bind("127.0.0.1", 0);
    const Datagram client = Datagram::bind("127.0.0.1", 0);
    char buffer[64];
    REQUIRE_EQ(error_of([&] { client.receive_from(buffer, 1ms); }), XTC_E_AGAIN);
    Task<> echo = spawn(echo_datagrams(server, 3));
    settle();
    const std::string_view messages[] = {"one", "", "three"};
    for (const auto message : messages) client.send_to(message, {"127.0.0.1", server.port()});
    select(on_readable(client, [] {}));
    for (const auto message : messages) {
      const Received got = client.receive_from(buffer);
      REQUIRE_EQ(std::string_view(buffer, got.size), message);
      REQUIRE_EQ(got.from.host(), "127.0.0.1");
      REQUIRE_EQ(got.from.port(), server.port());
    }
    echo.get();
  });
}

CHECK("io/udp-too-long", "A datagram that does not fit is an error, to send or to receive") {
  const Datagram socket = Datagram::bind(nullptr, 0);
  const Address self = socket.address();
  REQUIRE_EQ(failure_of([&] { socket.send_to(pattern(70'000), self); }).os_error, EMSGSIZE);
  socket.send_to("12345", self);
  socket.send_to("abcd", self);
  char buffer[4];
  Received cut;
  try {
    socket.receive_from(buffer);
  } catch (const TruncatedError& error) {
    REQUIRE_EQ(error.os_error(), EMSGSIZE);
    cut = error.received();
  }
  REQUIRE_EQ(std::string_view(buffer, cut.size), "1234");
  REQUIRE_EQ(cut.from.port(), self.port());
  REQUIRE_EQ(std::string_view(buffer, socket.receive_from(buffer).size), "abcd");
  REQUIRE_EQ(error_of([&] { socket.receive_from({buffer, 0}); }), XTC_E_INVAL);
  REQUIRE_EQ(Address("::1", 7).host(), "::1");
  REQUIRE_EQ(error_of([] { Address("localhost", 7); }), XTC_E_INVAL);
}

}  // namespace
}  // namespace xtc::guest::io
