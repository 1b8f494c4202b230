// Bytes are never cut or reinterpreted, nor taken before they are asked for.
#include <array>
#include <span>
#include <vector>

#include "harness/guest/checks/cxx/support.hpp"
#include "harness/guest/checks/io/system.hpp"

namespace xtc::guest {
namespace {

CHECK("io/all-bytes",
      "A span, vector or string is written and sent whole; a literal without its null") {
  in_process([] {
    const Connection connection;
    const auto require_arrives = [&](const auto& given, std::string_view expected) {
      send(self(), given);
      REQUIRE_EQ(receive_text(), expected);
      connection.ours.write(given);
      std::string got(64, '?');
      got.resize(connection.theirs.read(got));
      REQUIRE_EQ(got, expected);
    };
    const char zeroes[4] = {1, 0, 0, 0};
    const std::string_view all(zeroes, 4);
    require_arrives(std::span(zeroes), all);
    require_arrives(std::string(all), all);
    require_arrives(std::array<char, 4>{1, 0, 0, 0}, all);
    require_arrives(std::vector<std::uint16_t>{0x6161, 0x6262}, "aabb");
    require_arrives(static_cast<const char*>("text"), std::string_view("text"));
    send(self(), "a\0b");
    REQUIRE_EQ(receive_text(), std::string_view("a\0b", 3));
  });
}

Stackless<> read_into(const Socket& socket, std::string& buffer) {
  co_await co::read(socket, buffer);
}

CHECK("io/empty-buffer", "A read into no room is an error, and not the end of the stream") {
  in_fiber([] {
    const Connection connection;
    connection.theirs.write("x");
    std::string buffer;
    buffer.reserve(100);
    REQUIRE_EQ(error_of([&] { connection.ours.read(buffer); }), XTC_E_INVAL);
    REQUIRE_EQ(error_of([&] { xtc::read(connection.ours.fd(), buffer); }), XTC_E_INVAL);
    REQUIRE_EQ(error_of([&] { spawn(read_into(connection.ours, buffer)).get(); }), XTC_E_INVAL);
    buffer.resize(2);
    REQUIRE_EQ(connection.ours.read(buffer), 1);
  });
}

CHECK("io/takes-only-what-is-asked", "What a read did not ask for stays in the descriptor",
      .per_poller = true) {
  in_fiber([] {
    const Connection connection;
    for (int round = 0; round < 20; ++round) {
      char bytes[4];
      Task<std::size_t> reader = spawn([&] { return connection.ours.read(bytes); });
      let_others_run();
      connection.theirs.write("HEADbody");
      REQUIRE_EQ(reader.get(), 4);
      sleep_for(50us);
      REQUIRE_EQ(recv(connection.ours.fd(), bytes, 4, 0), 4);
      REQUIRE_EQ(std::string_view(bytes, 4), "body");
    }
  });
}

}  // namespace
}  // namespace xtc::guest
