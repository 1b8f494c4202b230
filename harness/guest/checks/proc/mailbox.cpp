// Sending and receiving.
#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

int starts_with(const void* data, std::size_t size, void* letter) {
  return size > 0 && *static_cast<const char*>(data) == *static_cast<const char*>(letter);
}

std::string receive_starting(char letter, std::int64_t timeout) {
  void* data = nullptr;
  std::size_t size = 0;
  const int code = xtc_recv_match(starts_with, &letter, &data, &size, timeout);
  if (code == XTC_E_AGAIN) return "(none)";
  REQUIRE_OK(code);
  return take_text(data, size);
}

CHECK("proc/identity", "A process knows its own pid, and nothing else has one") {
  const Scene scene;
  xtc_pid_t pids[2] = {};
  for (xtc_pid_t& pid : pids) pid = scene.process([&] { REQUIRE(xtc_pid_eq(xtc_self(), pid)); });
  scene.fiber([] { REQUIRE(xtc_pid_is_none(xtc_self())); });
  REQUIRE(!xtc_pid_eq(pids[0], pids[1]) && !xtc_pid_is_none(pids[0]));
  scene.run();
  REQUIRE(xtc_pid_is_none(xtc_self()));
}

CHECK("proc/send-copies",
      "A message of any size is copied at the send, and is aligned for any type") {
  in_process([] {
    for (const std::size_t size : {0, 1, 8, 15, 16, 17, 48, 49, 64, 255, 256, 257, 4096, 70'000}) {
      std::string original(size, '\0');
      for (std::size_t i = 0; i < size; ++i) original[i] = static_cast<char>(i * 7 + size);
      std::string buffer = original;
      send_text(xtc_self(), buffer);
      send_text(xtc_self(), buffer);
      buffer.assign(size, 'x');
      void* data = nullptr;
      REQUIRE_OK(xtc_recv(&data, nullptr, 0));
      REQUIRE(data != nullptr);
      REQUIRE_EQ(reinterpret_cast<std::uintptr_t>(data) % alignof(std::max_align_t), 0);
      REQUIRE(take_text(data, size) == original);
      REQUIRE(receive_text(0) == original);
    }
    REQUIRE_OK(xtc_send(xtc_self(), nullptr, 0));
    REQUIRE_EQ(receive_text(0), "");
  });
}

CHECK("proc/order", "Messages arrive in order, from thread code, timers and fibers alike") {
  const Scene scene;
  Log log;
  const xtc_pid_t receiver = scene.process([&] {
    for (int i = 0; i < 4; ++i) log(receive_text());
  });
  send_text(receiver, "before-start");
  scene.fiber([&] {
    send_text(receiver, "one");
    send_text(receiver, "two");
    log("sent");
    scene.timer(0, [&] { send_text(receiver, "timer"); });
  });
  scene.run();
  REQUIRE_EQ(log, "before-start sent one two timer");
}

CHECK("proc/receive-timeout", "A receive that times out is XTC_E_AGAIN; a message ends the wait") {
  in_process([] {
    bool other_ran = false;
    here().fiber([&] { other_ran = true; });
    REQUIRE_EQ(receive_text(0), "(none)");
    REQUIRE(!other_ran);
    const std::int64_t start = xtc_now_ns();
    REQUIRE_EQ(receive_text(millisecond), "(none)");
    REQUIRE_GE(xtc_now_ns() - start, millisecond);
    here().fiber([self = xtc_self()] { send_text(self, "late"); });
    REQUIRE_EQ(receive_text(hour), "late");
  });
}

CHECK("proc/message-wakes-only-receive", "A message cuts short neither a sleep nor an await") {
  in_process([] {
    const auto sender = [self = xtc_self()] {
      send_text(self, "news");
      xtc_yield();
      return 3;
    };
    here().fiber(sender);
    const std::int64_t start = xtc_now_ns();
    REQUIRE_OK(xtc_proc_sleep(millisecond));
    REQUIRE_GE(xtc_now_ns() - start, millisecond);
    REQUIRE_EQ(result_of(here().fiber(sender)), 3);
    REQUIRE_EQ(receive_text(0) + receive_text(0), "newsnews");
  });
}

void require_capacity(std::size_t capacity) {
  for (std::size_t i = 0; i < capacity; ++i) send_text(xtc_self(), std::to_string(i));
  REQUIRE_EQ(xtc_send(xtc_self(), "x", 1), XTC_E_AGAIN);
  REQUIRE_EQ(receive_text(0), "0");
  send_text(xtc_self(), std::to_string(capacity));
  REQUIRE_EQ(xtc_send(xtc_self(), "x", 1), XTC_E_AGAIN);
  for (std::size_t i = 1; i <= capacity; ++i) REQUIRE_EQ(receive_text(0), std::to_string(i));
  REQUIRE_EQ(receive_text(0), "(none)");
}

CHECK("proc/mailbox-full", "A mailbox holds 4,096 messages, or as set; one more is XTC_E_AGAIN") {
  in_process([] { require_capacity(4096); });
  in_process([] { require_capacity(1); }, {nullptr, 1});
}

CHECK("proc/mailbox-full-across-threads", "The cap counts messages from every thread together") {
  in_process(
      [] {
        const xtc_pid_t self = xtc_self();
        send_text(self, "a");
        {
          const Thread thread([&] {
            send_text(self, "b");
            send_text(self, "c");
            REQUIRE_EQ(xtc_send(self, "x", 1), XTC_E_AGAIN);
          });
        }
        REQUIRE_EQ(xtc_send(self, "x", 1), XTC_E_AGAIN);
        for (const char* expected : {"a", "b", "c"}) REQUIRE_EQ(receive_text(0), expected);
        require_capacity(3);
      },
      {nullptr, 3});
}

CHECK("proc/order-across-threads", "Each sender's messages arrive in order, also across threads",
      .per_poller = true) {
  constexpr int count = 300;
  const Scene scene;
  const xtc_pid_t receiver = scene.process(
      [] {
        int expected[3] = {};
        for (int i = 0; i < 3 * count; ++i) {
          const std::string message = receive_text();
          REQUIRE_EQ(message.substr(1), std::to_string(expected[message[0] - 'a']++));
        }
      },
      {nullptr, 100});
  const auto send_all = [&](char name, auto back_off) {
    for (int i = 0; i < count; ++i) {
      const std::string message = name + std::to_string(i);
      int code = 0;
      while ((code = xtc_send(receiver, message.data(), message.size())) == XTC_E_AGAIN) {
        REQUIRE_OK(back_off(100 * microsecond));
      }
      REQUIRE_OK(code);
    }
  };
  scene.fiber([&] { send_all('a', xtc_proc_sleep); });
  const Thread plain([&] { send_all('b', xtc_sleep_ns); });
  const Thread with_loop([&] { in_process([&] { send_all('c', xtc_proc_sleep); }); });
  scene.run();
}

CHECK("proc/message-outlives-loop", "A received message may be freed later, on any thread") {
  void* messages[3] = {};
  in_process([&] {
    for (void*& message : messages) {
      send_text(xtc_self(), "kept");
      REQUIRE_OK(xtc_recv(&message, nullptr, 0));
    }
  });
  REQUIRE_EQ(take_text(messages[0], 4), "kept");
  in_fiber([&] { REQUIRE_EQ(take_text(messages[1], 4), "kept"); });
  const Thread thread([&] { REQUIRE_EQ(take_text(messages[2], 4), "kept"); });
}

CHECK("proc/selective-receive", "A match takes the oldest that fits and leaves the rest in order") {
  in_process([] {
    for (const char* message : {"a1", "b1", "a2", "b2", "c1"}) send_text(xtc_self(), message);
    REQUIRE_EQ(receive_starting('b', 0), "b1");
    REQUIRE_EQ(receive_starting('c', 0), "c1");
    REQUIRE_EQ(receive_starting('z', 0), "(none)");
    here().fiber([self = xtc_self()] {
      send_text(self, "a3");
      xtc_yield();
      xtc_yield();
      send_text(self, "z1");
    });
    REQUIRE_EQ(receive_starting('z', no_timeout), "z1");
    for (const char* left : {"a1", "a2", "b2", "a3", "(none)"}) REQUIRE_EQ(receive_text(0), left);
  });
}

CHECK("proc/selective-timeout", "Messages that do not match neither end nor prolong the wait") {
  const Scene scene;
  const xtc_pid_t receiver = scene.process(
      [] {
        const std::int64_t start = xtc_now_ns();
        REQUIRE_EQ(receive_starting('z', 2 * millisecond), "(none)");
        REQUIRE_GE(xtc_now_ns() - start, 2 * millisecond);
      },
      {nullptr, INT32_MAX});
  scene.fiber([&] {
    while (xtc_send(receiver, "noise", 5) == XTC_OK) xtc_yield();
  });
  scene.run();
}

CHECK("proc/match-sees-each-once", "While a match waits, it is shown each message once") {
  in_process([] {
    here().fiber([self = xtc_self()] {
      for (int i = 0; i < 50; ++i) {
        send_text(self, i < 49 ? "no" : "yes");
        xtc_yield();
      }
    });
    int calls = 0;
    const auto match = [](const void*, std::size_t size, void* count) -> int {
      ++*static_cast<int*>(count);
      return size == 3;
    };
    void* data = nullptr;
    REQUIRE_OK(xtc_recv_match(match, &calls, &data, nullptr, no_timeout));
    xtc_free(data);
    REQUIRE_EQ(calls, 50);
  });
}

CHECK("proc/correlate",
      "A correlated receive gathers replies by prefix, and keeps part on a timeout") {
  in_process([] {
    for (const char* message : {"id7:a", "id8:x", "id", "id7:b"}) send_text(xtc_self(), message);
    here().fiber([self = xtc_self()] { send_text(self, "id7:c"); });
    xtc_msg_t replies[3] = {};
    int got = 0;
    REQUIRE_OK(xtc_recv_correlate("id7", 3, 3, replies, &got, no_timeout));
    REQUIRE_EQ(got, 3);
    Log log;
    for (const xtc_msg_t& reply : replies) log(take_text(reply.data, reply.size));
    REQUIRE_EQ(log, "id7:a id7:b id7:c");

    REQUIRE_EQ(xtc_recv_correlate("id8", 3, 2, replies, &got, millisecond), XTC_E_AGAIN);
    REQUIRE_EQ(got, 1);
    REQUIRE_EQ(take_text(replies[0].data, replies[0].size), "id8:x");
    REQUIRE_EQ(receive_text(0), "id");
  });
}

CHECK("proc/correlate-cancelled", "A cancel frees what a correlated receive had gathered") {
  xtc_msg_t replies[2] = {};
  int got = -1;
  in_fiber([&] {
    const xtc_pid_t pid =
        here().doomed_process([&] { xtc_recv_correlate("id", 2, 2, replies, &got, no_timeout); });
    send_text(pid, "id:a");
    xtc_yield();
    REQUIRE_EQ(got, 1);
    REQUIRE_OK(xtc_exit_pid(pid, 1));
  });
  REQUIRE_EQ(got, 0);
}

CHECK("proc/no-receive-in-match", "A match function that tries to receive is refused") {
  in_process([] {
    send_text(xtc_self(), "only");
    const auto greedy = [](const void*, std::size_t, void*) {
      void* stolen = nullptr;
      REQUIRE_EQ(xtc_recv(&stolen, nullptr, 0), XTC_E_INVAL);
      return 1;
    };
    void* data = nullptr;
    REQUIRE_OK(xtc_recv_match(greedy, nullptr, &data, nullptr, 0));
    REQUIRE_EQ(take_text(data, 4), "only");
  });
}

}  // namespace
}  // namespace xtc::guest
