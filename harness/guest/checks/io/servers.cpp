// Listeners' options, addresses, peeks, gathering writes and Unix streams.
#include <deque>

#include "harness/guest/checks/io/services.hpp"

namespace xtc::guest::io {
namespace {

static_assert(!std::convertible_to<std::vector<Bytes>, Bytes>, "that would write the pointers");

CHECK("io/reuse-port", "Listeners share a port only if they all ask to") {
  const ListenOptions shared{.reuse_port = true};
#ifdef _WIN32
  REQUIRE_EQ(error_of([&] { Socket::listen(nullptr, 0, shared); }), XTC_E_NOSYS);
#else
  const Socket first = Socket::listen(nullptr, 0, shared);
  const Socket second = Socket::listen(nullptr, first.port(), shared);
  REQUIRE_EQ(second.port(), first.port());
  const Failure taken = failure_of([&] { Socket::listen(nullptr, first.port()); });
  REQUIRE_EQ(taken.os_error, EADDRINUSE);
  REQUIRE(
      taken.text.starts_with("cannot listen on 127.0.0.1 port " + std::to_string(first.port())));
#endif
}

CHECK("io/backlog", "A listener's backlog limits the clients that wait to be accepted") {
  REQUIRE_EQ(error_of([] { Socket::listen(nullptr, 0, {.backlog = -1}); }), XTC_E_INVAL);
  const Socket listener = Socket::listen(nullptr, 0, {.backlog = 2});
  std::deque<Socket> crowd;
  while (error_of([&] { crowd.push_back(Socket::connect(nullptr, listener.port(), 20ms)); }) ==
         XTC_OK)
    REQUIRE_LT(crowd.size(), 20);
}

Stackless<std::string> peek_and_answer(const Socket& socket) {
  std::string seen(8, '\0');
  seen.resize(co_await co::peek(socket, seen));
  const Bytes parts[] = {"saw ", seen};
  co_await co::write_parts(socket, parts);
  co_return seen;
}

CHECK("io/peek", "A peek waits for bytes and leaves them, and each end knows the other",
      .per_poller = true) {
  in_fiber([] {
    const Socket listener = Socket::listen(nullptr, 0);
    const Socket client = Socket::connect(nullptr, listener.port());
    const Socket server = listener.accept();
    REQUIRE_EQ(server.peer().host(), "127.0.0.1");
    REQUIRE_EQ(server.peer().port(), client.port());
    REQUIRE_EQ(client.peer().port(), listener.port());
    REQUIRE_EQ(failure_of([&] { listener.peer(); }).os_error, ENOTCONN);

    char byte[1] = {};
    REQUIRE_EQ(error_of([&] { server.peek(byte, 1ms); }), XTC_E_AGAIN);
    Task<std::string> peeker = spawn(peek_and_answer(server));
    settle();
    client.write("x");
    client.shutdown();
    REQUIRE_EQ(peeker.get(), "x");
    REQUIRE_EQ(server.peek(byte), 1);
    REQUIRE_EQ(byte[0], 'x');
    REQUIRE_EQ(read_to_end(server), "x");
    REQUIRE_EQ(server.peek(byte), 0);
    server.shutdown();
    REQUIRE_EQ(read_to_end(client), "saw x");
  });
}

CHECK("io/write-parts", "A gathering write sends every part in order, and counts what went",
      .per_poller = true) {
  in_fiber([] {
    const Pair pair = stream_pair();
    const Socket ours = Socket::adopt(pair.a);
    const Socket theirs = Socket::adopt(pair.b);
    // More parts than one system call takes, of every size from none to more than the buffers hold.
    const std::string bytes = pattern(beyond_buffers);
    std::vector<Bytes> parts;
    size_t used = 0;
    for (size_t index = 0; index < 300; used += parts.back().size, ++index)
      parts.emplace_back(bytes.data() + used, index % 7 == 0 ? 0 : index * 3);
    parts.emplace_back(bytes.data() + used, bytes.size() - used);

    size_t went = 0;
    try {
      ours.write_parts(parts, 2ms);
    } catch (const WriteError& error) {
      REQUIRE_EQ(error.code(), XTC_E_AGAIN);
      went = error.done();
    }
    REQUIRE_GE(went, 1);
    Task<std::string> reader = spawn([&] { return read_to_end(theirs); });
    ours.write_parts(parts);
    ours.write_parts({});
    ours.write_parts({"the", "", std::string(" end")});
    REQUIRE_EQ(error_of([&] { ours.write_parts({"lost", Bytes(nullptr, 1)}); }), XTC_E_INVAL);
    ours.shutdown();
    REQUIRE(reader.get() == bytes.substr(0, went) + bytes + "the end");
  });
}

Stackless<> greet_by_path(const std::string& path) {
  const Socket socket = co_await co::connect_unix(path);
  co_await co::write(socket, "stackless");
}

CHECK("io/unix-stream", "Unix streams connect by path, wait for room, and replace no file",
      .per_poller = true) {
  if (error_of([] { Socket::listen_unix(FreePath().text); }) == XTC_E_NOSYS)
    skip("this system has no Unix sockets");
  const FreePath path;
  in_fiber([&] {
    const Socket listener = Socket::listen_unix(path.text, {.backlog = 1});
    REQUIRE_EQ(listener.address().host(), path.text);
    REQUIRE_EQ(failure_of([&] { Socket::listen_unix(path.text); }).os_error, EADDRINUSE);
    const Failure missing = failure_of([&] { Socket::connect_unix(path.text + "y"); });
    REQUIRE_EQ(missing.os_error, ENOENT);
    REQUIRE(missing.text.starts_with("cannot connect to " + path.text));
    REQUIRE_EQ(failure_of([&] { Socket::listen_unix(path.text + std::string(200, 'y')); }).os_error,
               ENAMETOOLONG);

    Task<> stackless = spawn(greet_by_path(path.text));
    REQUIRE_EQ(read_to_end(listener.accept()), "stackless");
    stackless.get();
    constexpr int clients = 5;
    Task<> crowd = start([&] {
      for (int index = 0; index < clients; ++index) Socket::connect_unix(path.text).write("hello");
    });
    for (int index = 0; index < clients; ++index)
      REQUIRE_EQ(read_to_end(listener.accept()), "hello");
    crowd.get();
  });
}

}  // namespace
}  // namespace xtc::guest::io
