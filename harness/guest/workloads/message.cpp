// Messages between two processes, on one loop or on two threads.
#include <cstring>
#include <thread>

#include "harness/guest/jobs/rounds.hpp"
#include "harness/guest/workloads/support.hpp"

namespace xtc::guest {
namespace {

constexpr std::int64_t goodbye = 0;

template <std::size_t Size>
struct Payload {
  std::int64_t words[Size / sizeof(std::int64_t)] = {};

  void send(xtc_pid_t to, std::int64_t number) {
    words[0] = number;
    REQUIRE_OK(xtc_send(to, words, Size));
  }
};

std::int64_t open_and_free(void* data) {
  std::int64_t number = 0;
  std::memcpy(&number, data, sizeof number);
  xtc_free(data);
  return number;
}

std::int64_t receive_number() {
  void* data = nullptr;
  std::size_t size = 0;
  REQUIRE_OK(xtc_recv(&data, &size, -1));
  return open_and_free(data);
}

// Starts a client and a server that answers each number with the next.
template <std::size_t Size>
void converse(Run& run, std::uint64_t operations_per_trip, const OwnLoop& near,
              const OwnLoop& far) {
  static Payload<Size> request;
  alignas(64) static Payload<Size> reply;
  xtc_pid_t client_pid = XTC_PID_NONE;
  auto server = [&] {
    const xtc_pid_t to = client_pid;
    for (std::int64_t number; (number = receive_number()) != goodbye;) reply.send(to, number + 1);
  };
  const xtc_pid_t server_pid = far.start(server);
  auto client = [&, server_pid] {
    for (Rounds rounds(run, operations_per_trip, 1); rounds.next();) {
      request.send(server_pid, rounds.number());
      rounds.add(static_cast<std::intptr_t>(receive_number()));
    }
    request.send(server_pid, goodbye);
  };
  client_pid = near.start(client);
  if (&far == &near) return near.run();
  std::thread thread([&] { far.run(); });
  near.run();
  thread.join();
}

template <std::size_t Size>
void ping_pong(Run& run) {
  const OwnLoop& loop = run.keep<OwnLoop>();
  converse<Size>(run, 2, loop, loop);
}

WORKLOAD("message/ping-pong", .per = "message", .deterministic = true) { ping_pong<8>(run); }
WORKLOAD("scale/message-64k", .per = "message", .on_request = true) { ping_pong<64 * 1024>(run); }

WORKLOAD("wake/cross-thread", .per = "round trip") { converse<8>(run, 1, OwnLoop(), OwnLoop()); }

// Each receive passes over `Unwanted` older messages.
template <int Unwanted>
void receive_selectively(Run& run) {
  const OwnLoop loop;
  auto process = [&] {
    const auto is_number = [](const void*, std::size_t size, void*) -> int { return size == 8; };
    for (int i = 0; i < Unwanted; ++i) REQUIRE_OK(xtc_send(xtc_self(), "x", 1));
    Payload<8> payload;
    for (Rounds rounds(run, 1, 1); rounds.next();) {
      void* data = nullptr;
      payload.send(xtc_self(), rounds.number() + 1);
      REQUIRE_OK(xtc_recv_match(is_number, nullptr, &data, nullptr, 0));
      rounds.add(static_cast<std::intptr_t>(open_and_free(data)));
    }
  };
  loop.start(process);
  loop.run();
}

WORKLOAD("scale/selective-409", .per = "message", .on_request = true) {
  receive_selectively<409>(run);
}
WORKLOAD("scale/selective-4095", .per = "message", .on_request = true) {
  receive_selectively<4095>(run);
}

}  // namespace
}  // namespace xtc::guest
