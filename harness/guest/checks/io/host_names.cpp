// Connecting to a host by its name.
#include <deque>

#include "harness/guest/checks/io/resolver_double.hpp"
#include "harness/guest/checks/io/services.hpp"

namespace xtc::guest::io {
namespace {

void need_resolver_double() {
#ifdef _WIN32
  skip("the system's resolver cannot be replaced here, and would send a query");
#endif
}

Stackless<uint16_t> dial_by_name(const char* host, uint16_t port) {
  auto dialing = co::connect(std::string(host), port);  // it outlives the string
  const Socket socket = co_await dialing;
  co_return socket.peer().port();
}

CHECK("io/host-name", "Fibers of both kinds and threads connect to a host by its name",
      .per_poller = true) {
  // Both families, so that whichever comes first for localhost is ours.
  const Socket listener = Socket::listen(nullptr, 0);
  const uint16_t port = listener.port();
  Socket other;
  const int refusal = failure_of([&] { other = Socket::listen("::1", port); }).os_error;
  if (refusal == EADDRINUSE) skip("another program has the same port on ::1");
  in_fiber([&] {
    REQUIRE_EQ(Socket::connect(std::string("localhost"), port).peer().port(), port);
    REQUIRE_EQ(spawn(dial_by_name("localhost", port)).get(), port);
    REQUIRE_EQ(error_of([&] { Socket::connect("", port); }), XTC_E_INVAL);
    REQUIRE_EQ(error_of([&] { Socket::connect(std::string("localhost\0x", 11), port); }),
               XTC_E_INVAL);
  });
  REQUIRE_EQ(Socket::connect("localhost", port).peer().port(), port);
}

CHECK("io/host-unknown", "A failed lookup says why, and a numeric address needs none") {
  need_resolver_double();
  in_fiber([] {
    const Socket listener = Socket::listen(nullptr, 0);
    Socket::connect("127.0.0.1", listener.port());
    REQUIRE_EQ(resolver::lookups_begun.load(), 0);

    const Failure unknown = failure_of([] { Socket::connect("unknown.test", 7); });
    REQUIRE_EQ(unknown.code, XTC_E_NOHOST);
    REQUIRE_EQ(unknown.text, "cannot connect to unknown.test port 7: no such host");
    REQUIRE_EQ(failure_of([] { spawn(dial_by_name(resolver::unanswered, 7)).get(); }).text,
               "cannot connect to unanswered.test port 7: the name server gave no answer");
  });
}

CHECK("io/host-addresses", "A name's next address is tried when one refuses or never answers",
      .per_poller = true) {
  need_resolver_double();
  in_fiber([] {
    Socket listener = Socket::listen("127.0.0.1", 0);
    const uint16_t port = listener.port();
    const End first(tcp_socket(), Form::raw);
    const Address there("127.0.0.2", port);
    const auto* name = reinterpret_cast<const sockaddr*>(there.native()->storage);
    if (bind(first.fd(), name, sizeof(sockaddr_in)) != 0) skip("127.0.0.2 is not this machine's");
    REQUIRE_EQ(Socket::connect(resolver::second_answers, port).peer().host(), "127.0.0.1");

    // A listener whose queue is full ignores new clients.
    REQUIRE_EQ(listen(first.fd(), 1), 0);
    std::deque<Socket> crowd;
    while (error_of([&] { crowd.push_back(Socket::connect("127.0.0.2", port, 10ms)); }) == XTC_OK)
      REQUIRE_LT(crowd.size(), 100);
    // A busy machine may need more time, but none is enough if the first address has all of it.
    Socket socket;
    for (auto limit = 20ms; !socket; limit *= 2) {
      REQUIRE(limit < 6s);
      error_of([&] { socket = Socket::connect(resolver::second_answers, port, limit); });
    }
    REQUIRE_EQ(socket.peer().host(), "127.0.0.1");
  });
}

CHECK("io/lookup-abandoned", "A timeout or a cancel ends a connect in the middle of its lookup",
      .per_poller = true) {
  need_resolver_double();
  const Socket listener = Socket::listen(nullptr, 0);
  const uint16_t port = listener.port();
  REQUIRE_EQ(error_of([&] { Socket::connect(resolver::held, port, 1ms); }), XTC_E_AGAIN);
  in_fiber([&] {
    REQUIRE_EQ(error_of([&] { Socket::connect(resolver::held, port, 1ms); }), XTC_E_AGAIN);
    xtc_blocking_run([](void*) { return 0; }, nullptr, nullptr);  // behind those in the queue
    const int earlier = resolver::lookups_begun;
    const Task<> stackful = spawn([&] { Socket::connect(resolver::held, port); });
    const Task<uint16_t> stackless = spawn(dial_by_name(resolver::held, port));
    while (resolver::lookups_begun < earlier + 2) settle();
    stackful.cancel();
    stackless.cancel();
    stackful.wait();
    stackless.wait();
    REQUIRE(stackful.cancelled() && stackless.cancelled());
  });
  // The lookups end after their callers and their loop, free their answers, and connect to nothing.
  resolver::is_released = true;
  xtc_blocking_shutdown();
  REQUIRE_EQ(resolver::lists_freed.load(), resolver::lookups_begun.load());
  REQUIRE_EQ(error_of([&] { listener.accept(0ms); }), XTC_E_AGAIN);
}

}  // namespace
}  // namespace xtc::guest::io
